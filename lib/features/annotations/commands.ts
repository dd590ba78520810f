import { RECORDED } from "../../load/sources/schemes.ts";
import { command, nameArg, runArg, runsArg, runsOr, stepArg } from "../common/command.ts";
import { toggle } from "../common/options.ts";
import { annotate, annotateOptions, removeAnnotation } from "./annotations.ts";
import { motifRate, motifRateOptions } from "./motif_rate.ts";
import { testMotif, testMotifOptions } from "./test_motif.ts";

export const commands = {
  "motif annotate": command({
    args: { motif: nameArg, run: runArg, step: stepArg },
    options: annotateOptions.pick({ hit: true, note: true }),
    flags: {
      hit: toggle("it should fire here (the default)"),
      remove: toggle("take the step's annotation back"),
    },
    conflicts: { remove: ["hit", "note"] },
    examples: [
      "motif annotate unchanged-retry last 12",
      'motif annotate unchanged-retry last 30 --no-hit --note "polling"',
      "motif annotate unchanged-retry last 12 --remove",
    ],
    run: ({ motif, run, step, remove }, options) =>
      (remove ? removeAnnotation : annotate)(run, step, motif, options),
  }),
  "motif rate": command({
    args: { motif: nameArg, runs: runsArg.default([RECORDED]) },
    options: motifRateOptions,
    interruptible: true,
    examples: [
      "motif rate false-success logs/",
      "motif rate false-success logs/ --sample 100 --sheet labels.csv",
    ],
    run: ({ motif, runs }, options) => motifRate(runs, motif, options),
  }),
  "motif test": command({
    args: { motif: nameArg, runs: runsOr("the runs that were annotated") },
    options: testMotifOptions,
    without: ["healthySamples"],
    flags: { fail: toggle("exit 1 if the motif and an annotation disagree") },
    interruptible: true,
    examples: ["motif test unchanged-retry", "motif test blind-edit recorded: -n 5 --dry-run"],
    run: ({ motif, runs }, options) => testMotif(motif, { ...options, runs }),
    finish({ disagreements, errors, annotations }, { fail }) {
      if (fail) return disagreements.length ? 1 : errors.length || !annotations ? 2 : 0;
    },
  }),
};
