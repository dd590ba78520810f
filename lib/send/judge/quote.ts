// A run's text as a judge sees it: fields of a JSON record, with secrets removed, within a budget.

import { argumentsText } from "../../model/arguments.ts";
import type { Step } from "../../model/trajectory.ts";

/** The field names around a step's text. */
const STEP_OVERHEAD = 16;
const CUT = " […] ";

export interface QuotedStep {
  step: number;
  by: string;
  text: string;
}

/** An upper estimate for a hard limit: digits, escapes and most scripts but Latin take a token a character. */
export function tokensAtMost(text: string): number {
  let dense = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code > 126 || code < 32 || code === 34 || code === 92 || (code >= 48 && code <= 57)) dense++;
  }
  return dense + Math.ceil((text.length - dense) / 4);
}

function wholeText({ reasoning, text, toolCalls, decision, error }: Step): string {
  return [
    error !== undefined && `(failed) ${text.includes(error) ? "" : error}`,
    reasoning && `(reasoning) ${reasoning}`,
    text,
    ...toolCalls.filter(({ inText }) => !inText).map((call) =>
      `(calls ${call.name})\n${argumentsText(call)}`
    ),
    decision && `(decides ${decision.name}) ${decision.chosen}, of ${decision.options.join(", ")}`,
  ].filter(Boolean).join("\n");
}

export function quotedTokens(step: Step): number {
  return tokensAtMost(wholeText(step)) + STEP_OVERHEAD;
}

/** The head and tail of a text that is over its budget. */
export function clip(text: string, tokens: number): string {
  let [kept, size] = [text, tokensAtMost(text)];
  for (let half = text.length / 2; size > tokens && half >= 1; size = tokensAtMost(kept)) {
    half = Math.floor(half * Math.min(0.95, tokens / size));
    kept = `${text.slice(0, half)}${CUT}${text.slice(text.length - half)}`.toWellFormed();
  }
  return kept;
}

export function quoteStep(step: Step, tokens: number, redact: (text: string) => string): QuotedStep {
  const by = [step.role, step.name, step.thread && `(thread ${step.thread})`].filter(Boolean).join(" ");
  return { step: step.index, by, text: clip(redact(wholeText(step)), tokens - STEP_OVERHEAD) };
}
