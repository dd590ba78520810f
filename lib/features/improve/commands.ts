import { HindcastError } from "../../model/error.ts";
import { command, runsOr } from "../common/command.ts";
import { flag, toggle } from "../common/options.ts";
import { statusOf } from "../replay/commands.ts";
import { RECORDED } from "../../load/sources/schemes.ts";
import { improve } from "./improve.ts";
import { improveOptions } from "./options.ts";

export const commands = {
  improve: command({
    args: { runs: runsOr("the runs recorded here") },
    options: improveOptions,
    flags: {
      motif: flag("<name>", "the mistake, by a motif's name or path"),
      fail: toggle("exit 1 unless a fix is found"),
    },
    interruptible: true,
    examples: [
      "improve recorded: --motif blind-edit --judge openai:gpt-5 --dry-run",
    ],
    run({ runs = [RECORDED], motif }, options) {
      if (!motif) throw new HindcastError("Name the mistake with --motif.");
      return improve(runs, motif, options);
    },
    finish: (result, { fail }) => statusOf(result, fail),
  }),
};
