import { CallIndex } from "../model/call_index.ts";
import type { Step, ToolCall } from "../model/trajectory.ts";

/** The id of a call that its log gave none, from its place in its reply. */
export function madeUpCallId(step: number, position: number): string {
  return `call-${step}-${position}`;
}

/** Gives every call an id, and every result the id and name of the call that it answers. */
export function pairResults(steps: readonly Step[]): void {
  const threads: OpenCalls[] = [];
  for (let index = 0; index < steps.length; index++) {
    const step = steps[index];
    const open = threads[step.thread] ??= new OpenCalls();
    if (step.role === "tool") open.answer(step);
    else if (step.role === "assistant" || step.toolCalls.length > 0) open.ask(step);
  }
}

class OpenCalls {
  readonly #calls: ToolCall[] = [];
  /** Ids can repeat, so this holds the nearest call of each. */
  readonly #byId = new CallIndex<ToolCall>();
  /** Where the calls that a result without an id may answer begin, and those of them that have one. */
  #waitingFrom = 0;
  readonly #answered = new Set<ToolCall>();
  #answering = false;

  ask({ index, toolCalls }: Step): void {
    // Once the model speaks again, a result without an id is no longer for its earlier calls.
    if (this.#answering) this.#waitingFrom = this.#calls.length;
    this.#answering = false;
    toolCalls.forEach((call, position) => {
      call.id ||= madeUpCallId(index, position);
      this.#calls.push(call);
      this.#byId.set(call.id, call);
    });
  }

  answer(result: Step): void {
    this.#answering = true;
    const call = result.toolCallId ? this.#byId.get(result.toolCallId) : this.#firstWaiting(result.name);
    if (!call) return;
    if (call === this.#calls[this.#waitingFrom]) this.#waitingFrom++;
    else this.#answered.add(call);
    result.toolCallId = call.id;
    result.name = call.name;
  }

  #firstWaiting(name: string | undefined): ToolCall | undefined {
    while (this.#answered.has(this.#calls[this.#waitingFrom])) this.#waitingFrom++;
    for (let at = this.#waitingFrom; at < this.#calls.length; at++) {
      const call = this.#calls[at];
      if (!this.#answered.has(call) && (!name || name === call.name)) return call;
    }
  }
}
