import * as z from "zod";
import { command, nameArg, runsOrLast } from "../common/command.ts";
import { createHint, listHints, testHint, testHintOptions } from "./hints.ts";

export const commands = {
  "hint create": command({
    description: "Write a working hint to edit, in .hindcast/hints/",
    args: { name: z.string() },
    examples: ["hint create after-error", "run --hint after-error -- python agent.py"],
    run: ({ name }) => createHint(name),
  }),
  "hint ls": command({ description: "List the project's hints", examples: ["hint ls"], run: listHints }),
  "hint test": command({
    description: "Show where a hint would fire, with no call to a model",
    args: { hint: nameArg, runs: runsOrLast },
    options: testHintOptions,
    examples: ["hint test after-error last", "hint test after-error logs/"],
    run: ({ hint, runs }, options) => testHint(runs, hint, options),
    finish: ({ errors }) => errors.length ? 2 : 0,
  }),
};
