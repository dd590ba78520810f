import type { Step } from "../../model/trajectory.ts";
import { systemItemCount } from "../../wire/request.ts";
import type { StepDraft } from "../run_builder.ts";
import { contentOf, type ModelCall, ReplyMatcher } from "../threads/reply_matcher.ts";

interface TracedCall extends ModelCall {
  /** Its request, without the system prompt. */
  sent: StepDraft[];
  step: Step;
}

/** Where a request belongs, and the part of it that is not yet steps. */
interface Placement {
  /** The call that it goes on from; none for a new conversation. */
  after?: TracedCall;
  /** Set when that call was already continued, so that this request branches off. */
  branches?: boolean;
  fresh: readonly StepDraft[];
}

/** Tells which thread a traced request continues. Traces hold whole prompts, new parts or nothing. */
export class TraceThreads {
  readonly #replies = new ReplyMatcher<TracedCall>("latest");
  readonly #latest = new Map<number | undefined, TracedCall>();

  /** Gives the request's system prompt. */
  record(request: StepDraft[], step: Step): string {
    const count = systemItemCount(request);
    const system = request.slice(0, count).map(({ text }) => text).join("\n\n");
    const call = { step, system, sent: request.slice(count), prompt: request.at(-1)?.text };
    this.#latest.set(step.thread, call);
    this.#replies.add(call, step);
    return system;
  }

  /** `previous` is the thread of the last model call that the same agent made. */
  place(request: StepDraft[], previous: number | undefined): Placement {
    const own = this.#latest.get(previous);
    const sent = request.slice(systemItemCount(request));
    if (own?.step.error && repeats(sent, own)) return { after: own, fresh: sent.slice(own.sent.length) };
    const position = sent.findLastIndex(({ role }) => role === "assistant");
    const after = position < 0 ? undefined : this.#continued(sent, position, own);
    const branches = after && this.#latest.get(after.step.thread) !== after;
    if (after) return { after, branches, fresh: sent.slice(position + 1) };
    // With only results, or no content at all, a request can only go on from the agent's last one.
    return own && sent.every(({ role }) => role === "tool")
      ? { after: own, fresh: sent }
      : { fresh: request };
  }

  #continued(sent: StepDraft[], position: number, own: TracedCall | undefined): TracedCall | undefined {
    // A trace may keep no reply's content, and a failed call has none.
    if (own && !own.content && !contentOf(sent[position])) return own;
    const length = sent.findLastIndex(({ role }, index) => index < position && role !== "assistant") + 1;
    const prompt = sent[length - 1]?.text;
    const [quote, clues] = [{ message: sent[position], prompt }, { previous: own?.step }];
    const quoted = this.#replies.choose(this.#replies.matching(quote, clues), clues, quote);
    if (quoted || length === 0) return quoted;
    // Some agents rewrite a reply before it goes into their history. What came before it still tells.
    return [own, this.#replies.answering(prompt).at(-1)].find((call) =>
      call?.sent.length === length && repeats(sent, call)
    );
  }
}

/** Whether `sent` starts with all that an earlier request held. */
function repeats(sent: readonly StepDraft[], earlier: TracedCall): boolean {
  return earlier.sent.every(({ role, text }, index) =>
    sent[index]?.role === role && sent[index].text === text
  );
}
