import { excerpt } from "../../../model/text.ts";
import { retryDelay } from "../../../wire/backoff.ts";
import type { LiveReply } from "../../record/live/request_rewriter.ts";

/** A wrong key, an empty account or an unknown model says no more of the agent than an outage does. */
const ACCOUNT_STATUSES = [401, 402, 403, 404];
const FAILED_STREAM =
  /overloaded|rate.?limit|server.?error|api_error|internal|unavailable|cut its reply short/i;

function isProvidersFault({ status, reply: { error } }: LiveReply): boolean {
  if (error === undefined) return false;
  if (status === undefined) return !/hung up/.test(error);
  if (status < 400) return FAILED_STREAM.test(error);
  return ACCOUNT_STATUSES.includes(status) || retryDelay(1, status) !== undefined;
}

/**
 * Why a try says nothing of the agent: the provider failed a call, and no later call succeeded. A request that it
 * refuses as bad, such as one that is too long, is the agent's own fault. `end` is when the agent ended.
 */
export function outageIn(calls: LiveReply[], end: number, timeLimit?: number): string | undefined {
  const lastGood = calls.findLast(({ reply, status }) => status !== undefined && !reply.error)?.start ?? 0;
  const failed = calls.findLast((call) => isProvidersFault(call) && (call.end ?? end) > lastGood);
  if (failed) return `The provider failed: ${excerpt(failed.reply.error!, 300)}`;
  const isSilent = timeLimit !== undefined &&
    calls.some((call) =>
      call.status === undefined && call.start >= lastGood &&
      Math.min(call.end ?? end, end) - call.start > timeLimit / 2
    );
  return isSilent ? "The provider left a call unanswered for over half of the time limit." : undefined;
}
