import { excerpt } from "../../../model/text.ts";
import type { Chapter, RatedChapter, WarningSigns } from "../chapter.ts";
import type { Move } from "./moves.ts";
import type { Reading, TracedMove } from "./reading.ts";
import { asserts, isObjectedTo, isRetracted, repeats } from "./traits.ts";

/** The share of a warning sign that carries over to the next chapter. */
const FADING = 0.5;
/** After this many moves a failure counts as worked around. */
const MOVES_UNTIL_RESOLVED = 8;
const CARD_FACTS = 3;
/** The health that each sign takes when it is at its worst. Errors are common in runs that succeed. */
const HARM: WarningSigns = { unfixedError: 0.4, misreadTask: 0.7, drift: 0.6, unverified: 0.4 };
const MOTIF_HARM = { error: 0.6, warning: 0.15, note: 0 };

/** What a move attempts, roughly, so that a later success can close a failure. */
function attemptOf({ step, actions }: Move): string {
  const tool = step.toolCalls[0]?.name ?? step.name;
  return `${step.thread} ${tool} ${actions[0]?.programs.at(-1)?.program}`;
}

/** 0 for none, a half for one, and towards 1 for more. */
function saturating(amount: number): number {
  return 1 - 0.5 ** amount;
}

function signsOf(moves: TracedMove[], openFailures: number, before?: WarningSigns): WarningSigns {
  const amount = (test: (move: TracedMove) => unknown) => moves.filter(test).length;
  const share = (test: (move: TracedMove) => unknown) => amount(test) / (moves.length + 1);
  const carried = (sign: keyof WarningSigns, now: number) =>
    Math.max(now, (before?.[sign] ?? 0) * (moves.length ? FADING : 1));
  return {
    unfixedError: saturating(openFailures),
    misreadTask: carried("misreadTask", saturating(amount(isObjectedTo) + amount(isRetracted))),
    drift: carried("drift", share((move) => repeats(move) && move.flow.learned < 0.1)),
    unverified: carried("unverified", share((move) => move.assumes || asserts(move))),
  };
}

function healthOf(signs: WarningSigns, moves: Move[]): number {
  const harms = [
    ...Object.entries(HARM).map(([sign, harm]) => harm * signs[sign as keyof WarningSigns]),
    ...new Map(moves.flatMap(({ hits }) => hits.map(({ motif, severity }) => [motif, MOTIF_HARM[severity]])))
      .values(),
  ];
  return harms.reduce((health, harm) => health * (1 - harm), 1);
}

/** The forward filter with no model: each chapter's rating, from its own moves and the card of the one before. */
export function rateOffline({ moves }: Reading, chapters: readonly Chapter[]): RatedChapter[] {
  const open = new Map<string, Move>();
  let next = 0;
  let signs: WarningSigns | undefined;
  return chapters.map(({ first, last, tokens }) => {
    const start = next;
    for (; next < moves.length && moves[next].step.index <= last; next++) {
      open.delete(attemptOf(moves[next]));
      if (moves[next].failure !== undefined) open.set(attemptOf(moves[next]), moves[next]);
    }
    for (const [attempt, { position }] of open) {
      if (next - position > MOVES_UNTIL_RESOLVED) open.delete(attempt);
    }
    const own = moves.slice(start, next);
    signs = signsOf(own, open.size, signs);
    const card = [...open.values()].slice(-CARD_FACTS)
      .map(({ step, failure = "" }) => `Step ${step.index} failed: ${excerpt(failure, 120)}`);
    return { first, last, tokens, health: healthOf(signs, own), signs, card, judge: "offline" };
  });
}
