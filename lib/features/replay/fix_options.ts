import * as z from "zod";
import type { FixSource } from "../../fix/open_fix.ts";
import { anObject, flag, grouped, oneOrMany, repeated } from "../common/options.ts";

export const aFix = z.union([z.string(), anObject<Exclude<FixSource, string>>()]);
export const someFixes = oneOrMany(aFix);

/** The edits that together make one fix, as `simpleFix` takes them. */
export const simpleEdits = grouped("Changing calls", {
  replace: flag(
    "<OLD NEW...>",
    "replace an old text with a new one in the prompt, messages and tool descriptions",
    z.array(z.string()),
  ),
  appendSystem: flag("<text>", "add a line to the system prompt"),
  dropTool: repeated("<name>", "take a tool away"),
  fixModel: flag("<provider:model>", "try another model as the fix"),
  hint: flag("<text>", "add a message at the end of the conversation"),
});
