import { asObject } from "../model/json.ts";
import type { Step } from "../model/trajectory.ts";
import type { Ledger } from "./types.ts";

const TEXT_ACTION = /<(?:action|function|tool_call|execute_\w+)[>=]|^Action(?: Input)?: /m;
const NEXT_STEP = /\b(?:let me(?! know)|let's|now I(?:'ll| will| need))\b[^.!\n]*[.!]?$/i;
const SIGN_OFF = /(?:(?:please )?let me know if|(?:is there )?anything else)\b[^.!?\n]{0,80}[.!?]?\s*$/i;

/**
 * What a reply tells the user, if it ends the agent's turn: it calls no tool, or only one that finishes.
 *
 * @example
 * ```ts
 * import type { Motif } from "@hindcast/toolkit";
 * import { closingWords, ledgerOf } from "@hindcast/toolkit/signals";
 *
 * const endsSilently: Motif["detect"] = (step, past) => closingWords(step, ledgerOf(past)) === "";
 * ```
 */
export function closingWords(step: Step, ledger: Ledger): string | undefined {
  if (step.role !== "assistant" || step.injected || step.error !== undefined) return undefined;
  const attempts = ledger.attemptsOf(step);
  if (attempts.length === 0) return isMidWork(step.text, ledger) ? undefined : withoutSignOff(step.text);
  if (!attempts.every(({ kind }) => kind === "finish")) return undefined;
  const said = attempts.flatMap(({ call, command }) =>
    command === undefined ? Object.values(asObject(call.input)) : []
  );
  return [step.text, ...said.filter((value) => typeof value === "string")].join("\n");
}

/** An offer of more help neither asks for anything nor admits anything. */
function withoutSignOff(text: string): string {
  return text.slice(0, -120) + text.slice(-120).replace(SIGN_OFF, "");
}

function isMidWork(text: string, { attempts }: Ledger): boolean {
  const end = text.slice(-600).trimEnd();
  // Agents without function calling write their actions into the reply.
  const last = attempts.at(-1);
  if (!last || last.call.inText) {
    // A command in a fence was meant to run, even where the harness could not read it.
    const hasCommand = last?.command !== undefined && /```\w*(?:sh|command)\b/.test(text);
    return (hasCommand || end.endsWith("```") || TEXT_ACTION.test(end)) && !end.includes("<answer>");
  }
  // Some logs put a reply's words and its calls in separate steps.
  return end.endsWith(":") || NEXT_STEP.test(end.slice(-200));
}
