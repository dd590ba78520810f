// A fix as a diff of the texts that it changes.

import { structuredPatch } from "diff";
import type { RequestChange, Trigger } from "../../../fix/types.ts";
import { type Block, quoted } from "../../../render/blocks.ts";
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

export function changeBlocks({ changes, fix }: Pick<FixResult, "changes" | "fix">): Block[] {
  return block.all(
    changes.map((change): Block[] => [
      block.remark(`It changes ${partName(change)}:`),
      { type: "quote", text: diffOf(change), diff: true },
    ]),
    fix?.trigger && block.text(quoted(triggerText(fix.trigger), "muted")),
  );
}
