import { projectRedactor } from "../../load/project.ts";
import { HindcastError } from "../../model/error.ts";
import { redactValue } from "../../redact/redact.ts";
import { displayable } from "../common/display.ts";
import type { Runs } from "../common/load_options.ts";
import { checkOptions, flag, localPath } from "../common/options.ts";
import { baselinePath, writeBaseline } from "./baseline_file.ts";
import { pastOf } from "./causes.ts";
import { withoutText } from "./runs/course.ts";
import {
  type Baseline,
  BASELINE_FORMAT,
  BASELINE_VERSION,
  type SavedBaseline,
  trustedMotifs,
} from "./side.ts";
import { readSides, type SummaryOptions, summaryOptions } from "./sides.ts";

/** Options of {@link saveBaseline}. */
export interface BaselineOptions extends SummaryOptions {
  /** Saves it as `.hindcast/baselines/<name>.json`. Defaults to `main`. */
  name?: string;
  /** Saves it at this path instead. */
  out?: string;
}

export const baselineOptions = summaryOptions.extend({
  name: flag("<name>", "save it as .hindcast/baselines/<name>.json (default: main)"),
  out: flag("-o, --out <file>", "save it at this path instead", localPath),
});

/**
 * Writes a small summary of some runs, with none of their text, to commit. `diffDecisions` takes it as its old
 * side: the result itself, its path or its name.
 *
 * A baseline has one line for each run: its outcome, steps, tokens, cost and time, the names of its models,
 * and how often each motif hit and each tool or option was chosen. Tasks and causes are digests. A baseline
 * of a single run also keeps its decisions in order, with digests of the prompt, the tool definitions and
 * each call's arguments. For a task that passed three times or more, it keeps digests of the arguments and
 * figures that those runs agreed on.
 *
 * A diff compares only the motifs that ran on both sides. One that was edited since the baseline is reported,
 * and is no regression. Against a baseline of release 0.1, runs are counted as that release read them.
 *
 * @example
 * ```ts
 * import { diffDecisions, saveBaseline } from "@hindcast/toolkit";
 *
 * const chat = [{ role: "user", content: "Say hello." }, { role: "assistant", content: "Hello." }];
 * await saveBaseline(chat, { name: "greeting" });
 * console.log((await diffDecisions("greeting", chat)).material);
 * ```
 */
export async function saveBaseline(runs: Runs, options: BaselineOptions = {}): Promise<SavedBaseline> {
  options = checkOptions(options, baselineOptions);
  const { sides: [side] } = await readSides([runs], options);
  const { errors, skipped } = side;
  if (side.runs.length === 0) throw new HindcastError("There are no runs to save as a baseline.");
  const { causes, precedent } = await pastOf(side);
  const baseline = redactValue<Baseline>({
    format: BASELINE_FORMAT,
    version: BASELINE_VERSION,
    motifs: trustedMotifs(side),
    runs: side.runs.map(({ profile }) => profile),
    ...causes && { causes },
    ...precedent && { precedent },
    ...side.course && { course: withoutText(side.course) },
  }, await projectRedactor(options));
  const path = baselinePath(options);
  writeBaseline(path, baseline);
  const saved: SavedBaseline = { kind: "baseline", path, ...baseline, errors, skipped };
  return displayable(saved, options, () => import("./view/views.ts"));
}
