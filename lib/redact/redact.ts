import { createSecretFinder, MIN_SECRET_LENGTH, type Secret, type SecretOptions } from "./find.ts";
import { createRemnantFinder, onOneLine } from "./remnants.ts";

export { createSecretFinder, type SecretFinder, type SecretOptions } from "./find.ts";

/** Gives a text with each secret replaced by a placeholder. */
export type Redactor = (text: string) => string;

/** Matches a placeholder; its group is the secret's kind. */
export const PLACEHOLDER = /\[REDACTED:([a-z-]{1,32})\]/;

export function placeholder(kind: string): string {
  return `[REDACTED:${kind}]`;
}

/** A secret with an empty `kind` is the rest of one that began earlier, and is only removed. */
export function replaceSecrets(text: string, secrets: readonly Secret[]): string {
  let redacted = "";
  let offset = 0;
  for (const { kind, start, end } of secrets) {
    redacted += text.slice(offset, start) + (kind && placeholder(kind));
    offset = end;
  }
  return redacted + text.slice(offset);
}

/** For text that leaves the library, which may be an excerpt: one line of a text, or a text put on one line. */
export function createRedactor({ secrets = [], patterns = [] }: SecretOptions = {}): Redactor {
  const forms = [...secrets].flatMap((value) => [value, onOneLine(value), ...value.split(/\s*\n\s*/)]);
  const values = [...new Set(forms)].filter((value) => value.length >= MIN_SECRET_LENGTH);
  const find = createSecretFinder({ secrets: values, patterns });
  const findRemnants = createRemnantFinder(values, patterns);
  return (text) => {
    const rest = replaceSecrets(text, find(text));
    return replaceSecrets(rest, findRemnants(rest));
  };
}

/** A copy of a JSON value with every string redacted, keys included. */
export function redactValue<Value>(value: Value, redact: Redactor): Value {
  if (typeof value === "string") return redact(value) as Value;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => redactValue(item, redact)) as Value;
  const fields = Object.entries(value).map(([key, field]) => [redact(key), redactValue(field, redact)]);
  return Object.fromEntries(fields);
}

/** Caches the results for short strings, since most strings of a run are the same few keys, roles and names. */
export function withShortMemory(redact: Redactor): Redactor {
  const known = new Map<string, string>();
  return (text) => {
    if (text.length > 32) return redact(text);
    let clean = known.get(text);
    if (clean === undefined) known.set(text, clean = redact(text));
    return clean;
  };
}
