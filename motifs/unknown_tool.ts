import type { Motif, Past } from "../lib/model/motif.ts";
import type { ToolCall } from "../lib/model/trajectory.ts";
import { quote } from "../lib/signals/evidence.ts";
import { ledgerOf } from "../lib/signals/ledger.ts";
import { either, onCall, onFailure } from "../lib/signals/triggers.ts";

const REFUSAL =
  /(?:unknown|no such|unrecogni[sz]ed|invalid) (?:tool|function)(?! (?:call|input|arg|param))|(?:tool|function) \S{1,80} (?:is |was )?(?:not (?:found|available|registered)|does not exist)|tool not found|is not a valid tool/i;

/** Coding agents have these built in, and their logs list only the tools that were added. */
const BUILT_IN = /^(?:shell(?:_command)?|exec(?:_command)?|write_stdin|apply_patch|update_plan|view_image)$/;

function isUnknown({ name }: ToolCall, past: Past): boolean {
  const isListed = (wanted: string) => past.tools.some((tool) => tool.name === wanted);
  if (past.tools.length === 0 || isListed(name) || BUILT_IN.test(name)) return false;
  // An unlisted tool that has worked shows that the list is not whole.
  return ledgerOf(past).workingTools.values().every(isListed);
}

/** Stays quiet on logs whose list of tools is partial. */
export const unknownTool: Motif = {
  name: "unknown-tool",
  description: "Calls a tool that it does not have",
  severity: "error",
  advice: "Remove mentions of that tool from the prompt, or offer it, and list the real tools in the error.",
  detect: either(
    onCall(({ call }, _ledger, past) =>
      isUnknown(call, past) && `calls ${quote(call.name)}, which is not among its ${past.tools.length} tools`
    ),
    // Many logs have no tool definitions, and then only the refusal tells.
    onFailure(({ failure, attempt }, _ledger, past) => {
      if (attempt && (attempt.command !== undefined || isUnknown(attempt.call, past))) return false;
      return REFUSAL.test(failure.slice(0, 300)) && `the call was refused: ${quote(failure)}`;
    }),
  ),
  expect: (step, past) => step.toolCalls.length > 0 && !step.toolCalls.some((call) => isUnknown(call, past)),
};
