import { HindcastError } from "../../model/error.ts";
import { command, runsArg } from "../common/command.ts";
import { toggle } from "../common/options.ts";
import { ciFlags, finishGate } from "../gate/flags.ts";
import { baselineOptions, saveBaseline } from "./baseline.ts";
import { diffDecisions, diffOptions } from "./diff.ts";
import { diffReport } from "./gate.ts";

const diffCommand = (spelling: string, examples: string[]) =>
  command({
    usage: "[options] <old> <new>",
    args: {
      sides: runsArg.describe("each a run or a set of runs; the old one can be a baseline's name or path"),
    },
    options: diffOptions,
    flags: {
      fail: toggle("exit 1 on a regression, or a material change between two recorded traces"),
      strict: toggle("exit 1 on any material change"),
      ...ciFlags,
    },
    examples,
    run({ sides, markdown }, given) {
      const options = markdown === undefined ? given : { ...given, causes: true };
      if (sides.length === 2) return diffDecisions(sides[0], sides[1], options);
      // A shell expands `old/* new/*` into one list, with no sign of where the old side ends.
      const advice = sides.length > 2 ? "Name a folder, or put a glob in quotes" : "Name the old and the new";
      throw new HindcastError(`A diff takes two names, and got ${sides.length}. ${advice}.`);
    },
    finish: (result, flags) =>
      finishGate(
        () => diffReport(result, flags.strict, { command: spelling }),
        flags,
        flags.fail || flags.strict,
      ),
  });

export const commands = {
  diff: diffCommand("diff", ["diff old.jsonl new.jsonl", "diff main .hindcast/runs --fail"]),
  "trace diff": diffCommand("trace diff", ["trace diff old/ new/"]),
  "baseline save": command({
    description: "Write a small summary of some runs, with none of their text, for `diff` to compare with.",
    args: { runs: runsArg },
    options: baselineOptions,
    without: ["confidenceShift", "Paid calls"],
    examples: ["baseline save .hindcast/runs", "baseline save logs/ --name v2"],
    run: ({ runs }, options) => saveBaseline(runs, options),
  }),
};
