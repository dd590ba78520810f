import { withoutMiddle } from "./clean.ts";

/** With the punctuation after it. */
const WORD = /[\p{L}\p{N}]+[^\p{L}\p{N}]*|[^\p{L}\p{N}]+/gu;
const MOST_WORDS = 40;
const EXTENSION = /^(jsonl?|gz|zst)$/;

const bare = (word: string) => word.replace(/[^\p{L}\p{N}]/gu, "");

function sharedStart(a: string, b = ""): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** The name's end, after the word in which it first differs from the most alike of some others. */
function aroundDifference(name: string, at: number, length: number): string {
  const word = /[\p{L}\p{N}]*$/u.exec(name.slice(Math.max(0, at - length / 4), at))![0];
  const rest = name.slice(at - word.length);
  const lead = rest.length < name.length ? "…" : "";
  const kept = Math.ceil(length * 0.6);
  const shown = rest.length < length ? rest : `${rest.slice(0, kept)}…${rest.slice(kept + 2 - length)}`;
  return (lead + shown).toWellFormed();
}

/**
 * Leaves out the words that most of the names share: of a path its extension and then its folders, and of
 * another name from the outside in. A run's own id, after `#`, stays.
 */
function withoutShared(name: string, uses: Map<string, number>, length: number, total: number): string {
  const [, place, id] = /^([^#]*)(.*)$/s.exec(name)!;
  const words: string[] = place.match(WORD) ?? [];
  const usesAt = words.map((word) => uses.get(bare(word))!);
  const fromMiddle = (at: number) => Math.abs(2 * at + 1 - words.length);
  const isPath = place.includes("/");
  const turnOf = (at: number) => !isPath ? -fromMiddle(at) : EXTENSION.test(bare(words[at])) ? -1 : at;
  // A path's last word, such as a task's number, stays unless every name has it.
  const isKept = (at: number) => isPath && !id && at === words.length - 1 && usesAt[at] < total;
  const order = [...words.keys()].filter((at) => (usesAt[at] > 1 || (isPath && total === 1)) && !isKept(at))
    .sort((a, b) => usesAt[b] - usesAt[a] || turnOf(a) - turnOf(b));
  if (isPath && order.length === words.length) order.pop();
  let short = name;
  for (const at of order.slice(0, MOST_WORDS)) {
    if (short.length <= length) break;
    words[at] = "…";
    short = words.join("").replace(/[./_-]?…+/g, "…") + id;
  }
  return withoutMiddle(short, length).replace(/…+/g, "…");
}

/** Each name in about `length` characters, and unlike the others. The names must be clean already. */
export function shortNames(names: Iterable<string>, length: number): Map<string, string> {
  const distinct = [...new Set(names)].sort();
  const uses = new Map<string, number>();
  for (const name of distinct) {
    for (const word of new Set(name.split("#")[0].match(WORD)?.map(bare))) {
      uses.set(word, (uses.get(word) ?? 0) + 1);
    }
  }
  const short = new Map(
    distinct.map((name) => [name, withoutShared(name, uses, length, distinct.length)]),
  );
  const clashes = () =>
    [...Map.groupBy(short.keys(), (name) => short.get(name)).values()].filter(({ length }) => length > 1);
  for (const alike of clashes()) {
    for (const [place, name] of alike.entries()) {
      const at = Math.max(sharedStart(name, alike[place - 1]), sharedStart(name, alike[place + 1]));
      short.set(name, aroundDifference(name, at, length));
    }
  }
  // Names that differ in several places far apart keep all that lies between their shared ends.
  for (const alike of clashes()) {
    const at = sharedStart(alike[0], alike.at(-1));
    for (const name of alike) short.set(name, aroundDifference(name, at, 4 * length));
  }
  for (const name of clashes().flat()) short.set(name, name);
  return short;
}
