import * as z from "zod";
import type { Judge } from "../../send/judge/judge.ts";
import { aJudge } from "../common/motif_options.ts";
import { anObject, flag, grouped, wholeNumber } from "../common/options.ts";
import { type ExperimentOptions, experimentOptions } from "../replay/experiment.ts";
import type { Suite } from "../suite/types.ts";

/** Options of {@link improve}. */
export interface ImproveOptions extends Omit<ExperimentOptions, "fixes" | "samples"> {
  /** Writes and revises the edits. With none, they are made from the motif's advice and from passing runs. */
  judge?: string | Judge;
  /** With no cause or motif given, picks one of those that `explain` finds, by its number or its motif's name. */
  cause?: string | number;
  /**
   * A suite or its file. The real agent runs it without the winner and with it, within the same cap. For a cause
   * that only the check shows, its checks on the answer also grade the replays.
   */
  suite?: string | Suite;
}

export const improveOptions = experimentOptions.omit({ fixes: true, samples: true }).extend({
  cause: flag(
    "<cause>",
    "a cause of explain's, by number or name (default: the top one)",
    z.union([z.string(), z.number()]),
  ),
  suite: flag(
    "<file>",
    "confirm the winner on this suite's whole tasks, and grade answers by its checks",
    z.union([z.string(), anObject<Suite>()]),
  ),
}).extend(
  grouped("Paid calls", {
    judge: flag(
      "<name>",
      "write the edits with provider:model, claude-code, codex, gemini-cli or batch:<folder> (default: make them from the motif's advice)",
      aJudge,
    ),
    maxCalls: flag(
      "<n>",
      "the most paid calls, over all stages (default: 300, with a suite 1,000)",
      wholeNumber,
    ),
  }),
);
