// A reader's account of what it did not understand, so that nothing in a log vanishes silently.

import { HindcastError } from "../model/error.ts";
import { count, excerpt, groupDigits } from "../model/text.ts";
import type { Step } from "../model/trajectory.ts";

/** More kinds than this share one warning. */
const KINDS_NAMED = 10;

/** Most of a run was not understood, so any verdict on it would mislead. */
export class NotUnderstood extends HindcastError {}

/** Names a kind of part by its `type`, as in `part of type "hologram"`. */
export function ofType(noun: string, type: unknown): string {
  return typeof type === "string" ? `${noun} of type "${excerpt(type, 40)}"` : `${noun} with no type`;
}

function holdsSomething({ role, text, toolCalls, reasoning, error }: Step): boolean {
  return role === "span" || role === "tool" || toolCalls.length > 0 || Boolean(text || reasoning || error);
}

export class UnreadParts {
  readonly #kinds = new Map<string, { times: number; where: string }>();
  #total = 0;

  add(what: string, where: string): void {
    const isNamed = this.#kinds.has(what) || this.#kinds.size < KINDS_NAMED;
    const name = isNamed ? what : "part of yet another kind";
    const kind = this.#kinds.get(name) ?? { times: 0, where };
    kind.times++;
    this.#kinds.set(name, kind);
    this.#total++;
  }

  /** One warning for each kind. It throws if these parts outnumber the steps that hold something. */
  warnings(steps: readonly Step[], format: string): string[] {
    if (this.#total === 0) return [];
    const problems = [...this.#kinds].map(([what, { times, where }]) =>
      `${where}: unknown ${what}${times > 1 ? `, and ${groupDigits(times - 1)} more` : ""}`
    );
    const read = steps.filter(holdsSomething).length;
    if (this.#total <= read) return problems.map((problem) => `${problem}; skipped`);
    throw new NotUnderstood(
      `it looks like ${format}, but most of it was not understood: ${count(read, "step")} read and ` +
        `${count(this.#total, "part")} not (${problems.slice(0, 3).join(", ")}).`,
    );
  }
}
