import { command, runsOrRecorded } from "../common/command.ts";
import { flag, toggle } from "../common/options.ts";
import { statusOf } from "../replay/commands.ts";
import { improve } from "./improve.ts";
import { improveOptions } from "./options.ts";

export const commands = {
  improve: command({
    args: { runs: runsOrRecorded },
    options: improveOptions,
    flags: {
      motif: flag("<name>", "the mistake, by a motif's name or path, in place of a cause"),
      fail: toggle("exit 1 unless a fix is found"),
    },
    interruptible: true,
    examples: [
      "improve --judge openai:gpt-5 --dry-run",
      "improve results/ --cause 2 --judge openai:gpt-5 --suite suite.yaml",
      "improve recorded: --motif blind-edit",
    ],
    run: ({ runs, motif }, options) => improve(runs, motif, options),
    finish: (result, { fail }) => statusOf(result, fail),
  }),
};
