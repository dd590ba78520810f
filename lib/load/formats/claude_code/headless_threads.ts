import { asNumber, asObject, asString, type JsonObject } from "../../../model/json.ts";
import { anthropic } from "../../../wire/dialects/anthropic.ts";
import type { StepDraft } from "../../run_builder.ts";
import type { SessionThread } from "../../sessions.ts";
import { asTime } from "../../values.ts";
import { usageIn } from "./headless_lines.ts";
import { isInjectedPrompt, isSynthetic, messagesIn } from "./messages.ts";

interface Agent extends SessionThread {
  reply?: StepDraft;
  replyId?: unknown;
  /** Its latest step. */
  last?: StepDraft;
}

/** Gathers the lines of one session's headless output into threads. */
export class PrintedThreads {
  readonly threads: Agent[] = [{ steps: [] }];
  /** Sub-agents, by the call that started them. */
  readonly #numbers = new Map<string, number>();
  readonly #calls = new Map<string, { thread: number; input: unknown }>();

  constructor(private readonly model?: string) {}

  /** Whether the line is of a kind that holds a part of the conversation. */
  add(line: JsonObject): boolean {
    if (!["user", "assistant", "stream_event"].includes(String(line.type))) return false;
    const number = this.#numberOf(asString(line.parent_tool_use_id));
    const agent = this.threads[number];
    const end = asTime(line.timestamp ?? line.timestamp_ms);
    if (line.type === "stream_event") {
      // A message's own line has only a placeholder for its output tokens.
      const { type, usage, delta } = asObject(line.event);
      if (type !== "message_delta" || !agent.reply?.usage) return true;
      agent.reply.usage.output = asNumber(asObject(usage).output_tokens) ?? agent.reply.usage.output;
      agent.reply.stopReason = asString(asObject(delta).stop_reason);
    } else if (line.type === "user") {
      for (const said of anthropic.readItem({ role: "user", content: asObject(line.message).content })) {
        const injected = said.role === "user" && isInjectedPrompt({ isMeta: line.isSynthetic }, said.text);
        this.#push(number, { ...said, injected, end });
      }
    } else {
      const isApiErrorMessage = Boolean(line.error ?? line.is_api_error_message) && isSynthetic(line);
      for (const said of messagesIn({ ...line, isApiErrorMessage })) {
        this.#addToReply(number, { ...said, end }, line);
        for (const { id, input } of said.toolCalls) this.#calls.set(id, { thread: number, input });
      }
    }
    return true;
  }

  /** All steps are listed in the first thread, since lines without times could not be merged again. */
  #push(thread: number, step: StepDraft): void {
    const agent = this.threads[thread];
    const start = step.role === "user" ? undefined : (step.role === "tool" ? agent.reply : agent.last)?.end;
    agent.last = Object.assign(step, { thread, start });
    this.threads[0].steps.push(step);
  }

  #numberOf(callId: string | undefined): number {
    if (!callId) return 0;
    return this.#numbers.getOrInsertComputed(callId, () => {
      const { thread: parent, input } = this.#calls.get(callId) ?? {};
      return this.threads.push({ label: asString(asObject(input).subagent_type), parent, steps: [] }) - 1;
    });
  }

  /** Each block of a reply has its own line. Where those lack a common id, only the last has tokens. */
  #addToReply(number: number, said: StepDraft, line: JsonObject): void {
    const agent = this.threads[number];
    const { id, model = this.model, usage, stop_reason } = asObject(line.message);
    const begun = agent.reply;
    const isOpen = begun === agent.last && !(id && begun?.usage) && !begun?.error;
    const goesOn = begun && (isOpen || (id && id === agent.replyId));
    const reply: StepDraft = goesOn ? begun : { role: "assistant", text: "", toolCalls: [] };
    if (reply !== begun) this.#push(number, reply);
    // After a text in pieces, Cursor prints it again whole.
    if (id || said.text !== reply.text) reply.text += said.text ?? "";
    reply.reasoning = (reply.reasoning ?? "") + (said.reasoning ?? "");
    reply.toolCalls!.push(...said.toolCalls ?? []);
    reply.unread = [...reply.unread ?? [], ...said.unread ?? []];
    Object.assign(reply, { error: said.error, end: said.end });
    Object.assign(agent, { reply, replyId: id });
    if (isSynthetic(line)) reply.injected = !said.error;
    else {
      reply.model = asString(model);
      reply.usage = usageIn(usage) ?? reply.usage;
      reply.stopReason = asString(stop_reason) ?? reply.stopReason;
    }
  }
}
