import { asObject, asString, isObject, type JsonObject } from "../../../model/json.ts";
import type { Tool, Usage } from "../../../model/trajectory.ts";
import type { Message } from "../../../wire/dialect.ts";
import { openaiResponses } from "../../../wire/dialects.ts";
import { errorText, joinReplies, usageOf } from "../../../wire/message.ts";
import { parseTools } from "../../messages/tools.ts";
import type { StepDraft } from "../../run_builder.ts";
import type { FirstMessage } from "../../unique_id.ts";
import { asTime } from "../../values.ts";
import { failureOf, isScriptOutput, readOutput } from "./results.ts";

/** How the context that Codex sends in the user's name begins. */
const INJECTED = /^\s*(<[a-z]+(_[a-z]+){1,4}[ >]|<skill>|<permissions |# AGENTS\.md instructions)/;

/** Reads the lines of one rollout file. */
export class Rollout {
  meta?: JsonObject;
  /** The model of the latest turn. */
  model?: string;
  firstMessage?: FirstMessage;
  readonly tools: Tool[] = [];
  readonly #steps: StepDraft[] = [];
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

  read(type: unknown, payload: JsonObject, timestamp: unknown): void {
    if (type === "response_item") this.#readItem(payload, asTime(timestamp));
    else if (type === "event_msg") this.#readEvent(payload, timestamp);
    else if (type === "token_usage_record") this.#readRecord(payload);
    else if (type === "turn_context") this.model = asString(payload.model) ?? this.model;
    else if (type === "session_meta" && !this.meta) this.#readMeta(payload, asTime(timestamp));
    else if (type === "compacted") {
      const end = asTime(timestamp);
      this.#steps.push({ role: "span", name: "compaction", end, ...this.#claimTokens() });
      if (payload.message) {
        this.#steps.push({ role: "user", text: asString(payload.message), injected: true, end });
      }
    }
  }

  finish(): StepDraft[] {
    this.#keepUnclaimedTokens();
    for (const step of this.#steps) {
      if (step.role === "tool") step.error ??= this.#failures.get(step.toolCallId);
    }
    return this.#steps;
  }

  #readMeta(meta: JsonObject, end: number | undefined): void {
    this.meta = meta;
    const text = asString(asObject(meta.base_instructions).text ?? meta.instructions);
    if (text) this.#steps.push({ role: "system", text, end });
    this.#instructions = text;
    this.tools.push(...parseTools(meta.dynamic_tools));
  }

  #readItem(item: JsonObject, end: number | undefined): void {
    if (item.type === "tool_search_output" || item.type === "additional_tools") {
      this.tools.push(...parseTools(item.tools));
    }
    if (!item.type && !item.role) return;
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
        this.#steps.push({ ...message, name: asString(item.author), injected, end });
      }
    }
  }

  #addResult(message: Message, end: number | undefined): void {
    const step = { ...message, ...readOutput(message), end };
    if (isScriptOutput(message)) {
      step.error ??= this.#failureInScript;
      this.#failureInScript = undefined;
    }
    this.#steps.push(step);
  }

  #addToReply(message: Message, end: number | undefined): void {
    this.firstMessage ??= { time: end, text: message.text };
    const open = this.#lastReply;
    if (open && open === this.#steps.at(-1)) {
      if (open.text && message.text) open.text += "\n\n";
      Object.assign(open, joinReplies([open as Message, message])[0], { end });
    } else this.#steps.push(this.#lastReply = { ...message, model: this.model, end, ...this.#claimTokens() });
  }

  #readEvent(event: JsonObject, timestamp: unknown): void {
    if (event.type === "token_count") return this.#readTokens(asObject(event.info));
    if (event.type === "item_completed") return this.#readCompleted(asObject(event.item));
    if (event.type === "task_started") this.#failureInScript = undefined;
    if (event.type === "turn_aborted" && this.#lastReply) {
      this.#lastReply.stopReason ??= asString(event.reason);
    }
    const error = event.type === "error"
      ? errorText(event)
      : event.type === "task_complete" && errorText(event.error);
    if (error && error !== this.#steps.at(-1)?.error) {
      this.#steps.push({ role: "assistant", model: this.model, error, end: asTime(timestamp) });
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
    const usage = usageIn(asObject(record.usage));
    this.#recorded = JSON.stringify(usage);
    this.#addTokens(usage);
  }

  /** Codex repeats the same counts many times, so they are new only if the running total has changed. */
  #readTokens({ total_token_usage, last_token_usage }: JsonObject): void {
    const total = JSON.stringify(total_token_usage ?? last_token_usage);
    if (!isObject(last_token_usage) || total === this.#lastTotal) return;
    this.#lastTotal = total;
    const usage = usageIn(last_token_usage);
    if (JSON.stringify(usage) !== this.#recorded) this.#addTokens(usage);
  }

  #addTokens(usage: Usage | undefined): void {
    if (!usage?.input && !usage?.output) return;
    if (this.#lastReply && !this.#lastReply.usage) this.#lastReply.usage = usage;
    else {
      this.#keepUnclaimedTokens();
      this.#unclaimed = usage;
    }
  }

  #keepUnclaimedTokens(): void {
    if (this.#unclaimed) this.#steps.push({ role: "span", name: "model call", ...this.#claimTokens() });
  }

  #claimTokens(): Pick<StepDraft, "usage" | "model"> {
    const usage = this.#unclaimed;
    this.#unclaimed = undefined;
    return usage ? { usage, model: this.model } : {};
  }
}

function usageIn(counts: JsonObject): Usage | undefined {
  return usageOf({
    input: counts.input_tokens,
    output: counts.output_tokens,
    cacheRead: counts.cached_input_tokens,
    cacheWrite: counts.cache_write_input_tokens,
    reasoning: counts.reasoning_output_tokens,
  });
}
