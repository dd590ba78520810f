import type { Motif, Past } from "../lib/model/motif.ts";
import { named } from "../lib/signals/evidence.ts";
import { ledgerOf } from "../lib/signals/ledger.ts";

/** How frameworks start a result that they send as a user's message. */
const RESULT_AS_MESSAGE = /^\W{0,3}(?:observation|(?:tool |execution )?(?:result|output|response))/i;

/** In an excerpt, or a log that mixes up ids or has cut its replies apart, a missing result proves nothing. */
function pairsReliably(past: Past): boolean {
  const { attempts, observations, userSpokeAt } = ledgerOf(past);
  // A sub-agent has its prompt even where the log starts in the middle of the main agent's work.
  const isExcerpt = userSpokeAt < 0 || past.run.steps[0].toolCalls.length > 0;
  if (isExcerpt || observations.some(({ attempt }) => !attempt)) return false;
  // A log with neither ids nor results, as Cursor's transcripts are, does not record results.
  if (observations.length === 0 && attempts.every(({ call }) => /^call-\d+-\d+$/.test(call.id))) return false;
  if (new Set(attempts.map(({ call }) => call.id)).size < attempts.length) return false;
  return !past.steps.some(({ role, text, toolCalls }, at) =>
    role === "user"
      ? RESULT_AS_MESSAGE.test(text.slice(0, 40))
      : role === "assistant" && text !== "" && toolCalls.length === 0 && past.steps[at + 1]?.toolCalls.length
  );
}

/** Stays quiet on calls that hand in the work; logs that pair results badly. */
export const unansweredCall: Motif = {
  name: "unanswered-call",
  description: "A tool call never gets a result",
  severity: "note",
  advice: "Return a result for every call, also when the tool throws, times out or is cancelled.",
  detect: () => false,
  end(past) {
    const last = past.last("assistant");
    const open = ledgerOf(past).attempts.filter(({ result, kind }) => !result && kind !== "finish");
    if (open.length === 0 || !pairsReliably(past)) return [];
    return open.map((attempt) => {
      const sequel = attempt.step === last ? "the run ends there" : "the agent goes on";
      return { step: attempt.step.index, note: `${named(attempt)} has no result, and ${sequel}` };
    });
  },
};
