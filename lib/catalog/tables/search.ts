import type { Member } from "../member.ts";
import type { RunSet } from "../run_set.ts";
import { type FilledCatalog, withParts } from "./fill.ts";
import { wordsIn } from "./part_rows.ts";

/** A step that holds the phrase. `match` is of the first of its texts that does. */
export interface FoundStep {
  member: Member;
  step: number;
  speaker: string;
  match: RegExpExecArray;
}

/** Enough words to rule out nearly every run. */
const MOST_WORDS = 6;

function find(set: RunSet, phrase: string, most: number, { catalog, entryOf, keyOf, check }: FilledCatalog) {
  const { database } = catalog;
  const pattern = new RegExp(phrase.trim().split(/\s+/).map(RegExp.escape).join("\\s+"), "i");
  const words = wordsIn(phrase).filter(Boolean).sort((a, b) => b.length - a.length).slice(0, MOST_WORDS);
  // `glob` looks for a word's first letter far more quickly than `instr` does.
  const globs = words.map((word) => `*${[...word].slice(0, 200).join("")}*`);
  database.exec(`pragma mmap_size = ${2 ** 30}; begin`);
  using _reading = { [Symbol.dispose]: () => database.exec("commit") };
  if (!database.prepare(check).get()?.whole) return undefined;
  const candidates = database.prepare(`
    select nullif(json_group_object(key, run), '{}') as runs from numbers join search_words using (run)
    where entry = ? ${" and words glob ?".repeat(globs.length)}`);
  const steps = database.prepare("select step, speaker, pieces from search_text where run = ? order by step");
  const byEntry = new Map<number, Record<string, number> | null>();
  const candidatesIn = (entry: number) =>
    byEntry.getOrInsertComputed(entry, () => JSON.parse(String(candidates.get(entry, ...globs)!.runs)));
  const found: FoundStep[] = [];
  for (const member of set.members) {
    const run = candidatesIn(entryOf(member))?.[keyOf(member)];
    for (const { step, speaker, pieces } of run ? steps.all(run) : []) {
      const texts: string[] = JSON.parse(String(pieces));
      const match = texts.values().map((text) => pattern.exec(text)).find(Boolean);
      if (match && found.push({ member, step: Number(step), speaker: String(speaker), match }) === most) {
        return found;
      }
    }
  }
  return found;
}

/** The first steps that hold a phrase, in any case and across line breaks. The catalog has no secrets to find. */
export function findSteps(set: RunSet, phrase: string, most: number): Promise<FoundStep[]> {
  return withParts(set, ["search_words", "search_text"], (filled) => find(set, phrase, most, filled));
}
