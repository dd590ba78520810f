// Results quote a run in excerpts, which are cut between words before anyone knows the project's secrets. A
// secret that is itself several words is then left in part, next to the "…" that marks the cut.

import { spellings } from "./escapes.ts";
import { mergeSecrets, type Secret, type SecretFinder } from "./find.ts";

/** Where `excerpt` may cut. */
const BREAK = /[^!#-~]/;
const LONGEST_EXCERPT = 1000;
const SHORTEST_REMNANT = 4;
const MOST_WORDS = 32;
/** Splits a regular expression. The group holds the parts that stand for no character. */
const REGEXP_PART =
  /(\(\?(?:<\w+>|<?[=!]|[a-z-]*:)|\{\d+,?\d*\}|[()|*+?^$])|\\(?:[pPu]\{[^}]*\}|u\w{4}|x\w\w|k<\w+>|.)|\[(?:\\.|[^\]\\])*\]|./gsu;

export function onOneLine(value: string): string {
  return value.replace(/\s+/g, " ");
}

/** Matches a text that ends inside a match of `pattern`: each part may match the end of the text instead. */
function unfinished(pattern: string | RegExp): RegExp {
  const { source, flags } = new RegExp(pattern);
  const lenient = source.replace(REGEXP_PART, (part, syntax) => syntax ?? `(?:${part}|$)`);
  return new RegExp(`(?:${lenient})$`, flags.replace(/[gy]/g, ""));
}

/** A value without its first word, without its first two, and so on. */
function endingsOf(value: string): string[] {
  return [...value.matchAll(/ /g)].slice(0, MOST_WORDS).map(({ index }) => value.slice(index + 1));
}

/** Gives those of some texts that open as a text does at an offset. */
function byOpening(texts: string[]): (text: string, at: number) => string[] {
  const opening = (text: string, at = 0) => text.slice(at, at + SHORTEST_REMNANT);
  const groups = Map.groupBy(new Set(texts), (text) => opening(text));
  return (text, at) => groups.get(opening(text, at)) ?? [];
}

/** Finds what a cut has left of exact values and of patterns' matches. */
export function createRemnantFinder(secrets: string[], patterns: readonly (string | RegExp)[]): SecretFinder {
  const values = secrets.flatMap(spellings).map(onOneLine).filter((value) => BREAK.test(value));
  if (values.length + patterns.length === 0) return () => [];
  const [valuesAt, endingsAt] = [byOpening(values), byOpening(values.flatMap(endingsOf))];
  const partial = patterns.map(unfinished);

  /** The length of the longest end of `kept` that starts a secret. */
  function lengthBefore(kept: string): number {
    if (kept.length < SHORTEST_REMNANT) return 0;
    // Unless a break was kept, the cut dropped a space, which a secret that went on must hold.
    const text = BREAK.test(kept.slice(-1)) ? kept : `${kept} `;
    let at = 0;
    while (at < kept.length && !valuesAt(text, at).some((value) => value.startsWith(text.slice(at)))) at++;
    const matches = partial.map((pattern) => text.search(pattern)).filter((start) => start >= 0);
    return kept.length - Math.min(at, ...matches);
  }

  return (text) => {
    const found: Secret[] = [];
    const add = (start: number, end: number) =>
      end - start >= SHORTEST_REMNANT && found.push({ kind: "secret", start, end });
    for (let from = 0, cut; (cut = text.indexOf("…", from)) >= 0; from = cut + 1) {
      add(cut - lengthBefore(text.slice(Math.max(from, cut - LONGEST_EXCERPT), cut)), cut);
      const next = cut + (text[cut + 1] === " " ? 2 : 1);
      for (const ending of endingsAt(text, next)) {
        if (text.startsWith(ending, next)) add(next, next + ending.length);
      }
    }
    return mergeSecrets(found);
  };
}
