// Where in a file a hunk belongs, going by the text on both sides of it.

import { CUT } from "../../fix/changes.ts";
import type { Hunk } from "./hunks.ts";
import { type FlatText, GAP, squeezed } from "./source/flat_text.ts";

/** In characters that are not white space. */
const [ANCHOR, LEAST_MATCHED, SURELY_THE_TEXT] = [12, 16, 80];

export interface Place {
  flat: FlatText;
  /** The old text, in the flat text. */
  start: number;
  end: number;
  /** How many characters agree, the old text's included. */
  matched: number;
  /** False if the source goes on where the request's text ends, or differs from it far from the edit. */
  isExact: boolean;
}

type Side = { matched: number; fit: "exact" | "loose" | "none" };

/** The source from `at` on in one direction, up to an anchor's length, a placeholder or the end of its text. */
function pieceAt({ text, holes }: FlatText, at: number, step: number): string {
  let end = at;
  while (Math.abs(end - at) < ANCHOR && text[end] !== GAP && !holes.has(end)) end += step;
  return step > 0 ? text.slice(at, end) : text.slice(end + 1, at + 1);
}

/** Compares the source with the request's text, outwards from the edit. A placeholder stands for any text. */
function compareSide(flat: FlatText, at: number, context: string, step: number): Side {
  const { text, origins, holes } = flat;
  const last = step > 0 ? context.length - 1 : 0;
  let [here, matched] = [step > 0 ? 0 : context.length - 1, 0];
  while (text[at] !== GAP && !(here === last && context[here] === CUT)) {
    if (text[at] === context[here]) {
      [at, here, matched] = [at + step, here + step, matched + 1];
      continue;
    }
    const hole = holes.get(at);
    if (!hole) {
      // Where one string ends, the program may join anything to it.
      if (origins[at].literal !== origins[at - step].literal) break;
      return { matched, fit: context[here] === undefined || matched >= SURELY_THE_TEXT ? "loose" : "none" };
    }
    at = step > 0 ? hole[1] : hole[0] - 1;
    const piece = pieceAt(flat, at, step);
    const found = step > 0 ? context.indexOf(piece, here) : context.slice(0, here + 1).lastIndexOf(piece);
    if (found < 0) break;
    if (piece) here = step > 0 ? found : found + piece.length - 1;
  }
  return { matched, fit: "exact" };
}

/** Where the old text starts. A pure addition goes after the text before it, or failing that, before the rest. */
function startsOf(flat: FlatText, leading: string, old: string, trailing: string): number[][] {
  if (old) return [[...flat.indexesOf(old)]];
  const tail = leading.slice(-ANCHOR);
  const following = [...flat.indexesOf(trailing.slice(0, ANCHOR) || GAP)];
  return [tail ? [...flat.indexesOf(tail)].map((at) => at + tail.length) : [], following];
}

export function placesOf(hunk: Hunk, flat: FlatText): Place[] {
  const [leading, old, trailing] = [hunk.leading, hunk.old, hunk.trailing].map(squeezed);
  const needed = Math.min(LEAST_MATCHED, leading.length + old.length + trailing.length);
  const placeAt = (start: number): Place | [] => {
    const end = start + old.length;
    if (!flat.origins[old ? start : start - 1]?.literal) return [];
    const sides = [compareSide(flat, start - 1, leading, -1), compareSide(flat, end, trailing, 1)];
    const matched = old.length + sides[0].matched + sides[1].matched;
    if (matched < needed || sides.some(({ fit }) => fit === "none")) return [];
    const isExact = sides.every(({ fit }) => fit === "exact");
    // A short text inside a longer one is there by chance.
    return isExact || matched >= LEAST_MATCHED / 2 ? { flat, start, end, matched, isExact } : [];
  };
  return startsOf(flat, leading, old, trailing).map((starts) => starts.flatMap(placeAt)).find(({ length }) =>
    length
  ) ??
    [];
}

/** A quick test of whether a file can hold a hunk's text at all: it has some of the words nearest to the edit. */
export function mayHold(source: string, { leading, old, trailing }: Hunk): boolean {
  const wordsIn = (text: string) => text.match(/[A-Za-z]{4,}/g) ?? [];
  const words = [
    ...wordsIn(leading).slice(-12),
    ...wordsIn(old).slice(0, 12),
    ...wordsIn(trailing).slice(0, 4),
  ];
  return words.length < 4 || words.filter((word) => source.includes(word)).length >= 2;
}

export function lineOf({ flat, start, end }: Place): number {
  return flat.file.text.slice(0, flat.origins[end > start ? start : start - 1].from).split("\n").length;
}
