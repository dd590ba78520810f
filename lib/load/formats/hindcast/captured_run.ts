import { asString, canonicalJson, type JsonObject, withoutUndefined } from "../../../model/json.ts";
import type { CapturedCall, Step, Tool, ToolCall, Trajectory } from "../../../model/trajectory.ts";
import { responseOf } from "../../../store/run_file/reader.ts";
import type { Message, Reply } from "../../../wire/dialect.ts";
import { openaiResponses, pathOf, recognise } from "../../../wire/dialects.ts";
import { httpError, readReply, type WireResponse } from "../../../wire/reply.ts";
import { modelOf, type ModelRequest, systemOf, toolsOf } from "../../../wire/request.ts";
import { madeUpCallId } from "../../pair_results.ts";
import { RunBuilder, type RunFacts, type StepDraft } from "../../run_builder.ts";
import { withResultsApart } from "../../text_actions/text_actions.ts";
import { continuationOf, History } from "../../threads/continuation.ts";
import { contentOf, ReplyMatcher } from "../../threads/reply_matcher.ts";
import { CapturedThreads, type Placement, type RequestFacts, type ThreadedCall } from "./captured_threads.ts";
import type { PackedExchange, WholeCall } from "./exchange.ts";

/** Where in the agent something happened. */
export interface Origin {
  /** The label from a header or `branch`. */
  agent?: string;
  /** The enclosing span. */
  parent?: Step;
}

export interface SentCall extends Origin, Pick<CapturedCall, "url" | "connection" | "fixes" | "played"> {
  method: string;
  /** `{}` if the body is no JSON object. */
  body: JsonObject;
  start?: number;
  hints?: Record<string, string>;
}

/** A call whose step has its number and its past, and waits for its reply. */
export interface PendingReply {
  step: Step;
  /** The reply that the request continues by id alone. */
  continues?: Step;
  close(response: WireResponse & { end?: number }): void;
}

/** Gives results the ids of the recorded calls: where a provider gives none, clients invent their own or use none. */
function withRecordedIds(recorded: ToolCall[], quoted: ToolCall[], messages: Message[]): Message[] {
  const waiting = new Set(recorded);
  return messages.map((message) => {
    if (message.role !== "tool") return message;
    const { toolCallId: id, name } = message;
    const call = id
      ? recorded.find((call) => call.id === id) ?? recorded[quoted.findIndex((call) => call.id === id)]
      : waiting.values().find((call) => !name || call.name === name);
    return call && waiting.delete(call) ? { ...message, toolCallId: call.id, name: call.name } : message;
  });
}

/** Gives each hint its own message, marked as injected, even if its dialect appended it to another. */
function withHintsApart(messages: Message[], hints?: Record<string, string>): Message[] {
  if (!hints) return messages;
  const end = messages.findLastIndex(({ role }) => role !== "assistant") + 1;
  const own = messages.slice(0, end);
  const injected: (Message & Pick<Step, "injected">)[] = [];
  for (const [name, text] of Object.entries(hints).reverse()) {
    const last = own.at(-1);
    if (!last?.text.endsWith(text)) break;
    own.pop();
    if (last.text !== text) {
      own.push({ ...last, text: last.text.slice(0, -text.length).replace(/\n\n?$/, "") });
    }
    injected.unshift({ role: "user", name, text, toolCalls: [], injected: true });
  }
  return [...own, ...injected, ...messages.slice(end)];
}

/** A client nearly always keeps the order of its keys, and sorting them is slow. */
function sameJson(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b) || canonicalJson(a) === canonicalJson(b);
}

function sameTools(before: Tool[], after: Tool[]): boolean {
  return before.length === after.length && before.every(({ name, description, parameters }, index) => {
    const other = after[index];
    return name === other.name && description === other.description &&
      sameJson(parameters, other.parameters);
  });
}

/** Builds a run from its calls, one at a time and in the order that they opened, from a file or as they happen. */
export class CapturedRunBuilder {
  readonly builder: RunBuilder = new RunBuilder();
  #threads = new CapturedThreads(this.builder);
  #replies = new ReplyMatcher<ThreadedCall>("none");
  #exchanges: Record<number, PackedExchange> = {};
  #stepOfCall = new Map<number | undefined, number>();
  #firstReplies: Step[] = [];

  /** Adds a span or a decision. */
  addSpan(draft: Omit<StepDraft, "role">, { agent, parent }: Origin): Step {
    const thread = this.#threads.ofAgent(agent, parent?.thread);
    return this.builder.add({ ...draft, role: "span", thread, parent: parent?.index });
  }

  /** Adds the messages that are new in the request, and a step for its reply. */
  open(sent: SentCall): PendingReply {
    const { url, body, connection, fixes, played } = sent;
    const dialect = recognise(url, body);
    const call: CapturedCall = withoutUndefined({
      dialect: dialect?.name ?? "unknown",
      url,
      connection,
      fixes,
      played,
    });
    const opened = dialect
      ? this.#openReply({ dialect, url, body }, sent, call)
      : this.#openOther(sent, call);
    const close: PendingReply["close"] = (response) => {
      if (response.end !== undefined) opened.step.end = response.end;
      if (response.status !== undefined) call.status = response.status;
      opened.close(response);
    };
    return { ...opened, close };
  }

