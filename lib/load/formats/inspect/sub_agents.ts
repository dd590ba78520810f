import { asArray, asObjects, asString, type JsonObject } from "../../../model/json.ts";
import { errorText } from "../../../wire/message.ts";
import { parseMessages } from "../../messages/message.ts";
import type { RunBuilder, StepDraft } from "../../run_builder.ts";
import { factsOf, replyIn, timesOf } from "./events.ts";

/** The kinds of span in which a conversation of its own can go on. */
const ENCLOSING = new Set<unknown>(["agent", "tool", "subtask"]);

interface SubAgent {
  thread: number;
  /** The last message of its latest request. */
  sent?: string;
}

/** A first request may quote the replies and results of the agent that handed over, which are steps already. */
function newIn(input: unknown[], isFirst: boolean): JsonObject[] {
  const messages = asObjects(input);
  return isFirst
    ? messages.filter(({ role }) => role === "system" || role === "user")
    : messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
}

/** The model calls of agents and tools that have no part in the sample's conversation, as threads. */
export class SubAgents {
  /** For each span, the nearest enclosing one, which may be itself. */
  #owners = new Map<unknown, JsonObject | undefined>();
  #mainSpans: Set<JsonObject | undefined>;
  #lastCalls: Map<JsonObject | undefined, JsonObject>;
  #toolEvents: Map<unknown, JsonObject>;
  #agents = new Map<JsonObject | undefined, SubAgent>();

  constructor(
    readonly run: RunBuilder,
    events: JsonObject[],
    mainCalls: JsonObject[],
    readonly inputOf: (call: JsonObject) => unknown[],
    readonly resolve: (value: unknown) => unknown,
  ) {
    const ofKind = (kind: string) => events.filter(({ event }) => event === kind);
    for (const span of ofKind("span_begin")) {
      this.#owners.set(span.id, ENCLOSING.has(span.type) ? span : this.#owners.get(span.parent_id));
    }
    this.#mainSpans = new Set(mainCalls.map(({ span_id }) => this.#owners.get(span_id)));
    this.#lastCalls = new Map(ofKind("model").map((call) => [this.#owners.get(call.span_id), call]));
    this.#toolEvents = new Map(ofKind("tool").map((event) => [event.id, event]));
  }

  /** Adds what is new in a call's request, and its reply. False if the call is no sub-agent's. */
  add(call: JsonObject): boolean {
    const span = this.#owners.get(call.span_id);
    if (!span || this.#mainSpans.has(span)) return false;
    const agent = this.#agents.get(span) ?? this.#start(span);
    const input = this.inputOf(call);
    const sent = `${input.length} ${JSON.stringify(input.at(-1))}`;
    // A retry sends nothing new.
    const fresh = sent === agent.sent ? [] : newIn(input, agent.sent === undefined);
    agent.sent = sent;
    const [reply = { role: "assistant" }] = this.#parse([replyIn(call) ?? []].flat());
    // No later request quotes the results of the last reply.
    const results = this.#lastCalls.get(span) === call
      ? reply.toolCalls?.flatMap(({ id }) => this.#resultOf(id))
      : [];
    const drafts = [...this.#parse(fresh), { ...reply, ...factsOf(call) }, ...results ?? []];
    this.run.addAll(drafts, { thread: agent.thread });
    return true;
  }

  #start(span: JsonObject): SubAgent {
    let outer = this.#owners.get(span.parent_id);
    // A span that names a later one as its parent must not make this a loop.
    for (let left = this.#owners.size; outer && left > 0 && !this.#agents.has(outer); left--) {
      outer = this.#owners.get(outer.parent_id);
    }
    const parent = this.#agents.get(outer)?.thread ?? 0;
    const thread = this.run.addThread({ label: asString(span.name), parent });
    return this.#agents.getOrInsert(span, { thread });
  }

  #parse(messages: unknown[]): StepDraft[] {
    return parseMessages(asObjects(this.resolve(messages)), this.run.warn).map((draft) => ({
      ...draft,
      ...timesOf(draft.role === "tool" ? this.#toolEvents.get(draft.toolCallId) : undefined),
      origin: undefined,
    }));
  }

  #resultOf(id: string): StepDraft[] {
    const { result, error } = this.#toolEvents.get(id) ?? {};
    if (result === undefined) return [];
    const content = asArray(result).length ? result : String(result);
    return this.#parse([{ role: "tool", tool_call_id: id, content }]).map((draft) => ({
      ...draft,
      error: errorText(error),
    }));
  }
}
