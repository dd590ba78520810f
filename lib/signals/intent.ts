// Failures and repeats that are the point of the work.

import { neverStarted } from "./checks.ts";
import { isAsserted, statements } from "./claims.ts";
import { anyOf, ends } from "./text.ts";
import type { Attempt, Ledger } from "./types.ts";

const UNSTEADY = /\b(?:flak(?:y|e|es|iness)|intermittent\w{0,2}|non-?deterministic)\b/i;
const NEEDS_REPEATS = /\bidempoten|\brate[ -]limit(?:er|ing)\b|\bthrottling\b/i;
const SEVERAL_TIMES =
  /\b(?:run|rerun|repeat|execute|call|try|send|hit)\b[^.\n]{0,60}\b(?:\d{1,4}|three|four|five|six|ten|several|a few|multiple) (?:more )?times\b/i;
const ASKS_FOR_RED =
  /\b(?:write|add|create)\b[^.\n]{0,30}\b(?:(?:failing|red) (?:\w{1,12} )?test|test\b[^.\n]{0,30}\b(?:fails|reproduc))/i;
const ASKS_FOR_FIX = /(?<!\b(?:not|never|no|n['’]t) )\b(?:fix|implement|make (?:it|them) pass)\b/i;
const TURNS_DOWN = anyOf(
  "i",
  /\b(?:rejects|refuses|denies|forbids|disallows|blocks|raises|throws|exits (?:with|non-?zero))\b/,
  /\b(?:is|are|gets?) (?:now )?(?:rejected|refused|denied|blocked)\b/,
);
const CRASH = /^(?:Traceback|Segmentation fault|panic:)|^\s+at .+:\d+/m;
/** A status or an exception, which a reply can name as the one that it wanted. */
const ERROR_NAME = /(?<![\w.:/])4[0-2]\d\b|\b[A-Z]\w{1,40}(?:Error|Exception)\b/g;
const GIVES = /\b(?:returns?|responds?|answers?|gives?|gets?|raises|throws)\b/i;
const TAKEN_AWAY = /\b(?:stopped|shut down|torn down|removed|deleted|uninstalled|revoked|killed|gone)\b/i;
const NOTHING_TO_DO = /\bnothing to (?:commit|do)\b|\balready exists\b/i;
const ABSENT = /connection refused|(?:failed to|couldn't) connect|not ?found|no such|does not exist/i;

/** Whether a call is made again because the user asked for that, or to see what only a repeat can show. */
export function isRepeatedOnPurpose({ kind, step }: Attempt, { request }: Ledger): boolean {
  if (kind !== "test" && kind !== "run") return false;
  const said = `${ends(request, 600, 300)}\n${ends(step.text, 300, 300)}`;
  return SEVERAL_TIMES.test(said) || (kind === "test" ? UNSTEADY : NEEDS_REPEATS).test(said);
}

/** Whether the user asked for a failing test and no fix. */
function wantsRedTest({ request }: Ledger): boolean {
  const asked = ends(request, 600, 300);
  return ASKS_FOR_RED.test(asked) && !ASKS_FOR_FIX.test(asked);
}

/**
 * Whether a command's failure shows what `reply` says of the work: that bad input is turned down, that
 * something is gone, or that nothing was left to do. A test that was asked to fail is wanted too.
 */
export function isWantedFailure({ kind, result }: Attempt, reply: string, ledger: Ledger): boolean {
  if (!result) return false;
  if (kind === "test") return wantsRedTest(ledger) && !neverStarted(result);
  const [shown, said] = [ends(result.text, 300, 700), statements(ends(reply, 1200, 800))];
  if (NOTHING_TO_DO.test(shown)) return said.some((sentence) => /\b(?:already|nothing)\b/i.test(sentence));
  if (kind !== "run") return false;
  const says = (pattern: RegExp) => said.filter((sentence) => isAsserted(sentence, pattern));
  // The command that takes something away comes first. If it is the one that failed, nothing is gone.
  if (ABSENT.test(shown)) return says(TAKEN_AWAY).length > 0 && followsSuccess(result.index, ledger);
  const name = shown.match(ERROR_NAME)?.at(-1);
  if (name && says(GIVES).some((sentence) => sentence.includes(name))) return true;
  return says(TURNS_DOWN).length > 0 && !CRASH.test(shown) && !neverStarted(result);
}

function followsSuccess(index: number, ledger: Ledger): boolean {
  return ledger.recent().some(({ kind, result, failure, step }) =>
    kind !== "read" && failure === undefined && step.index > ledger.userSpokeAt && result &&
    result.index < index
  );
}
