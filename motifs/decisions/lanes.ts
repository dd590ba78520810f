import type { Past } from "../../lib/model/motif.ts";
import { StepTracker } from "../../lib/model/past.ts";
import type { Step } from "../../lib/model/trajectory.ts";
import { confidenceOf } from "./choices.ts";

/** Some steps, each with a value. The checks read the values many times, and a list is far quicker than steps. */
export class Readings<Value> {
  readonly steps: Step[] = [];
  readonly values: Value[] = [];

  add(step: Step, value: Value): void {
    this.steps.push(step);
    this.values.push(value);
  }
}

/** Decisions that were made one after another. Spans that overlap in time get lanes of their own. */
class Lane {
  /** The recorded decisions of each name. */
  readonly byName = new Map<string, { choices: Readings<string>; confidences: Readings<number> }>();
  /** Every decision that has a confidence, whatever its name. */
  readonly confidences = new Readings<number>();

  add(step: Step): void {
    const { decision } = step;
    const confidence = confidenceOf(step);
    if (confidence !== undefined) this.confidences.add(step, confidence);
    if (!decision) return;
    let named = this.byName.get(decision.name);
    if (!named) {
      this.byName.set(decision.name, named = { choices: new Readings(), confidences: new Readings() });
    }
    named.choices.add(step, decision.chosen);
    if (confidence !== undefined) named.confidences.add(step, confidence);
  }
}

class Lanes {
  readonly all = [new Lane()];
  /** Holds only the spans outside the first lane. */
  #ofSpan = new Map<number | undefined, Lane>();
  /** When the last of a span's children so far will end. */
  #busyUntil = new Map<number | undefined, number>();

  add(step: Step): void {
    const { role } = step;
    if (role !== "span" && role !== "assistant") return;
    let lane = this.all.length > 1 && this.#ofSpan.get(step.parent) || this.all[0];
    if (role === "span" && !step.decision && this.#overlapsSibling(step)) {
      this.all.push(lane = new Lane());
    }
    if (lane !== this.all[0]) this.#ofSpan.set(step.index, lane);
    lane.add(step);
  }

  #overlapsSibling({ parent, start, end }: Step): boolean {
    const busyUntil = this.#busyUntil.get(parent) ?? -Infinity;
    if (end !== undefined && end > busyUntil) this.#busyUntil.set(parent, end);
    return start !== undefined && start < busyUntil;
  }
}

const tracker = new StepTracker(() => new Lanes(), (lanes, step) => lanes.add(step));

export function lanesOf(past: Past): readonly Lane[] {
  return past.track(tracker).all;
}
