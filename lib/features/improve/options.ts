import type { Judge } from "../../send/judge/judge.ts";
import { aJudge } from "../common/motif_options.ts";
import { flag, grouped, wholeNumber } from "../common/options.ts";
import { type ExperimentOptions, experimentOptions } from "../replay/experiment.ts";

/** Options of {@link improve}. */
export interface ImproveOptions extends Omit<ExperimentOptions, "fixes" | "samples"> {
  /** Writes and revises the edits. With none, they are made from the motif's advice and from passing runs. */
  judge?: string | Judge;
}

export const improveOptions = experimentOptions.omit({ fixes: true, samples: true }).extend(
  grouped("Paid calls", {
    judge: flag(
      "<name>",
      "write the edits with provider:model (default: make them from the motif's advice)",
      aJudge,
    ),
    maxCalls: flag("<n>", "the most paid calls, over all stages (default: 300)", wholeNumber),
  }),
);
