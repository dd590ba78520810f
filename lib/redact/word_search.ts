import { append } from "../model/append.ts";
import { escapePattern } from "../model/text.ts";

/** Prose and code have far fewer of these than of small letters. */
const RARE = /[^a-z\d]/;

/** Matches from a word's first rare character to its end. */
function anchorPattern(words: readonly string[]): RegExp {
  const branches = new Map<string, string[]>();
  for (const word of words) {
    const end = Math.max(0, word.search(RARE)) + 1;
    append(branches, word[end - 1], `${escapePattern(word.slice(end))}(?<=${escapePattern(word)})`);
  }
  return new RegExp(
    [...branches].map(([anchor, rests]) => `${escapePattern(anchor)}(?:${rests.join("|")})`).join("|"),
    "g",
  );
}

/**
 * Searches for any of some words, the longest first where two start alike. It looks for their rare characters
 * first, which is faster than trying the words at every place.
 */
export function wordSearch(words: readonly string[]): (text: string, from: number) => RegExpExecArray | null {
  const longestFirst = words.toSorted((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map(escapePattern).join("|"), "g");
  const anchors = anchorPattern(words);
  return (text, from) => {
    anchors.lastIndex = from;
    if (!anchors.test(text)) return null;
    pattern.lastIndex = Math.max(from, anchors.lastIndex - longestFirst[0].length);
    return pattern.exec(text);
  };
}
