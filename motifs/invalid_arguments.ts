import type { Motif, Past } from "../lib/model/motif.ts";
import type { ToolCall } from "../lib/model/trajectory.ts";
import { runsProgram } from "../lib/signals/action.ts";
import { quote } from "../lib/signals/evidence.ts";
import { schemaFault } from "../lib/signals/schema.ts";
import { either, onCall, onFailure } from "../lib/signals/triggers.ts";

const REFUSAL =
  /InputValidationError|error\W{1,4}missing \w|validation errors? for|invalid (?:tool |function )?(?:arguments?|param(?:eter)?s?|input|json)\b|(?:missing|unexpected) (?:\d )?(?:required |keyword |positional ){1,2}(?:argument|param|field|property)|required (?:argument|parameter|property)|(?:parse|parsing) (?:\w{1,9} )?arguments/i;

function faultOf({ name, input }: ToolCall, { tools }: Past): string | undefined {
  if (typeof input === "string" && /^\s*\{\s*["'\w]/.test(input)) {
    return `the arguments of ${name} are not valid JSON`;
  }
  const parameters = tools.find((tool) => tool.name === name)?.parameters;
  const fault = parameters === undefined
    ? undefined
    : schemaFault(input === "" ? {} : input ?? {}, parameters);
  return fault && `in the call of ${name}, ${fault}`;
}

/** Stays quiet on `null` for an optional field. */
export const invalidArguments: Motif = {
  name: "invalid-arguments",
  description: "Calls a tool with arguments that are not JSON or that break its schema",
  severity: "warning",
  advice: "Describe the parameter with an example, or turn on the provider's strict mode for tool calls.",
  detect: either(
    onCall(({ call }, _ledger, past) => faultOf(call, past)),
    onFailure(({ failure, attempt }, _ledger, past) => {
      // What a program says of its own arguments is not about the tool's.
      if (!attempt || faultOf(attempt.call, past) || runsProgram(attempt)) return false;
      return REFUSAL.test(failure.slice(0, 300)) &&
        `${attempt.call.name} refused its arguments: ${quote(failure)}`;
    }),
  ),
  expect: (step, past) => step.toolCalls.length > 0 && !step.toolCalls.some((call) => faultOf(call, past)),
};
