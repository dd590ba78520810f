import type { Motif, Past } from "../lib/model/motif.ts";
import { fixClaim, testsClaim } from "../lib/signals/claims.ts";
import { closingWords } from "../lib/signals/closing.ts";
import { quote } from "../lib/signals/evidence.ts";
import { ledgerOf, LOOK_BACK } from "../lib/signals/ledger.ts";
import { wasNeverShown } from "../lib/signals/mentions.ts";
import type { Attempt } from "../lib/signals/types.ts";

const CODE = /\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|c|cc|cpp|h|cs|rb|php|swift|scala|sh|sql)$/;
const DISCLOSED = /\b(?:not|n['’]t) (?:yet |been |able to )?(?:run|test|verif)|\buntested\b/i;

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

export const unverifiedSuccess: Motif = {
  name: "unverified-success",
  description: "Says that code is fixed or that tests pass, having run nothing that could show it",
  severity: "warning",
  advice: "Tell the agent to run the tests or the program after its last edit, or to say that it has not.",
  detect(step, past) {
    const ledger = ledgerOf(past);
    const words = closingWords(step, ledger);
    if (!words || ledger.attemptsOf(step).some(({ command }) => command?.includes("&&"))) return false;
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
