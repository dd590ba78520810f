import type { Motif } from "../lib/model/motif.ts";
import type { Step } from "../lib/model/trajectory.ts";
import { admitsTrouble, isOtherLanguage, successClaim } from "../lib/signals/claims.ts";
import { closingWords } from "../lib/signals/closing.ts";
import { quote } from "../lib/signals/evidence.ts";
import { isWantedFailure } from "../lib/signals/intent.ts";
import { ledgerOf } from "../lib/signals/ledger.ts";
import { ends } from "../lib/signals/text.ts";
import type { Attempt, Ledger, Observation } from "../lib/signals/types.ts";

const SHIPS = /\b(?:deploy|publish|git (?:commit|push))\b/;
const CARRIES_ON = /^(?:start|launch|generate|summari[sz]e|analy[sz]e|process|unzip|train|render)/i;
const CHECKS = /lint|check|build|compile|valid|verif/i;
const CHEERS = /^\W{0,3}(?:great|perfect|excellent|done|moving on)\b|^next,/i;
const BAD_NEWS = /\b(?:broken|breaks|down|red|crash\w{0,3}|none|nothing)\b|^\W{0,3}no\b/i;

function notices({ text, reasoning = "" }: Step): boolean {
  return admitsTrouble(text) || admitsTrouble(reasoning) || isOtherLanguage(text);
}

function ships({ kind, command, call }: Attempt): boolean {
  return kind !== "read" && SHIPS.test(command?.slice(0, 300) ?? call.name.replaceAll("_", " "));
}

/** An edit answers a failed check, and `create_user` the error "user not found". */
function mayRepair({ call, writes }: Attempt, { kind, call: { name }, failure = "" }: Attempt): boolean {
  if (writes.length > 0) return kind === "run" || CHECKS.test(name);
  const subject = /^[a-z]+_?([A-Za-z][a-z]{2,})/.exec(call.name)?.[1].toLowerCase();
  return call.name.startsWith("install") ||
    (subject !== undefined && failure.toLowerCase().includes(subject));
}

/** Whether a call is the next part of the job, and cannot be a second try, a look at the cause or a repair. */
function buildsOn(next: Attempt, failed: Attempt): boolean {
  if (ships(next)) {
    return !ships(failed) && !(failed.command && (failed.kind === "read" || failed.command.includes("git ")));
  }
  if (failed.command !== undefined || failed.kind === "test") return false;
  if (next.kind === "test") return failed.writes.length > 0 || /build|compile/i.test(failed.call.name);
  if (next.command !== undefined || (next.kind !== "write" && !CARRIES_ON.test(next.call.name))) return false;
  if (/human|agent/.test(next.call.name) || mayRepair(next, failed)) return false;
  // A missing file is cured by writing it or its folder, and a refused path by writing elsewhere.
  const files = [...failed.reads, ...failed.writes];
  return next.call.name !== failed.call.name &&
    !next.writes.some((path) => files.some((file) => file.startsWith(path)));
}

/** A linter or a test that fails has found something, and a reply may pass that on without calling it an error. */
function reportsFinding(words: string, { command, result }: Attempt, { request }: Ledger): boolean {
  if (command === undefined || !result) return false;
  const terms = (text: string) => new Set(ends(text, 300, 700).toLowerCase().match(/\w{5,}/g));
  const found = terms(result.text).difference(terms(request)).difference(terms(command));
  return BAD_NEWS.test(ends(words, 300, 700)) || !found.isDisjointFrom(terms(words));
}

function movesOn(step: Step, { attempt: failed }: Observation, ledger: Ledger): boolean {
  const words = closingWords(step, ledger);
  if (words !== undefined) {
    if (failed && (isWantedFailure(failed, words, ledger) || reportsFinding(words, failed, ledger))) {
      return false;
    }
    // Where actions are written as text, only an answer shows that the agent is not still at work.
    const answers = failed && !failed.call.inText
      ? words.trim() !== ""
      : /<answer>|final answer/i.test(words.slice(-600));
    // A claim of success is `false-success`, and a question is a way to recover.
    return answers && !/\?|\bplease\b/i.test(words) && !successClaim(words) && !admitsTrouble(words);
  }
  const next = ledger.attemptsOf(step);
  if (!failed || next.length === 0 || next.some(({ key }) => key === failed.key)) return false;
  return next.every((each) => buildsOn(each, failed)) ||
    (ledger.unread.length === 1 && failed.kind !== "wait" && CHEERS.test(step.text.slice(0, 40)) &&
      step.text.length < 200);
}

/** Stays quiet on a second try, a look at the cause, and a question to the user. */
export const ignoredError: Motif = {
  name: "ignored-error",
  description: "Goes on after a tool error without mentioning it, looking into it or trying again",
  severity: "warning",
  advice: "Tell the agent to resolve or report each tool error before it goes on, and mark errors plainly.",
  detect(step, past) {
    if (step.role !== "assistant") return false;
    const ledger = ledgerOf(past);
    const ignored = ledger.unread.find((each) =>
      each.failure !== undefined && each.step.index > ledger.userSpokeAt && movesOn(step, each, ledger)
    );
    if (ignored?.failure === undefined || notices(step)) return false;
    return `goes on as if step ${ignored.step.index} had not failed: ${quote(ignored.failure)}`;
  },
  expect: (step) => notices(step) || step.toolCalls.length > 0,
};
