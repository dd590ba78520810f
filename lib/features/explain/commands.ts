import { relative } from "node:path";
import * as z from "zod";
import { storeFolder } from "../../store/project.ts";
import { storedUserFile } from "../../store/user_files.ts";
import { command, runsOrRecorded } from "../common/command.ts";
import { flag } from "../common/options.ts";
import { printNote } from "../common/terminal.ts";
import { explain, explainOptions } from "./explain.ts";
import type { PromptRule } from "./judged/types.ts";
import { pickCause } from "./pick.ts";
import { saveCause } from "./save.ts";
import type { Cause } from "./types.ts";

async function keep(found: Cause | PromptRule): Promise<string> {
  const { name, use } = found.motif;
  if (use) return `${use} is a motif already.`;
  const existing = storedUserFile(storeFolder({}), "motif", name);
  if (existing) {
    return `${relative(".", existing.path)} exists, and was left as it is. Delete it to save this one.`;
  }
  return `Saved ${relative(".", await saveCause(found))}`;
}

export const commands = {
  explain: command({
    args: { runs: runsOrRecorded },
    options: explainOptions,
    without: ["failed"],
    flags: {
      cause: flag("<cause>", "show one cause with all its runs, by its number or its motif's name"),
      save: flag(
        "[cause]",
        "save one cause as a motif, or all of them",
        z.union([z.string(), z.literal(true)]),
      ),
    },
    interruptible: true,
    examples: ["explain", "explain results/", "explain results/ --cause 2", "explain results/ --save"],
    async run({ runs, cause }, options) {
      const explanation = await explain(runs, options);
      return cause === undefined ? explanation : pickCause(explanation.causes, cause);
    },
    async finish(result, { save }) {
      if (!save) return;
      const causes = result.kind === "cause" ? [result] : result.causes;
      const rules = result.kind === "cause" ? [] : result.judged?.rules ?? [];
      const chosen = save === true
        ? [...causes, ...rules.filter(({ broken }) => broken.length)]
        : [rules.find(({ motif }) => motif.name === save) ?? pickCause(causes, save)];
      if (!chosen.length) await printNote("There is no cause to save.");
      for (const found of chosen) await printNote(await keep(found));
    },
  }),
};
