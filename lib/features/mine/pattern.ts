import type { ValueSource } from "../../motif/context/context.ts";

/** The shapes of pattern, simplest first, each with its parts. An empty tool stands for any. */
export type Pattern =
  | [shape: "calls", tool: string]
  | [shape: "fails", tool: string]
  | [shape: "argument", tool: string, field: string, words: string]
  | [shape: "result", tool: string, words: string]
  | [shape: "sequence", ...tools: string[]]
  | [shape: "afterFailure", failed: string, tool: string]
  | [shape: "after", earlier: string, tool: string]
  | [shape: "without", missing: string, tool: string]
  | [shape: "never", tool: string]
  | [shape: "unfollowed", earlier: string, missing: string]
  | [shape: "unconfirmed", tool: string]
  | [shape: "userSaid", tool: string, words: string]
  | [shape: "source", tool: string, argument: string, source: ValueSource]
  | [shape: "record" | "above" | "below", tool: string, field: string, value: string]
  | [shape: "differs" | "exceeds", tool: string, argument: string, field: string];

export type AddPattern = (...pattern: Pattern) => void;

const SEPARATOR = "\0";

export function keyOf(pattern: Pattern): string {
  return pattern.join(SEPARATOR);
}

export function patternOf(key: string): Pattern {
  return key.split(SEPARATOR) as Pattern;
}
