import { command, runsOrLast } from "../common/command.ts";
import { toggle } from "../common/options.ts";
import { ciFlags, finishGate } from "../gate/flags.ts";
import { traceReport } from "./gate.ts";
import { trace, traceOptions } from "./trace.ts";

const TREE_LINES = 1000;

export const commands = {
  trace: command({
    args: { runs: runsOrLast },
    options: traceOptions,
    without: ["confidenceShift"],
    flags: { fail: toggle("exit 1 on a loop, an oscillation, low confidence or a steep fall"), ...ciFlags },
    examples: ["trace last --analyze", "trace traces/ --fail"],
    run({ runs, fail, junit, markdown, json }, options) {
      const analyze = Boolean(options.analyze || fail || junit || markdown);
      return trace(runs, { maxNodes: json ? undefined : TREE_LINES, ...options, analyze });
    },
    finish: (result, flags) => finishGate(() => traceReport(result), flags, flags.fail),
  }),
};
