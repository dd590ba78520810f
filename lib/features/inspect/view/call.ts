// A tool call and its result, each in the form that suits it.

import { argumentsText } from "../../../model/arguments.ts";
import { asObject, isObject } from "../../../model/json.ts";
import type { Step, ToolCall } from "../../../model/trajectory.ts";
import type { Block, CallBlock } from "../../../render/blocks.ts";
import { quoted, type StepLink, type Text } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { actionOf } from "../../../signals/action.ts";
import { editsOf } from "../../../signals/edits.ts";

/** An argument longer than this, or with line breaks, stands on its own. */
const SHORT_ARGUMENT = 100;
const PATCH = /^(?:\*\*\* Begin Patch|diff --git |--- \S.*\n\+\+\+ |@@ -\d)/m;
const PATH_FIELD = /^(?:\w*_?path|file(?:_?name)?|target_file)$/i;

/** Set where the reader asked for this step, so that nothing in it is cut. */
export interface Detail {
  whole?: boolean;
}

function extensionOf({ input }: ToolCall): string | undefined {
  const path = Object.entries(asObject(input)).find(([name]) => PATH_FIELD.test(name))?.[1];
  return typeof path === "string" ? /\.(\w{1,8})$/.exec(path.slice(-9))?.[1].toLowerCase() : undefined;
}

/** Text in the syntax that it shows itself to have, else in the one that is expected. */
export function source(text: string, expected: string | undefined, { whole }: Detail): Block {
  const start = text.slice(0, 400);
  const isJson = /^\s*(?:\{\s*"|\[\s*[{["\d])/.test(start) && /[\]}]\s*$/.test(text.slice(-40));
  return block.quote(text, { syntax: isJson ? "json" : expected, diff: PATCH.test(start), whole });
}

function inputBlocks(call: ToolCall, detail: Detail): Block[] {
  const action = actionOf(call);
  const { command } = action;
  const syntaxOf = (text: string) =>
    text === command ? "bash" : extensionOf(call) ?? /python/i.exec(call.name)?.[0].toLowerCase();
  if (!isObject(call.input)) {
    const text = argumentsText(call);
    return text ? [source(text, syntaxOf(text), detail)] : [];
  }
  // A patch or a command is shown as it was written.
  const written = new Set([call.input, ...[call.input.edits].flat().map(asObject)].flatMap(Object.values));
  const edits = editsOf(call, action).flatMap(({ before, after }) =>
    before !== undefined && written.has(before) && written.has(after) ? { before, after } : []
  );
  const compared = new Set<unknown>(edits.flatMap(({ before, after }) => [before, after]));
  const isCompared = ([name, value]: [string, unknown]) =>
    name === "edits" && Array.isArray(value) ? value.length === edits.length : compared.has(value);
  const fields = Object.entries(call.input).filter((field) => !isCompared(field));
  const { short = [], long = [] } = Object.groupBy(fields, ([, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value) ?? "";
    return text === command || text.length > SHORT_ARGUMENT || text.includes("\n") ? "long" : "short";
  });
  const ownBlocks = ([name, value]: [string, unknown]) => {
    const text = argumentsText({ input: value });
    const isPlain = text === command && long.length === 1;
    return [!isPlain && block.text(quoted(name, "muted")), source(text, syntaxOf(text), detail)];
  };
  return block.all(
    short.length &&
      block.quote(argumentsText({ input: Object.fromEntries(short) }), { syntax: "yaml", ...detail }),
    long.map(ownBlocks),
    edits.map((edit): Block => ({ type: "edit", ...edit, ...detail })),
  );
}

/** What a tool gave back. `call` says what to expect. */
function outputBlocks({ text, error }: Step, call: ToolCall | undefined, detail: Detail): Block[] {
  const isFile = call && error === undefined && actionOf(call).kind === "read";
  return block.all(
    error && !text.includes(error) && block.quote(error, detail),
    text.trim()
      ? source(text, isFile ? extensionOf(call) : undefined, detail)
      : !error && block.remark("No output."),
  );
}

export function callBlock(
  title: Text,
  call: ToolCall,
  result: { at: StepLink; title: Text; step: Step } | undefined,
  detail: Detail,
): CallBlock {
  const input = inputBlocks(call, detail);
  return {
    type: "call",
    title,
    input: input.length ? input : [block.remark("No arguments.")],
    result: result &&
      { step: result.at, title: result.title, blocks: outputBlocks(result.step, call, detail) },
  };
}
