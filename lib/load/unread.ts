// A reader's account of what it did not understand, so that nothing in a log vanishes silently.

import { HindcastError } from "../model/error.ts";
import { count, excerpt, groupDigits } from "../model/text.ts";
import type { Step } from "../model/trajectory.ts";

/** More kinds than this share one warning. */
const KINDS_NAMED = 10;

/** Most of a run was not understood, so any verdict on it would mislead. */
export class NotUnderstood extends HindcastError {}

function holdsSomething({ role, text, toolCalls, reasoning, error }: Step): boolean {
  return role === "span" || role === "tool" || toolCalls.length > 0 || Boolean(text || reasoning || error);
}

/** A provider's total is the one check on how its counts were read. */
function totalWarnings(steps: readonly Step[]): string[] {
  const { index, usage } = steps.find(({ usage }) => usage?.statedTotal !== undefined) ?? {};
  if (!usage) return [];
  const [counted, stated] = [usage.input + usage.output, usage.statedTotal!].map(groupDigits);
  return [`step ${index}: its tokens add up to ${counted}, but its log's total is ${stated}`];
}

export class UnreadParts {
  readonly #kinds = new Map<string, { times: number; where: string }>();
  readonly #speakers = new Set<Step>();
  total = 0;

  add(what: string, where: string): void {
    this.count();
    const isNamed = this.#kinds.has(what) || this.#kinds.size < KINDS_NAMED;
    const name = isNamed ? what : "part of yet another kind";
    const kind = this.#kinds.get(name) ?? { times: 0, where };
    kind.times++;
    this.#kinds.set(name, kind);
  }

  count(): void {
    this.total++;
  }

  /** Notes a step whose role is not known. */
  addSpeaker(step: Step): void {
    this.#speakers.add(step);
  }

  /**
   * Gives one warning for each kind, and throws if the unread parts outnumber the steps that hold something.
   * A recording is never refused, since it keeps all that crossed the wire.
   */
  settle(steps: readonly Step[], format: string): string[] {
    const problems = [...this.#kinds].map(([what, { times, where }]) =>
      `${where}: unknown ${what}${times > 1 ? `, and ${groupDigits(times - 1)} more` : ""}`
    );
    const read = this.total > 0 ? steps.filter(holdsSomething).length : 0;
    if (this.total > read && !steps.some(({ call }) => call)) {
      const examples = problems.length > 0 ? ` (${problems.slice(0, 3).join(", ")})` : "";
      throw new NotUnderstood(
        `it looks like ${format}, but most of it was not understood: ${count(read, "step")} read and ` +
          `${count(this.total, "part")} not${examples}.`,
      );
    }
    return [
      ...problems.map((problem) => `${problem}; skipped`),
      ...this.#settleRoles(steps),
      ...totalWarnings(steps),
    ];
  }

  /** An unknown role is read as an agent's name. If the log has an assistant too, a step with no call or tokens is a span. */
  #settleRoles(steps: readonly Step[]): string[] {
    if (this.#speakers.size === 0) return [];
    const hasAssistant = steps.some((step) => step.role === "assistant" && !this.#speakers.has(step));
    const warnings = new Map<string | undefined, string>();
    for (const step of this.#speakers) {
      if (hasAssistant && step.toolCalls.length === 0 && !step.usage) step.role = "span";
      if (warnings.has(step.name) || warnings.size === KINDS_NAMED) continue;
      const fate = step.role === "span" ? "kept as a span" : "read as the name of an agent";
      warnings.set(step.name, `step ${step.index}: unknown role "${excerpt(step.name ?? "", 40)}"; ${fate}`);
    }
    return [...warnings.values()];
  }
}
