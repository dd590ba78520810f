import { FAILSAFE_SCHEMA, loadAll, YAMLException } from "js-yaml";
import type * as z from "zod";
import { HindcastError } from "../model/error.ts";
import { isObject } from "../model/json.ts";
import { escapePattern } from "../model/text.ts";

/** What comes along when YAML is copied from a page or a chat, for which the parser names no cause. */
const PASTED: [RegExp, string][] = [
  [/^```/m, "remove the ``` lines around it"],
  [/[:-]\u00a0|^ *\u00a0/m, "it has a no-break space where a plain one is needed"],
];

/** An alias can make a document hold itself. */
const DEEPEST_TEXT = 6;

/** The line of an item of the list that starts below `line`, if its items have lines of their own. */
function lineOfItem(lines: string[], line: number, place: number): number {
  const first = lines.findIndex((content, index) => index > line && !/^\s*(#|$)/.test(content));
  const [dash] = /^ *-/.exec(lines[first] ?? "") ?? [];
  return dash &&
      [...lines.keys()].filter((index) => index >= first && lines[index].startsWith(dash))[place] || line;
}

/** The line of a nested key: each key of the path is looked for at or below the line of the one before. */
function lineOfKey(text: string, path: (string | number)[]): number {
  const lines = text.split("\n");
  let line = 0;
  for (const key of path) {
    if (typeof key === "number") {
      line = lineOfItem(lines, line, key);
      continue;
    }
    const opening = new RegExp(`^(?!\\s*#)(.*[\\s{,"'])?${escapePattern(key)}["']?\\s*:`);
    line = Math.max(line, lines.findIndex((content, index) => index >= line && opening.test(content)));
  }
  return line + 1;
}

/** Whether what stands at these keys is a text, even if it looks like a number or a boolean. */
type IsText = (keys: string[]) => boolean;

/** Puts back what was typed, such as 007, 3.10 or True. `typed` is the same document with only texts in it. */
function asTyped(value: unknown, typed: unknown, isText: IsText, keys: string[] = []): unknown {
  if (typeof value === "number" || typeof value === "boolean") {
    return typeof typed === "string" && isText(keys) ? typed : value;
  }
  const at = (key: string | number, item: unknown) =>
    asTyped(item, Object(typed)[key], isText, [...keys, String(key)]);
  if (!typed || keys.length > DEEPEST_TEXT) return value;
  if (Array.isArray(value)) return value.map((item, index) => at(index, item));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, at(key, item)]));
}

function parseDocument(text: string, path: string, isText?: IsText): unknown {
  try {
    const documents = loadAll(text);
    const typed = isText && loadAll(text, { schema: FAILSAFE_SCHEMA });
    const [document, ...others] = documents
      .map((value, at) => typed ? asTyped(value, typed[at], isText) : value).filter((value) =>
        value !== null
      );
    if (others.length) {
      throw new HindcastError(`${path}: holds several YAML documents; remove the "---" line.`);
    }
    if (!isObject(document)) return document ?? {};
    // A key whose items are all commented out is null, and means the same as no key.
    return Object.fromEntries(Object.entries(document).filter(([, value]) => value !== null));
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // The parser takes an unquoted {{name}} for a map in a key's place, and names no line.
    const placeholder = text.split("\n").findIndex((line) => /^[^#"']*[:[,-] *\{\{/.test(line));
    if (placeholder >= 0 && /complex keys/.test(error.reason)) {
      throw new HindcastError(
        `${path}:${placeholder + 1}: not valid YAML: put a text that starts with {{ in quotes.`,
      );
    }
    const [, pasted] = PASTED.find(([sign]) => sign.test(text)) ?? [];
    const line = (error.mark?.line ?? 0) + 1;
    throw new HindcastError(`${path}:${line}: not valid YAML: ${pasted ?? error.reason}.`);
  }
}

/** Such as `suite.yaml:12: tasks.3.id`. */
export function placeOfKey(text: string, path: string, keys: (string | number)[]): string {
  return `${path}:${lineOfKey(text, keys)}: ${keys.join(".") || "the file"}`;
}

const describeBriefly: z.core.$ZodErrorMap = ({ code, input }) => {
  if (code === "unrecognized_keys") return "unknown key";
  return code === "invalid_type" && (input ?? null) === null ? "needs a value" : undefined;
};

/** Checks what a user wrote. `placeOf` starts the error for a key, and `describe` ends it. */
export function checkDocument<Value>(
  document: unknown,
  schema: z.ZodType<Value>,
  placeOf: (keys: (string | number)[]) => string,
  describe = describeBriefly,
): Value {
  const parsed = schema.safeParse(document, { error: describe });
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const keys = issue.code === "unrecognized_keys" ? [...issue.path, issue.keys[0]] : issue.path;
  throw new HindcastError(
    `${placeOf(keys as (string | number)[])}: ${issue.message.replace(/[^?]$/, "$&.")}`,
  );
}

/** Reads YAML that a user wrote. A mistake is reported with its key and line. */
export function parseYaml<Value>(
  text: string,
  path: string,
  schema: z.ZodType<Value>,
  describe?: z.core.$ZodErrorMap,
  isText?: IsText,
): Value {
  return checkDocument(
    parseDocument(text, path, isText),
    schema,
    (keys) => placeOfKey(text, path, keys),
    describe,
  );
}
