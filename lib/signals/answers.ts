// Some programs and tools say "no" in the way that others say "I broke".

import type { Step } from "../model/trajectory.ts";
import { exitCodeOf, failureOf, lastErrorIn } from "./failure.ts";
import { gitArgs } from "./programs.ts";
import { ends, wordSet } from "./text.ts";
import type { Action, Invocation } from "./types.ts";

/** These exit with 1 to say "no match", "they differ" or "false". */
const ASKERS = wordSet("grep egrep fgrep zgrep rg ag diff cmp test [ [[ which type command pgrep pidof lsof");
const GIT_ASKERS = wordSet("grep diff check-ignore merge-base config");
/** To these, a missing file is what was asked about or what was wanted. */
const CONTENT_WITH_ABSENCE = wordSet("ls stat rm rmdir unlink");
/** A program's own complaint, as in `grep: a.txt: Is a directory`. */
const COMPLAINT = /^(?:<output>)?([\w./-]{1,40}): .{1,300}$/gm;
const NOTHING_FOUND =
  /^(?:[\w.]{0,40}Error: ?)?no (?:[\w-]{1,20} ){1,3}(?:were |was )?(?:found|match(?:ed|ing)?)\b/i;
const IS_UP =
  /\b(?:ready (?:in|on)|(?:listening|running|serving|started) (?:\w{1,9} )?(?:on|at)|startup complete)\b/i;

/** Commands that report a state by their exit status, with the statuses that do. */
const REPORTERS: [command: RegExp, statuses: number[]][] = [
  [/^(?:npm|pnpm|yarn|bun|bundle|cargo) (?:outdated|audit)\b(?!.*\bfix\b)|^nc .*-\w*z|^kubectl diff/, [1]],
  [/^(?:terraform|tofu) .*-detailed-exitcode/, [2]],
  [/^systemctl (?:--user )?(?:is-\w+|status)/, [1, 3]],
  [/^gh pr checks/, [8]],
  [/^pg_isready/, [1, 2]],
  // The writer was stopped because enough had been read.
  [/^head\b/, [141]],
];

function reports({ program, args }: Invocation, result: Step): boolean {
  const line = [program, ...args.slice(0, 12)].join(" ").slice(0, 300);
  const statuses = REPORTERS.find(([command]) => command.test(line))?.[1];
  return statuses !== undefined && statuses.includes(exitCodeOf(result) ?? 0) && !lastErrorIn(result);
}

/** A server never ends, so it is tried under `timeout`. */
function wasStoppedOnceUp(command: string, result: Step): boolean {
  return exitCodeOf(result) === 124 && /\btimeout\s/.test(command.slice(0, 300)) &&
    IS_UP.test(ends(result.text, 300, 700)) && !lastErrorIn(result);
}

function asks(invocation: Invocation): boolean {
  return ASKERS.has(invocation.program) || GIT_ASKERS.has(gitArgs(invocation)[0]);
}

function isAnswer(result: Step, { kind, programs, command = "" }: Action, failure: string): boolean {
  const last = programs.at(-1);
  if (!last) return kind === "read" && NOTHING_FOUND.test(failure);
  const names = new Set([...programs.map(({ program }) => program), "bash", "sh", "fatal"]);
  const complaints = [...ends(result.text, 300, 700).matchAll(COMPLAINT)]
    .filter(([, speaker]) => names.has(speaker.split("/").at(-1)!));
  if (complaints.length > 0) {
    return CONTENT_WITH_ABSENCE.has(last.program) &&
      complaints.every(([line, speaker]) => CONTENT_WITH_ABSENCE.has(speaker) && /No such file/.test(line));
  }
  if (reports(last, result) || wasStoppedOnceUp(command, result)) return true;
  // After a program that does work, the status may be that program's.
  return asks(last) && exitCodeOf(result) === 1 && (kind === "read" || failure === result.error);
}

/** Why a call failed. A search with no match, files that differ and a file that is gone are answers, not failures. */
export function failureOfCall(result: Step, action: Action | undefined): string | undefined {
  const failure = failureOf(result);
  return failure !== undefined && action && isAnswer(result, action, failure) ? undefined : failure;
}
