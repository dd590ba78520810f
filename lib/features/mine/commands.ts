import { relative } from "node:path";
import * as z from "zod";
import { HindcastError } from "../../model/error.ts";
import { command, runsArg } from "../common/command.ts";
import { loadOptions } from "../common/load_options.ts";
import { flag } from "../common/options.ts";
import { printNote } from "../common/terminal.ts";
import { mineMotifs, saveMinedMotif } from "./mine.ts";

export const commands = {
  "motif mine": command({
    args: { runs: runsArg },
    options: loadOptions,
    flags: {
      save: flag(
        "[candidate]",
        "save one candidate as a motif, by its number or name, or all of them",
        z.union([z.string(), z.literal(true)]),
      ),
    },
    examples: ["motif mine results/", "motif mine results/ --save 1"],
    run: ({ runs }, options) => mineMotifs(runs, options),
    async finish({ candidates }, { save, json }) {
      const chosen = candidates.filter(({ name }, at) =>
        save === true || save === name || save === `${at + 1}`
      );
      if (typeof save === "string" && !chosen.length) {
        throw new HindcastError(`No candidate has the number or name "${save}", so nothing was saved.`);
      }
      for (const candidate of chosen) {
        await printNote(`Saved ${relative(".", await saveMinedMotif(candidate))}`);
      }
      if (!save && !json && candidates.length) {
        await printNote("To keep one as a motif, add --save <number>; --save alone keeps all.");
      }
    },
  }),
};
