import { withoutMiddle } from "./clean.ts";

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

/** Each name in about `length` characters, and unlike the others. The names must be clean already. */
export function shortNames(names: Iterable<string>, length: number): Map<string, string> {
  const short = new Map([...new Set(names)].sort().map((name) => [name, withoutMiddle(name, length)]));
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
