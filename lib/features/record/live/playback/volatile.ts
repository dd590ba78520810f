// The parts of a prompt that differ from one run of an agent to the next, though it asks the same thing.

import { HindcastError, messageOf } from "../../../../model/error.ts";
import { PLACEHOLDER, type Redactor } from "../../../../redact/redact.ts";

const MONTH = "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|" +
  "sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)\\.?";
const DAY = "\\d\\d?(?:st|nd|rd|th)?";
const WEEKDAY = "(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)";
const ZONE = String.raw`(?:z\b| (?:utc|gmt|[ecmp][sd]t|[ce]es?t|[bijk]st|ae[sd]t)\b)?` +
  String.raw`(?:\s?[+-]\d\d:?\d\d\b(?: \([a-z ]{1,40} time\))?)?`;
const CLOCK = String.raw`\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?:\s?[ap]m\b)?${ZONE}`;
const HEX = String.raw`[\da-f]`;
/** Such as `html2text` and `sha256sum`, which are not random. */
const NAME = String.raw`[a-z]{1,20}(?:[2458]|32|64|256|512)[a-z]{2,20}(?![a-z\d])`;

// Every repeat is bounded, so a search is linear on any text.
const PATTERNS = [
  String.raw`(?<=[\\/](?:tmp|t|temp)[\\/])(?:tmp\.)?[\w-]{6,64}(?![\w-]|\.\w)`,
  String.raw`(?<=(?:127\.0\.0\.1|localhost):)\d{4,5}`,
  String
    .raw`(?<=\b(?:run|session|request|trace|job|thread|conversation)[ _-]?id(?: is)?[\s:="'#>]{1,4})[\w-]{1,80}`,
  `${HEX}{8}(?:-${HEX}{4}){3}-${HEX}{12}`,
  String.raw`\d{4}[-/]\d\d?[-/]\d\d?(?:[t ]${CLOCK}|[t_]\d\d-\d\d-\d\d)?`,
  String.raw`\d\d?[-/.]\d\d?[-/.]\d{4}`,
  String.raw`20\d\d[01]\d[0-3]\d(?:[t_-]?\d{4,6}z?)?(?!\d)`,
  String.raw`\d{4}[年년] ?\d\d?[月월] ?\d\d?[日일]`,
  // `date`, Git and Python's `ctime` put the year after the time.
  String.raw`${WEEKDAY} ${MONTH} {1,2}${DAY} ${CLOCK} \d{4}(?: [+-]\d{4})?\b`,
  String.raw`(?:${WEEKDAY}(?:day)?,? {1,2})?(?:${MONTH} {1,2}${DAY}|${DAY} (?:of )?${MONTH})(?:,? \d{4})?\b`,
  String.raw`${MONTH} 20\d\d\b|${WEEKDAY}day\b|(?<![:.])${CLOCK}`,
  // Unix times, and how long something took.
  String.raw`[12]\d{9}(?:\d{3}){0,3}(?:\.\d{1,9})?(?![a-z\d])`,
  String.raw`\d{1,6}(?:\.\d{1,9} ?(?:s|secs?|seconds)|(?:\.\d{1,9})? ?[mµ]s)\b`,
  // Hashes, and random strings in which a digit stands between letters.
  String.raw`(?=${HEX}{0,63}\d)(?=\d{0,63}[a-f])${HEX}{7,64}(?![a-z\d])`,
  String.raw`(?!${NAME})(?=[a-z\d]{0,62}[a-z]\d{1,8}[a-z])[a-z\d]{6,64}(?![a-z\d])`,
  String.raw`(?<=\b(?:run|session)[ _#:-]{1,2})(?=[a-z]{0,16}\d)[a-z\d]{3,64}`,
];
/** An id that is all letters or all digits by chance. It counts only where the other text clearly has an id. */
const ANY_ID = /[a-z\d]{6,64}/iy;
const LONGEST_SECRET = 8192;

export class Volatile {
  #holes: RegExp;
  #filler: RegExp;
  #redact: Redactor;

  /** `ignore` has the user's own patterns. */
  constructor(redact: Redactor, ignore: readonly (string | RegExp)[] = []) {
    this.#redact = redact;
    const own = ignore.map((pattern) => {
      try {
        return `(?:${new RegExp(pattern).source})`;
      } catch (error) {
        throw new HindcastError(`Cannot ignore "${pattern}": ${messageOf(error)}`);
      }
    });
    const source = [...own, PLACEHOLDER.source, `(?<![a-z\\d])(?:${PATTERNS.join("|")})`].join("|");
    this.#holes = new RegExp(source, "gi");
    this.#filler = new RegExp(source, "iy");
  }

  /**
   * How many dates, ids and the like differ between two texts. If anything else does, `at` is where that starts
   * in each.
   */
  compare(recorded: string, live: string): { loose: number } | { at: [number, number] } {
    const forward = this.#fit(recorded, live);
    if ("loose" in forward) return forward;
    const backward = this.#fit(live, recorded);
    return "loose" in backward ? backward : forward;
  }

  /** Takes `template` as literal text with holes, and fills those from `text`. */
  #fit(template: string, text: string): ReturnType<Volatile["compare"]> {
    let [from, at, loose] = [0, 0, 0];
    const matchesUpTo = (end: number) => {
      while (from < end && template[from] === text[at]) from++, at++;
      return from === end;
    };
    const holes = [...template.matchAll(this.#holes)];
    for (const [position, { 0: hole, index }] of holes.entries()) {
      if (!matchesUpTo(index)) return { at: [from, at] };
      const next = template.slice(index + hole.length, holes[position + 1]?.index);
      const isSecret = PLACEHOLDER.test(hole);
      const filler = isSecret ? this.#secretAt(text, at, next) : this.#fillerAt(text, at, hole);
      if (filler === undefined) return { at: [from, at] };
      if (filler !== hole && !isSecret) loose++;
      from += hole.length;
      at += filler.length;
    }
    return matchesUpTo(template.length) && at === text.length ? { loose } : { at: [from, at] };
  }

  #fillerAt(text: string, at: number, hole: string): string | undefined {
    const found = (pattern: RegExp) => (pattern.lastIndex = at, pattern.exec(text)?.[0]);
    const filler = found(this.#filler);
    if (filler !== undefined) return filler;
    const word = found(ANY_ID);
    return word && /^[a-z\d]+$/i.test(hole) && Math.abs(word.length - hole.length) <= 1 ? word : undefined;
  }

  /** What stands where a secret was: a secret, a one-word dummy, or nothing, since playback needs no key. */
  #secretAt(text: string, at: number, next: string): string | undefined {
    const window = text.slice(at, at + LONGEST_SECRET);
    const end = next ? window.indexOf(next.slice(0, 64)) : window.length;
    const filler = window.slice(0, end);
    return end >= 0 && !/[\s"&,]/.test(this.#redact(filler)) ? filler : undefined;
  }
}
