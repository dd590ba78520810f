import * as z from "zod";
import { command } from "../common/command.ts";
import { flag } from "../common/options.ts";
import { isPiped, printNote, printPatch } from "../common/terminal.ts";
import { applyFix } from "./apply.ts";
import { applyOptions } from "./options.ts";
import { verifyFix } from "./verify.ts";

export const commands = {
  apply: command({
    args: { experiment: z.string().describe("an experiment's id, or its start").default("last") },
    options: applyOptions,
    flags: {
      verify: flag("<run>", "check that a recording made since sends what was proved, and exit 1 if not"),
    },
    conflicts: { verify: ["write", "in"] },
    examples: ["apply last", "apply last --write --in prompts/", "apply last --verify last"],
    async run({ experiment, verify, json }, options) {
      if (verify) return await verifyFix(experiment, verify, options);
      const result = await applyFix(experiment, options);
      const isPlain = result.changes.every(({ status }) => status === "found");
      // What reads a pipe, such as `git apply`, gets the patch alone.
      if (json || options.write || !isPlain || !isPiped()) return result;
      for (const note of result.notes) await printNote(note);
      await printPatch(result.patch);
    },
    finish: (result) =>
      Number(
        result.kind === "patch" ? result.changes.some(({ status }) => status === "manual") : !result.sent,
      ),
  }),
};
