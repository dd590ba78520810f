import type { ToolCall } from "../model/trajectory.ts";
import { anyOf, ends, wordSet } from "./text.ts";
import type { Action, Attempt } from "./types.ts";

/** Says that something is under way, wherever it stands: also in an error, or in a long record. */
const NOT_READY = anyOf(
  "i",
  /\bnot (?:yet\b|ready|done|finished|complete)|\bstill (?:\w{1,12}ing|in progress)\b/,
  /\b(?:done|ready|completed?|finished)["']?: ?false|\bstat(?:us|e)["']?: ?["']?(?:running|queued|in[ _-]?progress)/,
);
/** Words that mean the same, but only in a short result. */
const UNFINISHED =
  /\b(?<!while )(?:pending|running|queued|scheduled|underway|in[ _-]?progress|processing|waiting|starting|activating|building|deploying|provisioning|(?:container)?creating|initiali[sz]ing|no new|again later)\b|\b\d{1,2}% (?:complete|done)/i;
const FINISHED = /\b(?:complete|done|finished|succe|fail|error|shipped|delivered|cancel|unknown|not found)/i;
const RECEIPT = /^\W*(?:ok|done|success|scrolled)\b/i;
const WAITERS = wordSet("sleep pg_isready nc");
const MONITORS = wordSet("curl kubectl gh docker aws gcloud az ps squeue systemctl tail");
/** These tools show content, so a word such as "pending" in it is no status. */
const FINDERS = /search|grep|glob|_dir|git_/i;
const TRANSIENT = anyOf(
  "i",
  /time[d ]{0,2}out|rate.?limit|too many requests|\b(?:429|50[0234]|529)\b|temporar|overloaded|\bbusy\b/,
  /(?:try again|retry)(?! with)|(?:service|server|currently|is) unavailable|(?:database|file|resource) is locked/,
  /connection (?:reset|refused|error)|(?:failed to|could ?n[o']t) connect|ECONN|EAGAIN|network (?:error|fail|is )/,
);

/** Whether a call waits or moves on, so that the same result again does not mean that it was in vain. */
export function mayProgress(
  { kind, programs }: Action,
  { name }: ToolCall,
  result = "",
  failed = false,
): boolean {
  if (kind === "wait" || programs.some(({ program }) => WAITERS.has(program))) return true;
  if (FINDERS.test(name)) return false;
  const text = ends(result, 500, 200);
  const isMonitor = programs.some(({ program }) => MONITORS.has(program));
  if ((programs.length === 0 || isMonitor || text.length < 300) && NOT_READY.test(text)) return true;
  if (failed) return false;
  if (/scroll|next/i.test(name) && text.length < 40 && RECEIPT.test(text)) return true;
  // A long record that mentions "pending", such as an order, is not a progress report.
  return (text.length < 300 || isMonitor) && UNFINISHED.test(text);
}

/**
 * Whether a call waits for something that is under way, so that making it again is right.
 *
 * @example
 * ```ts
 * import type { Motif } from "@hindcast/toolkit";
 * import { isPolling, ledgerOf } from "@hindcast/toolkit/signals";
 *
 * const pollsOften: Motif["detect"] = (_step, past) => ledgerOf(past).recent().filter(isPolling).length > 20;
 * ```
 */
export function isPolling(attempt: Attempt): boolean {
  const { call, result, failure } = attempt;
  if (mayProgress(attempt, call, result?.text, failure !== undefined)) return true;
  return failure === undefined && /status|progress|health|job/i.test(call.name) && !FINDERS.test(call.name) &&
    !FINISHED.test(ends(result?.text ?? "", 500, 200));
}

/**
 * Whether a failure may go away by itself, as a timeout or a rate limit does.
 *
 * @example
 * ```ts
 * import { isTransient } from "@hindcast/toolkit/signals";
 *
 * console.log(isTransient("429 Too Many Requests"), isTransient("Card declined")); // true false
 * ```
 */
export function isTransient(failure: string): boolean {
  return TRANSIENT.test(failure.slice(0, 300));
}
