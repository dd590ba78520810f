// A fix as a diff of the texts that it changes.

import { diffWordsWithSpace, structuredPatch } from "diff";
import type { RequestChange, Trigger } from "../../../fix/types.ts";
import { excerpt } from "../../../model/text.ts";
import type { Block } from "../../../render/blocks.ts";
import { quoted } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import type { FixResult } from "../types.ts";

const CONTEXT_LINES = 2;

export function partName({ part, tool }: RequestChange): string {
  return {
    system: "the system prompt",
    message: "a message",
    tool: `a description of the tool ${tool}`,
    schema: `the definition of the tool ${tool}`,
    hint: "a hint at the end of the conversation",
    model: "the model",
  }[part];
}

function triggerText({ tool, failed, text }: Trigger): string {
  const kind = failed === undefined ? "a result" : failed ? "a failed result" : "a successful result";
  const step = tool || failed !== undefined ? `${kind}${tool ? ` of ${tool}` : ""}` : "a message or result";
  return `It applies only after ${step}${text ? ` that holds "${text}"` : ""}.`;
}

function diffOf({ before, after }: RequestChange): string {
  const [old, fresh] = [before, after].map((text) => text && `${text}\n`);
  const { hunks } = structuredPatch("", "", old, fresh, "", "", { context: CONTEXT_LINES });
  return hunks.map(({ lines }) => lines.map((line) => `${line[0]} ${line.slice(1)}`).join("\n")).join(
    "\n  …\n",
  );
}

/** The place and the new text, on one line. */
export function editLine({ part, tool, before, after }: RequestChange): string {
  const pieces = diffWordsWithSpace(before, after, { maxEditLength: 2000 }) ?? [];
  const isChanged = pieces.map(({ added, removed }) => added || removed);
  const span = pieces.slice(isChanged.indexOf(true), isChanged.lastIndexOf(true) + 1);
  const text = (side: "added" | "removed") =>
    span.filter((piece) => !piece[side]).map(({ value }) => value).join("");
  return `${tool ?? part}: ${
    excerpt(text("removed").trim() || (span.length ? `removes ${text("added")}` : after), 240)
  }`;
}

export function changeBlocks({ changes, fix }: Pick<FixResult, "changes" | "fix">): Block[] {
  return block.all(
    changes.map((change): Block[] => [
      block.remark(`It ${change.part === "hint" ? "adds" : "changes"} ${partName(change)}:`),
      { type: "quote", text: diffOf(change), diff: true },
    ]),
    fix?.trigger && block.text(quoted(triggerText(fix.trigger), "muted")),
  );
}
