import { count, estimateTokens } from "../model/text.ts";
import type { Step, Usage } from "../model/trajectory.ts";

/** What a cap needs to know of a finished call. */
export type PaidCall = Pick<Step, "model" | "usage" | "cost" | "call" | "error">;

/** The list price of a call in US dollars, or undefined if its model's price is not known. */
export type PriceOf = (call: PaidCall & { usage: Usage }) => number | undefined | Promise<number | undefined>;

/** Why a cap refused a call. */
export interface CapRefusal {
  reason: "cap" | "cost";
  message: string;
}

/** Where dollars take the place of the default cap on calls, this still ends a loop on a model that is free. */
export const MOST_CALLS_UNDER_MAX_COST = 10_000;

/**
 * The calls and dollars that one command may spend. A call's cost is known only once it has ended, so a call starts
 * only if there is room for it, and for each that is under way, to be as dear as the dearest so far.
 */
export class Cap {
  readonly maxCalls: number;
  readonly maxCost: number;
  calls = 0;
  /** Kept only under a cap in dollars. */
  cost = 0;
  /** Set once a call has been refused. */
  refusal?: CapRefusal;
  #underWay = 0;
  #dearest?: number;
  #unpriced?: string;
  #settled = Promise.withResolvers<void>();

  constructor(maxCalls: number = Infinity, maxCost: number = Infinity) {
    this.maxCalls = maxCalls;
    this.maxCost = maxCost;
  }

  /** Refuses from now on if no further call would fit, and says why. */
  refuseIfSpent(): CapRefusal | undefined {
    return this.refusal ??= this.#whySpent();
  }

  /** Counts a call, or says why it may not start. Each call that it lets through must be settled. */
  async take(): Promise<CapRefusal | undefined> {
    while (this.#mustWait()) await this.#settled.promise;
    if (this.refuseIfSpent()) return this.refusal;
    this.calls++;
    this.#underWay++;
  }

  /** Ends a call. `costOf` is asked only under a cap in dollars. Without it, the call was free. */
  async settle(costOf?: () => Promise<{ model?: string; cost?: number }>): Promise<void> {
    try {
      if (!costOf || this.maxCost === Infinity) return;
      const { model = "the model", cost } = await costOf();
      if (cost === undefined) this.#unpriced ??= model;
      else {
        this.cost += cost;
        this.#dearest = Math.max(this.#dearest ?? 0, cost);
      }
    } finally {
      this.#underWay--;
      this.#settled.resolve();
      this.#settled = Promise.withResolvers();
    }
  }

  #mustWait(): boolean {
    return this.#underWay > 0 && !this.refusal && !this.#whySpent() &&
      !this.#hasRoomFor((this.#underWay + 1) * (this.#dearest ?? Infinity));
  }

  #hasRoomFor(cost: number): boolean {
    // Sums that are equal on paper differ in their last bits.
    return this.cost < this.maxCost && this.cost + cost <= this.maxCost * (1 + 1e-9);
  }

  #whySpent(): CapRefusal | undefined {
    if (this.calls >= this.maxCalls) return callCapRefusal(this.maxCalls);
    if (this.#unpriced !== undefined) {
      const message =
        `Stopped, since the price of ${this.#unpriced} is not known, and --max-cost needs it. ` +
        "Set it under prices in .hindcast/config.yaml, or use --max-calls.";
      return { reason: "cost", message };
    }
    if (this.#hasRoomFor(this.#dearest ?? 0)) return undefined;
    return { reason: "cost", message: `Reached the cap of $${this.maxCost}. Raise it with --max-cost.` };
  }
}

export function callCapRefusal(maxCalls: number): CapRefusal {
  return {
    reason: "cap",
    message: `Reached the cap of ${count(maxCalls, "call")}. Raise it with --max-calls.`,
  };
}

/** What to charge for a reply. Where the provider reports no tokens, they are estimated from the texts. */
export async function chargeFor(
  reply: PaidCall & Pick<Step, "text" | "toolCalls">,
  request: string,
  priceOf: PriceOf,
): Promise<{ model?: string; cost?: number }> {
  const output = estimateTokens(reply.text + JSON.stringify(reply.toolCalls));
  const usage = reply.usage ?? { input: estimateTokens(request), output };
  return { model: reply.model, cost: reply.cost ?? await priceOf({ ...reply, usage }) };
}
