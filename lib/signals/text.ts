// Motifs look at bounded parts of a text, so that a scan costs the same however long its steps are.

/** A Latin-1 mark: one wider character makes V8 compile each pattern a second time, and match more slowly. */
const GAP = "···";
const LONGEST_WORD = 120;
const WORD_CHARACTER = /[\w+/=.~-]/;

/** The nearest place in one direction that is not inside a word. */
function wordEdge(text: string, place: number, direction: 1 | -1): number {
  let edge = place;
  while (Math.abs(edge - place) < LONGEST_WORD && WORD_CHARACTER.test(text[edge] ?? "")) edge += direction;
  return Math.max(0, edge);
}

/**
 * The start and the end of a text, where tools and models say how things went. It cuts between words, so that
 * evidence never holds a part of a secret that redaction would miss.
 */
export function ends(text: string, head: number, tail: number): string {
  if (text.length <= head + tail) return text;
  return `${text.slice(0, wordEdge(text, head, -1))}\n${GAP}\n${
    text.slice(wordEdge(text, text.length - tail, 1))
  }`;
}

/** The whole line on which a pattern first matches. */
export function lineMatching(text: string, pattern: RegExp): string | undefined {
  const match = pattern.exec(text);
  if (!match) return undefined;
  const last = match.index + match[0].trimEnd().length - 1;
  const end = text.indexOf("\n", last);
  return text.slice(text.lastIndexOf("\n", last) + 1, end < 0 ? undefined : end).trim();
}

/** One pattern that matches where any of these does. */
export function anyOf(flags: string, ...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), flags);
}

/** A set, from its members with spaces between them. */
export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}
