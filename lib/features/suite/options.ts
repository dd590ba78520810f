import * as z from "zod";
import type { FixSource } from "../../fix/open_fix.ts";
import type { ProgressOptions } from "../../model/result.ts";
import type { JudgeOptions } from "../../send/judge/open.ts";
import { onProgress, type Runs, someRuns } from "../common/load_options.ts";
import { aJudge, judgeOptions } from "../common/motif_options.ts";
import {
  flag,
  grouped,
  oneOrMany,
  positiveInteger,
  repeated,
  toggle,
  wholeNumber,
} from "../common/options.ts";
import { diffOptions } from "../diff/diff.ts";
import type { Baseline } from "../diff/side.ts";
import type { Budget } from "../diff/types.ts";
import { aVariable } from "../record/options.ts";
import { someFixes } from "../replay/fix_options.ts";

/** Options of {@link runSuite}. Those that a suite has too take the place of its own. */
export interface SuiteOptions extends JudgeOptions, ProgressOptions {
  /** A fix or hint to apply to every try, under every variant. */
  fix?: FixSource | readonly FixSource[];
  /** How often each task is tried under each variant. */
  repeat?: number;
  /** Runs only these tasks, by id. */
  task?: string | readonly string[];
  /** Runs only these variants, by name. */
  variant?: string | readonly string[];
  /** Variables to set, over this process's own and under the suite's. Upstreams are read from them too. */
  env?: Record<string, string>;
  /** Starts over, where an earlier start was stopped. */
  fresh?: boolean;
  /** Keeps each try's scratch folder and output. */
  keep?: boolean;
  /** A baseline, its name or path, or any runs, to compare with. The result then has a `diff`. */
  against?: Runs | Baseline;
  /** Set to false to make every repeat, where a sequential test against the baseline would stop sooner. */
  earlyStop?: boolean;
  /** How far tokens, cost and time may rise over the baseline's. */
  budget?: Budget;
}

export const suiteOptions = judgeOptions.extend({
  repeat: flag("<n>", "try each task this many times", positiveInteger.max(10_000)),
  task: repeated("<id>", "run only this task", oneOrMany(z.string())),
  variant: repeated("<name>", "run only this variant", oneOrMany(z.string())),
  fix: repeated("<fix>", "apply a fix or hint to every try, by name or path", someFixes),
  concurrency: flag("<n>", "the most tries under way at once (default: 4)", positiveInteger),
  fresh: toggle("start over, where an earlier start was stopped"),
  keep: toggle("keep each try's scratch folder and output"),
  env: z.record(z.string(), aVariable).optional(),
  onProgress,
  ...grouped("Gate", {
    against: flag(
      "<baseline>",
      "compare with a baseline or runs, repeating only as the verdict needs",
      z.custom<Runs | Baseline>((value) => someRuns.safeParse(value).success, "a baseline or runs"),
    ),
    earlyStop: toggle("make every repeat, even once the verdict is clear", "--no-early-stop"),
  }),
  budget: diffOptions.shape.budget,
  ...grouped("Paid calls", {
    maxCalls: flag("<n>", "the most paid calls, over all tries (default: 100 for each try)", wholeNumber),
    dryRun: toggle("check the suite, show what it would take, and run nothing"),
    judge: flag("<name>", "the judge that answers the judge checks, such as provider:model", aJudge),
    baseUrl: flag("<url>", "send the judge's calls to this server, with its /v1"),
  }),
});