  /** Adds a whole call from a file, and keeps it for `requestAt`, replay and playback. */
  addStored(stored: WholeCall, body: JsonObject, parent?: Step, mayStillEnd = false): void {
    const { id, method, headers, via, hints, originalUrl, close: end } = stored;
    const { step, continues, close } = this.open({ ...stored, parent, body });
    if (end) close(responseOf(end));
    else if (!mayStillEnd) close({ body: "", error: "Unfinished: no reply was recorded." });
    const [request, original] = [stored.request, stored.original].map((patch) =>
      patch && withoutUndefined({ ...patch, base: this.#stepOfCall.get(patch.base) })
    );
    const exchange = { method, headers, via, hints, request, original, originalUrl, close: end };
    this.#exchanges[step.index] = withoutUndefined({ ...exchange, continues: continues?.index });
    this.#stepOfCall.set(id, step.index);
  }

  finish(facts: RunFacts): Trajectory {
    const run = this.builder.finish(facts);
    // A thread starts with all of the run's tools on offer, unless its first reply says otherwise.
    for (const step of this.#firstReplies) {
      if (new Set(step.changed?.tools).size === run.tools.length) delete step.changed;
    }
    return this.#stepOfCall.size > 0 ? { ...run, exchanges: this.#exchanges } : run;
  }

  /** A call of an API that is not a model's is kept as a span. */
  #openOther(sent: SentCall, call: CapturedCall): PendingReply {
    const step = this.addSpan({ name: `${sent.method} ${pathOf(sent.url)}`, start: sent.start, call }, sent);
    const close = (response: WireResponse) => {
      const error = (response.status ?? 0) >= 400 ? httpError(response) : response.error;
      if (error !== undefined) step.error = error;
      else if (pathOf(sent.url).endsWith("/responses/compact")) {
        const { usage, cost, model = asString(sent.body.model) } = readReply(openaiResponses, response);
        Object.assign(step, withoutUndefined({ usage, model, cost: call.played ? 0 : cost }));
      }
    };
    return { step, close };
  }

  #openReply(request: ModelRequest, sent: SentCall, call: CapturedCall): PendingReply {
    const { agent, start, parent, hints } = sent;
    const history = new History(request);
    const clues = { system: systemOf(request), agent, opening: history.opening };
    const { continued, isStored, quotedCalls = [], fresh } = continuationOf(history, this.#replies, clues);
    const messages = withRecordedIds(continued?.step.toolCalls ?? [], quotedCalls, history.joined(0, fresh));
    const { conversation, isWarmUp, keepsTools } = request.dialect.stored?.(request.body) ?? {};
    const facts: RequestFacts = {
      ...clues,
      // What the provider holds stays in force unless the request replaces it.
      system: clues.system || (isStored && continued?.system) || "",
      tools: (keepsTools && continued?.tools) || toolsOf(request),
      start,
      added: messages.map((message) => message.role === "assistant" ? contentOf(message) : message.text),
    };
    const placement = continued
      ? this.#threads.placeAfter(continued, facts)
      : this.#threads.placeOpener(facts, parent?.thread);
    const shared = { thread: placement.thread, parent: parent?.index };
    // Release 0.1 took each request of an Anthropic thread for a new conversation, with its system prompt.
    if (isStored && clues.system && request.dialect.name === "anthropic") this.builder.noteFormerStep();
    this.#addMessages(
      withHintsApart(messages.slice(placement.known), hints),
      facts.system,
      placement,
      shared,
    );
    const step = this.builder.add({
      ...shared,
      ...isWarmUp ? { role: "span", name: "warm-up" } : { role: "assistant" },
      model: modelOf(request),
      changed: this.#changes(facts, placement),
      start,
      call,
      cost: call.played ? 0 : undefined,
    });
    if (!this.#threads.hasCalls(step.thread)) this.#firstReplies.push(step);
    const threaded = { ...facts, step, prompt: history.textAt(0), conversation };
    this.#threads.add(threaded, continued);
    const { dialect } = request;
    return {
      step,
      continues: isStored ? continued?.step : undefined,
      close: (response) => this.#closeReply(threaded, readReply(dialect, response)),
    };
  }

  #addMessages(messages: Message[], system: string, placement: Placement, shared: Partial<Step>): void {
    const { thread, previous, isHandoff } = placement;
    // The result of a handoff's call belongs with that call, in the thread that it leaves.
    const firstOther = messages.findIndex(({ role }) => role !== "tool");
    const results = isHandoff ? messages.splice(0, firstOther < 0 ? messages.length : firstOther) : [];
    this.builder.addAll(results, { ...shared, thread: previous?.step.thread });
    if (system && system !== previous?.system && !this.#threads.hasCalls(thread)) {
      this.builder.add({ ...shared, role: "system", text: system });
    }
    this.builder.addAll(messages.flatMap(withResultsApart), shared);
  }

  #changes({ system, tools }: RequestFacts, { thread, previous }: Placement): Step["changed"] {
    const before = this.#threads.hasCalls(thread) ? previous : undefined;
    const hasNewTools = !before || !sameTools(before.tools, tools);
    const hasNewSystem = before && before.system !== system;
    if (hasNewTools) this.builder.addTools(tools);
    if (!hasNewTools && !hasNewSystem) return undefined;
    return { ...hasNewSystem && { system }, ...hasNewTools && { tools: tools.map(({ name }) => name) } };
  }

  #closeReply(call: ThreadedCall, { ids, unread = [], ...reply }: Reply): void {
    const { step } = call;
    // A reply that was played back costs nothing, whatever it says.
    Object.assign(step, reply, withoutUndefined({ model: reply.model || step.model, cost: step.cost }));
    for (const what of unread) this.builder.skip(what, `step ${step.index}`);
    this.#replies.add(call, reply, ids);
    reply.toolCalls.forEach((toolCall, position) => toolCall.id ||= madeUpCallId(step.index, position));
  }
}
