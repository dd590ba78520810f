import { digestOf } from "../model/digest.ts";
import { HindcastError } from "../model/error.ts";
import { withoutUndefined } from "../model/json.ts";
import { excerpt } from "../model/text.ts";
import type { DeclarativeFix, Replacement } from "./types.ts";

/** The edits that need no code, as a command line or a tool call can give them. */
export interface SimpleEdits {
  /** Old and new texts in turn, replaced in the system prompt, the messages and the tools' descriptions. */
  replace?: string[];
  /** A line to add to the system prompt. */
  appendSystem?: string;
  /** The names of tools to take away. */
  dropTool?: string[];
  /** A message to add at the end of the conversation. */
  hint?: string;
  /** Another model to ask, as `provider:model`. */
  fixModel?: string;
}

function replacementsIn(texts: string[]): Replacement[] {
  const pairs = texts.flatMap((old, index) => index % 2 ? [] : [{ old, new: texts[index + 1] }]);
  if (texts.length % 2 === 0 && pairs.every(({ old }) => old)) return pairs;
  throw new HindcastError(
    "--replace takes two texts, OLD and NEW, and OLD may not be empty. Name the runs before it.",
  );
}

/** The start of the first text, and where that leaves anything out a digest, so that no two edits share a name. */
function label(flag: string, ...texts: string[]): string {
  const [shown, whole] = [excerpt(texts[0], 30), texts.join("\0")];
  return `${flag} "${shown}"${shown === whole ? "" : ` ${digestOf(whole, 4)}`}`;
}

/** All of the edits as one fix; nothing if there are none. */
export function simpleFix(edits: SimpleEdits): DeclarativeFix | undefined {
  const { replace, appendSystem, dropTool: dropTools, hint, fixModel: model } = edits;
  const replacements = replace && replacementsIn(replace);
  const name = [
    replace?.length && label("replace", ...replace),
    appendSystem !== undefined && label("append-system", appendSystem),
    dropTools && `drop ${dropTools.join(", ")}`,
    hint !== undefined && label("hint", hint),
    model === "" ? "fix-model" : model,
  ].filter(Boolean).join(" + ");
  return name
    ? withoutUndefined({ name, replace: replacements, appendSystem, dropTools, hint, model })
    : undefined;
}
