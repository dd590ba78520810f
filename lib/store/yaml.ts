import { loadAll, YAMLException } from "js-yaml";
import type * as z from "zod";
import { HindcastError } from "../model/error.ts";
import { isObject } from "../model/json.ts";
import { escapePattern } from "../model/text.ts";

/** What comes along when YAML is copied from a page or a chat, for which the parser names no cause. */
const PASTED: [RegExp, string][] = [
  [/^```/m, "remove the ``` lines around it"],
  [/[:-]\u00a0|^ *\u00a0/m, "it has a no-break space where a plain one is needed"],
];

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

function parseDocument(text: string, path: string): unknown {
  try {
    const [document, ...others] = loadAll(text).filter((value) => value !== null);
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
): Value {
  return checkDocument(parseDocument(text, path), schema, (keys) => placeOfKey(text, path, keys), describe);
}
