import { asNumber, asObject, asString, isObject, type JsonObject } from "../../../model/json.ts";
import { count } from "../../../model/text.ts";
import type { Tool, Usage } from "../../../model/trajectory.ts";
import type { Message } from "../../../wire/dialect.ts";
import { openaiResponses } from "../../../wire/dialects.ts";
import { unreadItem } from "../../../wire/dialects/openai_responses.ts";
import { errorText, joinReplies, ofType } from "../../../wire/message.ts";
import { readUsage, withTier } from "../../../wire/usage.ts";
import { parseTools } from "../../messages/tools.ts";
import type { StepDraft } from "../../run_builder.ts";
import type { FirstMessage } from "../../unique_id.ts";
import { asTime } from "../../values.ts";
import { CopiedHistory } from "./copied_history.ts";
import { failureOf, isScriptOutput, readOutput } from "./results.ts";

/** How the context that Codex sends in the user's name begins. */
const INJECTED = /^\s*(<[a-z]+(_[a-z]+){1,4}[ >]|<skill>|<permissions |# AGENTS\.md instructions)/;

const BOOKKEEPING = /^(world_state|inter_agent_\w+|retained_context|security_risk_score|realtime_item)$/;

/** Reads the lines of one rollout file. */
export class Rollout {
  meta?: JsonObject;
  /** The model of the latest turn. */
  model?: string;
  firstMessage?: FirstMessage;
  readonly tools: Tool[] = [];
  /** The steps of each branch that the user took back. */
  readonly rewound: StepDraft[][] = [];
  readonly #steps: StepDraft[] = [];
  /** Those that are still in the conversation. */
  readonly #kept: StepDraft[] = [];
  readonly #copy = new CopiedHistory();
  /** The token counts that the parent of a fork paid for. */
  readonly #copied = new Set<Usage | undefined>();
  #tier?: unknown;
  #hasShownMessages = false;
  /** What events for the UI say of calls, by id. They can come before the result or after it. */
  readonly #failures = new Map<unknown, string>();
  /** The first failure among the calls of the script that is running. They name no call of the model's. */
  #failureInScript?: string;
  /** The header's instructions, until a message has repeated them. */
  #instructions?: string;
  #lastReply?: StepDraft;
  #lastTotal?: string;
  /** Tokens that no reply has yet. Older versions write them before the reply. */
  #unclaimed?: Usage;
  /** The latest tokens that had a record of their own, which an event may repeat. */
  #recorded?: string;

  /** Gives the kind of a line that it does not understand. */
  read(type: unknown, payload: JsonObject, timestamp: unknown): string | undefined {
    if (this.#copy.from) this.#copy.follow(payload, asTime(timestamp));
    if (type === "response_item") return this.#readItem(payload, asTime(timestamp));
    if (type === "event_msg") this.#readEvent(payload, timestamp);
    else if (type === "token_usage_record") this.#readRecord(payload);
    else if (type === "turn_context") this.#readSettings(payload);
    else if (type === "session_meta") this.#readMeta(payload, asTime(timestamp));
    else if (type === "compacted") {
      const end = asTime(timestamp);
      this.#push({ role: "span", name: "compaction", end, ...this.#claimTokens() });
      if (payload.message) {
        this.#push({ role: "user", text: asString(payload.message), injected: true, end });
      }
    } else if (!BOOKKEEPING.test(String(type))) return ofType("line", type);
  }

  /** Events for the UI only repeat the conversation, so a file that has nothing else would load as empty. */
  get hasOnlyEvents(): boolean {
    return this.#hasShownMessages && this.#steps.every(({ role }) => role === "system" || role === "span");
  }

  finish(warn: (message: string) => void): StepDraft[] {
    this.#keepUnclaimedTokens();
    for (const step of this.#steps) {
      if (step.role === "tool") step.error ??= this.#failures.get(step.toolCallId);
      if (this.#copied.has(step.usage)) step.usage = undefined;
    }
    if (this.#copied.size > 0) {
      const replies = count(this.#copied.size, "copied reply", "copied replies");
      warn(`the tokens of ${replies} are counted in ${this.meta?.forked_from_id}`);
    }
    return this.#steps;
  }

  #readSettings(settings: JsonObject): void {
    this.model = asString(settings.model) ?? this.model;
    if ("service_tier" in settings) this.#tier = settings.service_tier;
  }

  /** A turn starts with a typed prompt. */
  #rollBack(turns: number): void {
    const branch: StepDraft[] = [];
    while (this.#kept.length > 0 && turns > 0) {
      const step = this.#kept.pop()!;
      branch.push(step);
      if (step.role === "user" && !step.injected) turns--;
    }
    if (branch.length > 0) this.rewound.push(branch);
  }

  #push(step: StepDraft): void {
    this.#steps.push(step);
    if (step.role !== "system") this.#kept.push(step);
  }

  #readMeta(meta: JsonObject, end: number | undefined): void {
    if (this.meta) return;
    this.meta = meta;
    this.#copy.start(meta, end);
    const text = asString(asObject(meta.base_instructions).text ?? meta.instructions);
    if (text) this.#push({ role: "system", text, end });
    this.#instructions = text;
    this.tools.push(...parseTools(meta.dynamic_tools));
  }

  #readItem(item: JsonObject, end: number | undefined): string | undefined {
    if (item.type === "tool_search_output" || item.type === "additional_tools") {
      this.tools.push(...parseTools(item.tools));
    }
    if (!item.type && !item.role) return item.record_type ? undefined : ofType("line", undefined);
    const isFromAgent = item.type === "agent_message";
    const messages = openaiResponses.readItem(isFromAgent ? { role: "user", content: item.content } : item);
    for (const message of messages) {
      if (message.role === "assistant") this.#addToReply(message, end);
      else if (message.role === "tool") this.#addResult(message, end);
      else if (item.role === "developer" && message.text === this.#instructions) {
        this.#instructions = undefined;
      } else {
        const injected = isFromAgent || (message.role === "user" && INJECTED.test(message.text));
        if (message.role === "user" && !injected) this.firstMessage ??= { time: end, text: message.text };
        this.#push({ ...message, name: asString(item.author), injected, end });
      }
    }
    return messages.length === 0 ? unreadItem(item) : undefined;
  }

  #addResult(message: Message, end: number | undefined): void {
    const step = { ...message, ...readOutput(message), end };
    if (isScriptOutput(message)) {
      step.error ??= this.#failureInScript;
      this.#failureInScript = undefined;
    }
    this.#push(step);
  }

  #addToReply(message: Message, end: number | undefined): void {
    this.firstMessage ??= { time: end, text: message.text };
    const open = this.#lastReply;
    if (open && open === this.#steps.at(-1)) {
      if (open.text && message.text) open.text += "\n\n";
      Object.assign(open, joinReplies([open as Message, message])[0], { end });
    } else this.#push(this.#lastReply = { ...message, model: this.model, end, ...this.#claimTokens() });
  }

  #readEvent(event: JsonObject, timestamp: unknown): void {
    if (event.type === "token_count") return this.#readTokens(asObject(event.info));
    if (event.type === "item_completed") return this.#readCompleted(asObject(event.item));
    if (event.type === "thread_rolled_back") return this.#rollBack(asNumber(event.num_turns) ?? 0);
    if (event.type === "thread_settings_applied") this.#tier = asObject(event.thread_settings).service_tier;
    if (event.type === "user_message" || event.type === "agent_message") this.#hasShownMessages = true;
    if (event.type === "task_started") this.#failureInScript = undefined;
    if (event.type === "turn_aborted" && this.#lastReply) {
      this.#lastReply.stopReason ??= asString(event.reason);
    }
    const error = event.type === "error"
      ? errorText(event)
      : event.type === "task_complete" && errorText(event.error);
    if (error && error !== this.#steps.at(-1)?.error) {
      this.#push({ role: "assistant", model: this.model, error, end: asTime(timestamp) });
    }
    const failure = event.call_id ? failureOf(event) : undefined;
    if (failure) this.#failures.set(event.call_id, failure);
  }

  #readCompleted(item: JsonObject): void {
    const failure = failureOf(item);
    if (!failure) return;
    if (asString(item.id)?.startsWith("exec-")) this.#failureInScript ??= failure;
    else this.#failures.set(item.id, failure);
  }

  /** Unlike `token_count` events, usage records cover a compaction, and a reply whose calls never ended. */
  #readRecord(record: JsonObject): void {
    const usage = readUsage(record.usage);
    this.#recorded = JSON.stringify(usage);
    this.#addTokens(usage);
  }

  /** Codex repeats the same counts many times, so they are new only if the running total has changed. */
  #readTokens({ total_token_usage, last_token_usage }: JsonObject): void {
    const total = JSON.stringify(total_token_usage ?? last_token_usage);
    if (!isObject(last_token_usage) || total === this.#lastTotal) return;
    this.#lastTotal = total;
    const usage = readUsage(last_token_usage);
    if (JSON.stringify(usage) !== this.#recorded) this.#addTokens(usage);
  }

  #addTokens(counted: Usage | undefined): void {
    if (!counted?.input && !counted?.output) return;
    const usage = withTier(counted, this.#tier);
    if (this.#copy.from) this.#copied.add(usage);
    if (this.#lastReply && !this.#lastReply.usage) this.#lastReply.usage = usage;
    else {
      this.#keepUnclaimedTokens();
      this.#unclaimed = usage;
    }
  }

  #keepUnclaimedTokens(): void {
    if (this.#unclaimed) this.#push({ role: "span", name: "model call", ...this.#claimTokens() });
  }

  #claimTokens(): Pick<StepDraft, "usage" | "model"> {
    const usage = this.#unclaimed;
    this.#unclaimed = undefined;
    return usage ? { usage, model: this.model } : {};
  }
}
