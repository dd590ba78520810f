import type { Trajectory } from "../../../model/trajectory.ts";
import { clip, tokensAtMost } from "../../../send/judge/quote.ts";

const PROMPT_TOKENS = 8_000;
const LINE_TOKENS = 300;
/** A prompt this short, such as "You are a helpful assistant.", holds no rule. */
const LEAST_LENGTH = 40;

/** The first lines that fit in a request. */
export function linesThatFit(lines: readonly string[]): string[] {
  let used = 0;
  return lines.filter((line) => (used += tokensAtMost(line)) <= PROMPT_TOKENS);
}

/** A run's system prompts as distinct sentences. A rule is known by its sentences, so prompts may differ in others. */
export function promptLines(run: Trajectory, redact: (text: string) => string): string[] {
  const prompts = new Set(run.steps.filter(({ role }) => role === "system").map(({ text }) => text));
  const text = redact([...prompts].join("\n"));
  if (text.length < LEAST_LENGTH) return [];
  const lines = text.split(/\n|(?<=[a-z)][.!?]) +(?=[A-Z])/).map((line) => clip(line.trim(), LINE_TOKENS));
  return [...new Set(lines.filter((line) => /\p{L}/u.test(line)))];
}

export function numbered(lines: readonly string[]): Record<number, string> {
  return Object.fromEntries(lines.map((line, at) => [at + 1, line]));
}
