// Finds the recorded reply that a request quotes. Recordings, traces and `--split thread` are all threaded by it.

import { append } from "../../model/append.ts";
import { canonicalJson } from "../../model/json.ts";
import type { Step } from "../../model/trajectory.ts";
import type { Message, Stored } from "../../wire/dialect.ts";

/** Ids and texts shorter than this can be equal by chance, so they need the conversation to agree too. */
const DISTINCTIVE_ID = 12;
const DISTINCTIVE_CONTENT = 24;
/** Only this many of the latest equal calls are looked at, which keeps a run of repeats linear. */
const MAX_CANDIDATES = 512;

type Said = Partial<Pick<Message, "text" | "toolCalls" | "reference">>;

/** What is known of a request besides its quote. It decides between calls that gave the same reply. */
export interface Clues {
  /** The label from a header or `branch`. */
  agent?: string;
  system?: string;
  /** The text of its first message. */
  opening?: string;
  /** The reply to the same agent's last call, where a trace tells. */
  previous?: Step;
}

/** One call of a model. */
export interface ModelCall extends Clues {
  /** Its reply. */
  step: Pick<Step, "thread" | "error">;
  /** The text of its request's last message, which stands before the reply wherever that is quoted. */
  prompt?: string;
  /** The reply's `contentOf`, once that has arrived. */
  content?: string;
  /** The later calls that continue its reply. */
  followers?: this[];
  /** The id of the conversation that the provider holds for it. */
  conversation?: string;
}

/** An assistant's message in a request. */
export interface Quote {
  message: Said;
  /** The text of the message before it. */
  prompt?: string;
}

/** What a reply says and does. Clients change its spacing, and some put its reasoning in front in tags. */
export function contentOf({ text = "", toolCalls = [] }: Said): string {
  const thought = /^\s*<think(ing)?>/.test(text) ? /<\/think(ing)?>/.exec(text) : null;
  const said = text.slice(thought ? thought.index + thought[0].length : 0).replace(/\s+/g, "");
  return said + toolCalls.map(({ name, input }) => `\0${name}${canonicalJson(input)}`).join("");
}

export function latest<Call>(calls: Call[] = []): Call[] {
  return calls.slice(-MAX_CANDIDATES);
}

export class ReplyMatcher<Call extends ModelCall> {
  #byId = new Map<string, Call[]>();
  #byContent = new Map<string, Call[]>();
  #byPrompt = new Map<string | undefined, Call[]>();
  #byConversation = new Map<string, Call>();
  #onTie: "none" | "latest";

  /** `onTie` says which call to choose when a quote fits several threads equally well. */
  constructor(onTie: "none" | "latest") {
    this.#onTie = onTie;
  }

  /** `ids` are those that the provider gave the reply and its items. */
  add(call: Call, reply: Said, ids: string[] = []): void {
    call.content = contentOf(reply);
    if (call.step.error && !call.content) return;
    const callIds = reply.toolCalls?.map(({ id }) => id) ?? [];
    for (const id of new Set([...ids, ...callIds])) if (id) append(this.#byId, id, call);
    append(this.#byContent, call.content, call);
    append(this.#byPrompt, call.prompt, call);
    if (call.conversation && !call.step.error) this.#byConversation.set(call.conversation, call);
  }

  /** The call that a request names, where the provider holds the conversation. */
  stored({ previous, conversation }: Stored, clues: Clues): Call | undefined {
    if (previous) return this.choose(latest(this.#byId.get(previous)), clues);
    return conversation ? this.#byConversation.get(conversation) : undefined;
  }

  /** The calls whose requests ended in this text. */
  answering(prompt: string | undefined): Call[] {
    return latest(this.#byPrompt.get(prompt));
  }

  /** The replies that the quote matches by id, or else by content. */
  matching({ message, prompt }: Quote, { opening }: Clues): Call[] {
    const content = contentOf(message);
    const agrees = (call: Call) => prompt === undefined || call.prompt === prompt || call.opening === opening;
    for (const id of [message.reference, ...message.toolCalls?.map(({ id }) => id).reverse() ?? []]) {
      const isEnough = (call: Call) => String(id).length >= DISTINCTIVE_ID || call.content === content;
      const found = id ? latest(this.#byId.get(id)).filter((call) => isEnough(call) || agrees(call)) : [];
      if (found.length) return found;
    }
    const same = latest(this.#byContent.get(content));
    return content.length >= DISTINCTIVE_CONTENT ? same : same.filter(agrees);
  }

  /** The replies to the same prompt that the quote shortens or extends, as agents do at a stop sequence. */
  overlapping({ message, prompt }: Quote): Call[] {
    const quoted = contentOf(message);
    return this.answering(prompt).filter(({ content = "" }) => {
      const [shorter, longer] = content.length < quoted.length ? [content, quoted] : [quoted, content];
      return shorter.length >= DISTINCTIVE_CONTENT && longer.includes(shorter);
    });
  }

  /** The call that a quote means. It keeps the candidates that pass each test in turn, unless none would. */
  choose(candidates: Call[], clues: Clues, quote?: Quote): Call | undefined {
    if (candidates.length < 2) return candidates[0];
    const content = quote && contentOf(quote.message);
    const tests: ((call: Call) => boolean)[] = [
      (call) => call.step === clues.previous,
      (call) => call.content === content,
      (call) => !quote || call.prompt === quote.prompt,
      (call) => call.agent === clues.agent,
      (call) => call.opening === clues.opening,
      (call) => call.system === clues.system,
      ({ followers = [] }) => followers.every(({ step }) => step.error),
    ];
    for (const test of tests) {
      const passed = candidates.filter(test);
      if (passed.length) candidates = passed;
    }
    const last = candidates[candidates.length - 1];
    const isSure = candidates.every(({ step }) => step.thread === last.step.thread);
    return isSure || this.#onTie === "latest" ? last : undefined;
  }
}
