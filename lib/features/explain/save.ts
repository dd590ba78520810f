import { HindcastError } from "../../model/error.ts";
import { count } from "../../model/text.ts";
import { saveMotif } from "../../motif/declarative/save.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { projectOptions } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import type { PromptRule } from "./judged/types.ts";
import type { Cause } from "./types.ts";

/**
 * Saves the motif of a cause, or of a rule that a judge found, in `.hindcast/motifs/`, where scans, gates and experiments find it by its name. The file has
 * digests in place of the runs' values, so it can be committed. It never overwrites a motif.
 *
 * @returns The motif's folder.
 *
 * @example
 * ```ts
 * import { explain, saveCause } from "@hindcast/toolkit";
 *
 * const { causes } = await explain({ messages: [{ role: "assistant", content: "No." }], outcome: { success: false } });
 * for (const cause of causes) await saveCause(cause);
 * ```
 */
export async function saveCause(found: Cause | PromptRule, options: ProjectOptions = {}): Promise<string> {
  options = checkOptions(options, projectOptions);
  const { motif } = found;
  if (motif.use) throw new HindcastError(`${motif.use} is a motif already, so there is nothing to save.`);
  return await saveMotif(
    motif,
    "rule" in found
      ? `A rule of the system prompt, from "hindcast explain": ${count(found.broken.length, "run")} broke it.`
      : `A cause from "hindcast explain": it was the first mistake of ${count(found.runs.length, "run")}.`,
    options,
  );
}
