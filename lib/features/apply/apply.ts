import * as z from "zod";
import type { ProjectOptions } from "../../store/project.ts";
import { displayable } from "../common/display.ts";
import { projectOptions } from "../common/load_options.ts";
import { checkOptions, flag, oneOrMany, repeated, toggle } from "../common/options.ts";
import type { Experiment } from "../replay/types.ts";
import { chosenFix } from "./chosen_fix.ts";
import type { SourcePatch } from "./types.ts";

/** Options of {@link applyFix}. */
export interface ApplyOptions extends ProjectOptions {
  /** The name of one of the experiment's fixes. Defaults to its best. */
  fix?: string;
  /** Looks only in these files or folders. `path:line` picks one of several places in a file. */
  in?: string | readonly string[];
  /** Changes the files. Without it nothing is written. */
  write?: boolean;
}

export const applyOptions = projectOptions.extend({
  fix: flag("<name>", "the fix to apply (default: the experiment's best)"),
  in: repeated("<path>", "look only in this file, folder or file:line", oneOrMany(z.string())),
  write: toggle("change the files, in place of printing a patch"),
});

/**
 * Finds the text that a proven fix changes in the project's source, and gives the edit as a patch. It reads text
 * files and the strings of Python, JavaScript, TypeScript, JSON, YAML and TOML, and never chooses between two places.
 *
 * @param experiment An experiment, the start of a saved one's id, or `last`.
 *
 * @example
 * ```ts
 * import { applyFix, experiment } from "@hindcast/toolkit";
 *
 * Deno.writeTextFileSync("greeter.py", 'PROMPT = "You greet the guests of a hotel."\n');
 * const run = [
 *   { role: "system", content: "You greet the guests of a hotel." },
 *   { role: "user", content: "Greet me." },
 *   { role: "assistant", content: "HELLO" },
 * ];
 * const scripted = (_url: string, { body }: RequestInit) =>
 *   Response.json({ choices: [{ message: { content: `${body}`.includes("softly") ? "Hello" : "HELLO" } }] });
 * const proof = await experiment(run, { name: "shouting", description: "Shouts", match: { text: "HELLO" } }, {
 *   fixes: { name: "soft", appendSystem: "Speak softly." },
 *   model: "openai:scripted",
 *   fetch: scripted,
 * });
 * console.log((await applyFix(proof)).patch);
 * ```
 */
export async function applyFix(
  experiment: Experiment | string,
  options: ApplyOptions = {},
): Promise<SourcePatch> {
  options = checkOptions(options, applyOptions);
  const { id, fix } = chosenFix(experiment, options);
  const { patchSource } = await import("./patch_source.ts");
  return displayable(await patchSource(id, fix, options), options, () => import("./view.ts"));
}
