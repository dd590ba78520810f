import { command, runOrLast } from "../common/command.ts";
import { toggle } from "../common/options.ts";
import { runStats } from "../stats/stats.ts";
import { inspectOptions, inspectRun } from "./inspect.ts";

export const commands = {
  inspect: command({
    args: { run: runOrLast },
    options: inspectOptions,
    flags: { stats: toggle("break time, tokens and cost down by tool, thread and model") },
    conflicts: { step: ["thread"], stats: ["step", "thread"], beside: ["step", "thread", "stats"] },
    examples: [
      "inspect last",
      "inspect run.jsonl --step 12",
      "inspect last --beside logs/",
      "inspect claude:last --stats",
    ],
    run: async ({ run, stats }, options) => await (stats ? runStats : inspectRun)(run, options),
  }),
};
