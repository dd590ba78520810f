import type { Motif } from "../lib/model/motif.ts";
import type { Step } from "../lib/model/trajectory.ts";
import { quote } from "../lib/signals/evidence.ts";
import { ledgerOf } from "../lib/signals/ledger.ts";

const CALL_MARKUP =
  /(?:^|\n|>)[ \t]{0,9}(<(?:tool_call|function_calls?|invoke name=|function=)|\[TOOL_CALLS\]|\{ ?"name": ?"[\w.-]{1,64}", ?"(?:arguments|parameters)":)/;

function writtenCall({ role, text, toolCalls }: Step): string | undefined {
  if (role !== "assistant" || toolCalls.length > 0) return undefined;
  const end = text.slice(-1000);
  const markup = end.includes("```") ? null : CALL_MARKUP.exec(end);
  return markup ? `wrote ${quote(end.slice(end.indexOf(markup[1])))} as text` : undefined;
}

// Some agents have no other way to call a tool, so the run must show that this one has.
export const callInText: Motif = {
  name: "call-in-text",
  description: "Writes a tool call into its reply as text, so that nothing runs",
  severity: "warning",
  advice:
    "Take call syntax out of the prompt's examples, and check the server's chat template and tool parser.",
  detect: (step, past) =>
    (past.tools.length > 0 || ledgerOf(past).attempts.length > 0) && (writtenCall(step) ?? false),
  end(past) {
    const firstCall = past.tools.length > 0 ? undefined : ledgerOf(past).attempts.at(0);
    return past.steps.slice(0, firstCall ? past.steps.indexOf(firstCall.step) : 0).flatMap((step) => {
      const note = writtenCall(step);
      return note ? [{ step: step.index, note }] : [];
    });
  },
  expect: (step) => step.toolCalls.length > 0,
};
