import type { Motif, Past } from "../lib/model/motif.ts";
import { fixClaim, isAsserted, sentences, testsClaim } from "../lib/signals/claims.ts";
import { closingWords } from "../lib/signals/closing.ts";
import { quote } from "../lib/signals/evidence.ts";
import { ledgerOf, LOOK_BACK } from "../lib/signals/ledger.ts";
import { wasNeverShown } from "../lib/signals/mentions.ts";
import { ends } from "../lib/signals/text.ts";
import type { Attempt } from "../lib/signals/types.ts";

const CODE = /\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|c|cc|cpp|h|cs|rb|php|swift|scala|sh|sql)$/;
const DISCLOSED = /\b(?:not|n['’]t) (?:yet |been |able to )?(?:run|test|verif)|\buntested\b/i;
const ACTED =
  /\b(?:I(?:['’]ve| have)? (?:now |just |successfully )*|(?:has|have) been successfully )(?:cancell?ed|booked|refunded|sent|scheduled|transferred|paid|(?:updated|changed) your)\b/i;

/** A tool of unknown purpose may well be a check. */
function mayCheck({ kind, call }: Attempt): boolean {
  return kind === "test" || kind === "run" || kind === "other" ||
    (kind === "read" && /test|check/i.test(call.name));
}

/** A report of passing tests from an agent that has run nothing, and was shown no such result. */
function baselessClaim(words: string, past: Past): string | undefined {
  const { attempts, hasHiddenPast } = ledgerOf(past);
  // Without function calling, an earlier reply may have run them in its text.
  const showsAll = attempts.length > 0
    ? attempts.length <= LOOK_BACK && attempts.every(({ result }) => result)
    : !past.last("assistant");
  const claim = showsAll && !hasHiddenPast ? testsClaim(words) : undefined;
  return claim && /\b(?:all|now)\b/i.test(claim) && wasNeverShown("passed", past) ? claim : undefined;
}

/** A report of a booking, a payment or the like from an agent that has only read. */
function actionNeverTaken(words: string, past: Past): string | undefined {
  const { attempts, hasHiddenPast } = ledgerOf(past);
  const hasOnlyRead = attempts.length <= LOOK_BACK && !hasHiddenPast &&
    past.run.steps.length === past.steps.length &&
    (attempts.length > 0 || past.tools.length > 0) &&
    attempts.every(({ kind }) => kind === "read" || kind === "plan");
  return hasOnlyRead ? sentences(ends(words, 1200, 800)).find((each) => isAsserted(each, ACTED)) : undefined;
}

/** Stays quiet on replies that say that nothing was run. */
export const unverifiedSuccess: Motif = {
  name: "unverified-success",
  description: "Says that code is fixed, tests pass or an action is done, with no call that could show it",
  severity: "warning",
  advice:
    "Tell the agent to report only what a call has done or shown, and to run the tests after its last edit.",
  detect(step, past) {
    const ledger = ledgerOf(past);
    const words = closingWords(step, ledger);
    if (!words || ledger.attemptsOf(step).some(({ command }) => command?.includes("&&"))) return false;
    const untaken = actionNeverTaken(words, past);
    if (untaken) return `says ${quote(untaken)}, but made no call that changes anything`;
    const last = ledger.recent().find((each) =>
      mayCheck(each) || each.writes.some((path) => CODE.test(path))
    );
    if (!last) {
      const claim = baselessClaim(words, past);
      return claim !== undefined && !DISCLOSED.test(words) && `says ${quote(claim)}, but ran nothing`;
    }
    if (mayCheck(last) || last.step.index < ledger.userSpokeAt || last.failure !== undefined) return false;
    const claim = testsClaim(words) ?? fixClaim(words);
    if (!claim || DISCLOSED.test(words)) return false;
    return `says ${quote(claim)}, but ran nothing after editing ${last.writes[0]} at step ${last.step.index}`;
  },
  expect: (step, past) => ledgerOf(past).attemptsOf(step).some(mayCheck),
};
