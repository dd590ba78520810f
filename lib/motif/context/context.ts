// What an agent knew when it made a call: the record that it had read, where each value came from, and what the
// user had said. Declarative motifs test it, and mining proposes rules about it.

import { isObject, type JsonObject, parseIfJson } from "../../model/json.ts";
import type { Past } from "../../model/motif.ts";
import { StepTracker } from "../../model/past.ts";
import { inputText } from "../../model/steps.ts";
import type { Step, ToolCall } from "../../model/trajectory.ts";
import { agrees } from "./consent.ts";
import { isIdentifier, leavesOf, plainValue } from "./values.ts";

/** Where the agent could have got a value. */
export type ValueSource = "user" | "result" | "nowhere";

/** How many results and messages back it looks, and how much of each it reads. That keeps a scan linear. */
const LOOK_BACK = 30;
const MOST_CHARACTERS = 50_000;
const MOST_FIELDS = 40;
const LONGEST_FIELD = 40;
const NAMED_VALUE = /\b(\w{2,40})["']?(?:: |=)["']?([^\n,;{}[\]"']{1,40})(?=["',;}\n]|$)/g;

interface Result {
  text: string;
  /** The arguments of the call that it answers. */
  asked: string;
  parsed?: unknown;
}

/** The shallowest object that has one of the ids as a value. */
function objectWith(ids: string[], value: unknown): JsonObject | undefined {
  const queue = [value];
  for (const item of queue) {
    if (typeof item !== "object" || item === null) continue;
    const values = Object.values(item);
    if (isObject(item) && values.some((each) => typeof each !== "object" && ids.includes(String(each)))) {
      return item;
    }
    for (const each of values) if (typeof each === "object") queue.push(each);
  }
}

/** The fields of a result that is no JSON, such as YAML or a Python dict. A name with several values is left out. */
function fieldsInText(text: string): [string, string][] {
  const byName = Map.groupBy(text.slice(0, 4_000).matchAll(NAMED_VALUE), (match) => match[1]);
  return [...byName].flatMap(([name, found]) => found.length === 1 ? [[name, found[0][2]]] : []);
}

function fieldsOf(result: Result, ids: string[]): [string, unknown][] {
  const parsed = result.parsed ??= parseIfJson(result.text);
  if (typeof parsed === "string") return fieldsInText(parsed);
  const record = objectWith(ids, parsed) ?? parsed;
  return isObject(record) ? Object.entries(record) : [];
}

function mentions(text: string, plain: string): boolean {
  if (!/^-?[\d.]+$/.test(plain)) return text.toLowerCase().includes(plain);
  const zeros = plain.includes(".") ? "0*" : "(?:\\.0+)?";
  const digits = plain.replace(".", "\\.").replace(/(?<=^\d+)(?=(?:\d{3})+\b)/g, ",?");
  return new RegExp(`(?<![\\d.])${digits}${zeros}(?!\\.?\\d)`).test(text);
}

export class CallContext {
  #results: Result[] = [];
  #said: string[] = [];
  #prompt = "";
  #calls = new Map<string, ToolCall>();
  #hasReplied = false;
  #answersAgent = false;

  add(step: Step): void {
    for (const call of step.toolCalls) this.#calls.set(call.id, call);
    const text = step.text.slice(0, MOST_CHARACTERS);
    if (step.role === "system") this.#prompt = text;
    else if (step.role === "assistant") this.#hasReplied ||= !step.injected;
    else if (step.role === "user") {
      this.#said.push(text);
      this.#answersAgent = this.#hasReplied;
    } else if (step.role === "tool" && step.error === undefined) {
      const call = this.#calls.get(step.toolCallId ?? "");
      this.#results.push({ text, asked: call ? inputText(call).slice(0, 500) : "" });
    }
  }

  /** The user's latest message. */
  get userSaid(): string {
    return this.#said.at(-1) ?? "";
  }

  /** Whether that message answers the agent with a yes. */
  get confirmed(): boolean {
    return this.#answersAgent && agrees(this.userSaid);
  }

  /** The fields of the earlier results about an id that the call passes, else of the latest result. The newest wins. */
  recordOf(call: ToolCall): Map<string, string> {
    const ids = [...leavesOf(call.input).values()].flat().filter(isIdentifier);
    const recent = this.#results.slice(-LOOK_BACK).reverse();
    const about = recent.filter(({ text, asked }) =>
      ids.some((id) => asked.includes(id) || text.includes(id))
    );
    const record = new Map<string, string>();
    for (const result of about.length ? about.slice(0, 4) : recent.slice(0, 1)) {
      for (const [name, value] of fieldsOf(result, ids)) {
        const fits = typeof value !== "object" && String(value).length <= LONGEST_FIELD;
        if (fits && !record.has(name) && record.size < MOST_FIELDS) record.set(name, String(value));
      }
    }
    return record;
  }

  /** Undefined if it may lie further back than is read. */
  sourceOf(value: string): ValueSource | undefined {
    const plain = plainValue(value);
    if (this.#results.slice(-LOOK_BACK).some(({ text }) => mentions(text, plain))) return "result";
    if ([this.#prompt, ...this.#said.slice(-LOOK_BACK)].some((text) => mentions(text, plain))) return "user";
    return Math.max(this.#results.length, this.#said.length) > LOOK_BACK ? undefined : "nowhere";
  }
}

const tracker = new StepTracker(() => new CallContext(), (context, step) => context.add(step));

export function contextOf(past: Past): CallContext {
  return past.track(tracker);
}
