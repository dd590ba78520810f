import { callKey } from "../../model/steps.ts";
import type { Step, ToolCall } from "../../model/trajectory.ts";
import { saidAndCalled } from "../messages/reply.ts";
import type { ToolSpan } from "./span.ts";

/** A call, and what has been seen of its running. */
export interface AskedCall {
  call: ToolCall;
  reply: Step;
  /** Set once a tool span has been matched with it. */
  ran?: boolean;
  /** When that span started. */
  start?: number;
  result?: Step;
}

/** Finds the call that a tool span ran. Many spans carry no call id, so arguments and names stand in. */
export class AskedCalls {
  readonly #stacks = new Map<string, AskedCall[]>();

  add(reply: Step): AskedCall[] {
    const asked = reply.toolCalls.map((call) => ({ call, reply }));
    // Reversed, so that a stack gives the latest reply's calls first to last.
    for (const entry of asked.toReversed()) {
      for (const key of keysOf(entry.call)) this.#stacks.getOrInsert(key, []).push(entry);
    }
    return asked;
  }

  /** Adds a call that has already run, which only its id can find again. */
  addRun(call: ToolCall, reply: Step): AskedCall {
    const entry = { call, reply, ran: true, result: undefined };
    if (call.id) this.#stacks.getOrInsert(`id ${call.id}`, []).push(entry);
    return entry;
  }

  withId(id: string | undefined): AskedCall | undefined {
    return id ? this.#stacks.get(`id ${id}`)?.at(-1) : undefined;
  }

  claim({ call, start }: ToolSpan): AskedCall | undefined {
    if (this.#stacks.size === 0) return undefined;
    for (const key of keysOf(call)) {
      const stack = this.#stacks.get(key) ?? [];
      const byId = key.startsWith("id ");
      while (!byId && (stack.at(-1)?.ran || stack.at(-1)?.result)) stack.pop();
      const entry = stack.at(-1);
      if (entry && !entry.ran) return Object.assign(entry, { ran: true, start });
    }
  }
}

/**
 * Keeps only the calls that ran in a reply, in the order that they started. In a trace that records its tools,
 * a call with neither a span nor a result never ran. Frameworks use such calls for structured answers and
 * handoffs, so they become part of the reply's text.
 */
export function settleCalls(reply: Step, asked: readonly AskedCall[]): void {
  const { run = [], unrun } = Object.groupBy(asked, ({ ran, result }) => ran || result ? "run" : "unrun");
  if (run.every(({ start }) => start !== undefined)) run.sort((a, b) => a.start! - b.start!);
  reply.toolCalls = run.map(({ call }) => call);
  if (unrun) reply.text = saidAndCalled(reply.text, unrun.map(({ call }) => call));
}

function keysOf({ id, name, input }: ToolCall): string[] {
  const keys = [`input ${callKey({ name, input })}`, `name ${name}`];
  return id ? [`id ${id}`, ...keys] : keys;
}
