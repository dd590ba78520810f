// Tests of what a move does. Where a test finds evidence, such as a file's name, it returns that.

import { fileName } from "../../../signals/edits.ts";
import { type Action, isTestPath } from "../../../signals/mod.ts";
import { acts, type Move } from "./moves.ts";
import type { Reading, TracedMove } from "./reading.ts";
import { admission, objection } from "./wording.ts";

/** Debugging scripts, logs and backups, which are no part of the task's result. */
const SCRATCH = /^(?:debug|check|verify|repro|analy[sz]e|examine|inspect|explore)|\.(?:bak|backup|orig|log)$/;

/** A command of this many characters is a program that the agent wrote. */
const PROGRAM_CHARACTERS = 500;

/** How many moves apart a cause and its first effect are looked for. */
const MOST_MOVES_APART = 8;

/** Two actions that share this much of their terms are the same one, reworded. */
const ALIKE = 0.6;

/** Its length in characters. Code in a reply's text is already part of what it said. */
export function sizeOf({ said, did, page = "", step }: Move): number {
  return said.length + page.length + (step.toolCalls.length ? did.length : 0);
}

/** The first file that it writes as part of the work itself. */
export function workFile({ actions }: Move): string | undefined {
  return actions.flatMap(({ writes }) => writes).find((path) =>
    !isTestPath(path) && !SCRATCH.test(fileName(path))
  );
}

/** The first tool other than a shell or an editor with which it changes something. */
export function changingTool({ actions, step }: Move): string | undefined {
  const at = actions.findIndex(({ changes, command, writes }) =>
    changes && command === undefined && !writes.length
  );
  return step.toolCalls[at]?.name;
}

/** Whether it changes a file or other state that the outcome depends on. */
export function commits(move: Move): boolean {
  return (workFile(move) ?? changingTool(move)) !== undefined;
}

/** Whether it writes a program of its own, in a file, a command or its text. */
export function writesProgram(move: Move): boolean {
  const { actions, did, step } = move;
  if (!actions.length) return did !== "" && step.text.includes("```");
  if (did.length < PROGRAM_CHARACTERS) return false;
  return actions.some(({ writes }) => writes.length > 0) ? commits(move) : actions.some(isCode);
}

/** A long message for a commit or a pull request is no program. */
function isCode({ kind, command, programs }: Action): boolean {
  return command === undefined
    ? kind === "run"
    : !programs.some(({ program }) => /^(?:git|gh)$/.test(program));
}

/** Whether later work relies on it: a change, a program, a figure or the answer. */
export function isReliedOn(move: TracedMove, reading: Reading): boolean {
  return commits(move) || writesProgram(move) || asserts(move) !== undefined || isAnswer(move, reading);
}

/** The next few moves of its thread. */
export function following({ next }: Move): Move[] {
  const moves: Move[] = [];
  for (; next && moves.length < MOST_MOVES_APART; next = next.next) moves.push(next);
  return moves;
}

export function hadSetback(move: Move | undefined): boolean {
  return move !== undefined && (move.failure !== undefined || move.foundNothing);
}

/** Whether it only hands the task on, as the opening message of a group chat does. */
export function restatesTask(move: TracedMove): boolean {
  return move.position === 0 && move.flow.taskShare > 0.9 && !acts(move);
}

export function isAnswer(move: Move, { ending }: Reading): boolean {
  return move === ending && !acts(move);
}

/** A figure that it states with no call behind it, and that nothing before it holds. */
export function asserts(move: TracedMove): string | undefined {
  return acts(move) || restatesTask(move) ? undefined : move.flow.firstUse?.value ?? move.flow.freshValues[0];
}

export function repeats(move: TracedMove): boolean {
  return acts(move) && move.flow.likeEarlier.similarity > ALIKE;
}

/** What a person says against it. An objection is aimed at the last change before it, else at the last reply. */
export function isObjectedTo(move: Move): { step: number; words: string } | undefined {
  let last = move;
  for (const later of commits(move) ? following(move) : []) {
    if (last.reply || commits(later)) break;
    last = later;
  }
  const words = last.reply && objection(last.reply.text);
  if (!words || (!commits(move) && followsChange(move))) return undefined;
  return { step: last.reply!.index, words };
}

function followsChange({ previous }: Move): boolean {
  for (let gap = 0; previous && !previous.reply && gap < MOST_MOVES_APART; gap++) {
    if (commits(previous)) return true;
    previous = previous.previous;
  }
  return false;
}

export function isRetracted({ next }: Move): string | undefined {
  return next && admission(next.said);
}
