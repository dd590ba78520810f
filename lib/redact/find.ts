import { findUnescaped, spellings } from "./escapes.ts";
import { shapes } from "./shapes.ts";
import { wordSearch } from "./word_search.ts";

/** What counts as a secret, besides the known key shapes. */
export interface SecretOptions {
  /** Exact values. Those under 16 characters are ignored, since they would match ordinary text. */
  secrets?: Iterable<string>;
  /** Regular expressions of the user's own. */
  patterns?: readonly (string | RegExp)[];
}

/** Where a secret is. `kind` names its shape, or is `secret` for an exact value and `pattern` for a pattern. */
export interface Secret {
  kind: string;
  start: number;
  end: number;
}

/** Gives the secrets of a text in order, none overlapping. */
export type SecretFinder = (text: string) => Secret[];

export const MIN_SECRET_LENGTH = 16;

const shapeByStart: ReadonlyMap<string, typeof shapes[number]> = new Map(
  shapes.flatMap((shape) => shape.starts.map((start) => [start, shape])),
);
const nextStart = wordSearch([...shapeByStart.keys()]);

// An escape such as `\n` or a colour code ends in a letter, yet a word starts after it.
// deno-lint-ignore no-control-regex
const WORD_START = /(?<=(?:^|[^A-Za-z\d_]|\\[nrtbf]|(?:\x1b|\\u001[bB])\[[\d;]{0,12}m)[_-]{0,2})/y;
const ESCAPED_ASCII = /\\u00[2-7]|\\\/|%[2-7][\dA-Fa-f]/;
const BLOB_CHARACTER = /[\w+/=-]/;
// Providers check these fields when they come back, so text in them that happens to look like a key must stay.
const OPAQUE_FIELD =
  /(?<=(?:"(?:signature|thought_?[sS]ignature|encrypted_(?:content|index)|redactedContent|call_id|tool_(?:use|call)_id|toolUseId)": ?"|;base64,))|(?<="(?:data|bytes)": ?")(?=[\w+/=-]{256})/y;

/** A string that is all base64, such as an image in Ollama's `images`, whatever its field is called. */
const BASE64_STRING = /(?<=^|")[A-Za-z\d+/]{126}[A-Za-z\d+/]*={0,2}(?=$|\\*")/y;

function matchesAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

function findShapes(text: string, found: Secret[]): void {
  let blobChecked = 0;
  let inOpaqueField = false;
  for (let from = 0, match; (match = nextStart(text, from));) {
    from = match.index + match[0].length;
    if (/^\w/.test(match[0]) && !matchesAt(WORD_START, text, match.index)) continue;
    const { kind, rest } = shapeByStart.get(match[0])!;
    const tail = matchesAt(rest, text, from);
    if (!tail) continue;
    const end = from = rest.lastIndex;
    let blobStart = match.index;
    while (blobStart > blobChecked && BLOB_CHARACTER.test(text[blobStart - 1])) blobStart--;
    if (blobStart > blobChecked || blobChecked === 0) {
      inOpaqueField = matchesAt(OPAQUE_FIELD, text, blobStart) !== null ||
        (blobStart < match.index && matchesAt(BASE64_STRING, text, blobStart) !== null);
    }
    blobChecked = match.index;
    if (!inOpaqueField) found.push({ kind, start: tail[1] ? end - tail[1].length : match.index, end });
  }
}

function findValue(text: string, value: string, found: Secret[]): void {
  for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
    found.push({ kind: "secret", start, end: start + value.length });
  }
}

/** Sorts secrets, and joins those that overlap. */
export function mergeSecrets(found: Secret[]): Secret[] {
  if (found.length < 2) return found;
  const merged: Secret[] = [];
  for (const secret of found.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && secret.start < last.end) last.end = Math.max(last.end, secret.end);
    else merged.push({ ...secret });
  }
  return merged;
}

/** Finds the known shapes and the exact values, however they are escaped. */
export function createKeyFinder(secrets: Iterable<string> = []): SecretFinder {
  const values = [...new Set(secrets)].filter((value) => value.length >= MIN_SECRET_LENGTH).flatMap(
    spellings,
  );
  function findLiterally(text: string): Secret[] {
    const found: Secret[] = [];
    findShapes(text, found);
    for (const value of values) findValue(text, value, found);
    return found;
  }
  return (text) => {
    if (text.length < MIN_SECRET_LENGTH) return [];
    const found = findLiterally(text);
    const hasEscape = (text.includes("\\") || text.includes("%")) && ESCAPED_ASCII.test(text);
    return mergeSecrets(hasEscape ? found.concat(findUnescaped(text, findLiterally)) : found);
  };
}

/** Matches a repetition with anything after it. A pattern without one runs in linear time. */
const MAY_BACKTRACK = /(?:[*+]|,\d*\}|\)\{)./s;

/** Stops a search that takes too long. What it would have found is unknown, so the whole text is a secret. */
function withinTime(find: SecretFinder): SecretFinder {
  // Importing `node:process` would add 10 ms to the start of every worker.
  const vm = globalThis.process.getBuiltinModule("node:vm");
  const [script, context] = [new vm.Script("find(text)"), vm.createContext({ find, text: "" })];
  let timeLimitMs = 2000;
  return (text) => {
    try {
      context.text = text;
      return script.runInContext(context, { timeout: timeLimitMs + (text.length >> 10) });
    } catch {
      // A pattern that was slow once will be again, and the waits must not add up.
      timeLimitMs = 100;
      return [{ kind: "slow-pattern", start: 0, end: text.length }];
    }
  };
}

export function createPatternFinder(patterns: readonly (string | RegExp)[]): SecretFinder {
  const expressions = patterns.map((pattern) => new RegExp(pattern))
    .map(({ source, flags }) => new RegExp(source, `${flags.replace(/[gy]/g, "")}g`));
  const find: SecretFinder = (text) =>
    mergeSecrets(
      expressions.flatMap((expression) => [...text.matchAll(expression)])
        .filter(([match]) => match)
        .map(({ 0: match, index }) => ({ kind: "pattern", start: index, end: index + match.length })),
    );
  if (!expressions.some(({ source }) => MAY_BACKTRACK.test(source))) return find;
  const guarded = withinTime(find);
  return (text) => (text.length < MIN_SECRET_LENGTH ? find : guarded)(text);
}

export function createSecretFinder({ secrets, patterns = [] }: SecretOptions = {}): SecretFinder {
  const findKeys = createKeyFinder(secrets);
  if (patterns.length === 0) return findKeys;
  const findPatterns = createPatternFinder(patterns);
  return (text) => mergeSecrets(findKeys(text).concat(findPatterns(text)));
}
