// A tool call's arguments, written for people.

import { isObject } from "./json.ts";
import { stepExcerpt } from "./steps.ts";
import { excerpt } from "./text.ts";
import type { Step, ToolCall } from "./trajectory.ts";

/** Text longer than this, or with line breaks, reads better on its own than escaped in JSON. */
const SHORT_ARGUMENT = 100;

function valueText(value: unknown, indent?: number): string {
  return typeof value === "string" ? value : JSON.stringify(value, null, indent) ?? "";
}

/** The long paths of one project differ at their end, which is where a line gets cut. */
function withShortPath(text: string): string {
  const isLongPath = text.length > 48 && text.length < 400 && /^\/[\w./@-]+\.\w{1,5}$/.test(text);
  return isLongPath ? `…/${text.split("/").slice(-3).join("/")}` : text;
}

/** A call's arguments on one line, without JSON's quotes and braces. */
export function argumentsLine({ input }: Pick<ToolCall, "input">): string {
  if (!isObject(input)) return excerpt(valueText(input));
  const fields = Object.entries(input).slice(0, 12);
  return excerpt(
    fields.map(([name, value]) => `${name}: ${excerpt(withShortPath(valueText(value)))}`).join(", "),
  );
}

/** A call's arguments in full, one to a line. */
export function argumentsText({ input }: Pick<ToolCall, "input">): string {
  if (!isObject(input)) return valueText(input, 2);
  return Object.entries(input).map(([name, value]) => {
    const line = valueText(value);
    const isShort = line.length <= SHORT_ARGUMENT && !line.includes("\n");
    return isShort ? `${name}: ${line}` : `${name}:\n${valueText(value, 2)}`;
  }).join("\n");
}

/** A step on one line: its calls with their arguments, else what it said. */
export function stepLine(step: Step): string {
  const calls = step.toolCalls.map((call) => `${call.name} ${argumentsLine(call)}`);
  return excerpt(calls.join("; "), 200) || stepExcerpt(step);
}
