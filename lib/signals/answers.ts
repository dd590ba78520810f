// Some programs and tools say "no" in the way that others say "I broke".

import type { Step } from "../model/trajectory.ts";
import { exitCodeOf, failureOf } from "./failure.ts";
import { gitArgs } from "./programs.ts";
import { ends, wordSet } from "./text.ts";
import type { Action, Invocation } from "./types.ts";

/** These exit with 1 to say "no match", "they differ" or "false". */
const ASKERS = wordSet("grep egrep fgrep zgrep rg ag diff cmp test [ [[ which type command pgrep pidof lsof");
const GIT_ASKERS = wordSet("grep diff check-ignore merge-base");
/** To these, a missing file is what was asked about or what was wanted. */
const CONTENT_WITH_ABSENCE = wordSet("ls stat rm rmdir unlink");
/** A program's own complaint, as in `grep: a.txt: Is a directory`. */
const COMPLAINT = /^(?:<output>)?([\w./-]{1,40}): .{1,300}$/gm;
const NOTHING_FOUND =
  /^(?:[\w.]{0,40}Error: ?)?no (?:[\w-]{1,20} ){1,3}(?:were |was )?(?:found|match(?:ed|ing)?)\b/i;

function asks(invocation: Invocation): boolean {
  return ASKERS.has(invocation.program) || GIT_ASKERS.has(gitArgs(invocation)[0]);
}

function isAnswer(result: Step, { kind, programs }: Action, failure: string): boolean {
  const last = programs.at(-1);
  if (!last) return kind === "read" && NOTHING_FOUND.test(failure);
  const names = new Set([...programs.map(({ program }) => program), "bash", "sh", "fatal"]);
  const complaints = [...ends(result.text, 300, 700).matchAll(COMPLAINT)]
    .filter(([, speaker]) => names.has(speaker.split("/").at(-1)!));
  if (complaints.length > 0) {
    return CONTENT_WITH_ABSENCE.has(last.program) &&
      complaints.every(([line, speaker]) => CONTENT_WITH_ABSENCE.has(speaker) && /No such file/.test(line));
  }
  // After a program that does work, the status may be that program's.
  return asks(last) && exitCodeOf(result) === 1 && (kind === "read" || failure === result.error);
}

/** Why a call failed. A search with no match, files that differ and a file that is gone are answers, not failures. */
export function failureOfCall(result: Step, action: Action | undefined): string | undefined {
  const failure = failureOf(result);
  return failure !== undefined && action && isAnswer(result, action, failure) ? undefined : failure;
}
