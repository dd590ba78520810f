// Carries an edit over from one text to others like it, such as the same prompt with another date in it.

import { diffWordsWithSpace } from "diff";

/** A change is found by this much of the text beside it. A shorter text could be anywhere by chance. */
const [CONTEXT, SHORTEST_MATCH] = [24, 12];
/** More changed words than this are a rewrite, which fits only the text that it was made from. */
const MOST_CHANGES = 2000;
const LINE_NUMBER = /^ *\d+(?:\t|→|[:|] )/gm;

interface Change {
  /** Where `old` starts in the original. */
  at: number;
  old: string;
  fresh: string;
}

function changesBetween(original: string, edited: string): Change[] {
  const changes: Change[] = [];
  let at = 0;
  const pieces = diffWordsWithSpace(original, edited, { maxEditLength: MOST_CHANGES }) ?? [];
  for (const { added, removed, value } of pieces) {
    if (added || removed) {
      const last = changes.at(-1);
      if (!last || last.at + last.old.length < at) changes.push({ at, old: "", fresh: "" });
      changes[changes.length - 1][added ? "fresh" : "old"] += value;
    }
    if (!added) at += value.length;
  }
  return changes;
}

function onlyPlace(text: string, part: string): number | undefined {
  const place = text.indexOf(part);
  return place >= 0 && place === text.lastIndexOf(part) ? place : undefined;
}

/** Where a change belongs in `text`, going by what lies on both sides of it, or else on one. */
function placeOf({ at, old }: Change, original: string, text: string): number | undefined {
  const [start, end] = [Math.max(0, at - CONTEXT), at + old.length + CONTEXT];
  for (const [from, to] of [[start, end], [start, at + old.length], [at, end]]) {
    const sought = original.slice(from, to);
    const isDistinct = sought.length >= SHORTEST_MATCH && onlyPlace(original, sought) !== undefined;
    const place = isDistinct ? onlyPlace(text, sought) : undefined;
    if (place !== undefined) return place + at - from;
  }
}

/** The edit from `original` to `edited`, as a function. A text gets all of its changes, or none. */
export function patchBetween(original: string, edited: string): (text: string) => string {
  if (original === edited) return (text) => text;
  const changes = changesBetween(original, edited);
  const patched = (text: string): string | undefined => {
    if (text.trim() === original.trim()) return text.replace(original.trim(), () => edited.trim());
    if (original.length >= SHORTEST_MATCH && text.includes(original)) {
      return text.replaceAll(original, () => edited);
    }
    let [result, done] = ["", 0];
    for (const change of changes) {
      const place = placeOf(change, original, text);
      if (place === undefined || place < done) return undefined;
      result += text.slice(done, place) + change.fresh;
      done = place + change.old.length;
    }
    return changes.length ? result + text.slice(done) : undefined;
  };
  // A file that the agent read may have come with line numbers, or with the line ends of Windows.
  return (text) => patched(text) ?? patched(text.replace(LINE_NUMBER, "").replaceAll("\r\n", "\n")) ?? text;
}
