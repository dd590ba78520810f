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

/** The line of a nested key: each key of the path is looked for at or below the line of the one before. */
function lineOfKey(text: string, path: PropertyKey[]): number {
  const lines = text.split("\n");
  let line = 0;
  for (const key of path.filter((key) => typeof key === "string")) {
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
    const [, pasted] = PASTED.find(([sign]) => sign.test(text)) ?? [];
    const line = (error.mark?.line ?? 0) + 1;
    throw new HindcastError(`${path}:${line}: not valid YAML: ${pasted ?? error.reason}.`);
  }
}

/** Reads YAML that a user wrote. A mistake is reported with its key and line. */
export function parseYaml<Value>(text: string, path: string, schema: z.ZodType<Value>): Value {
  const parsed = schema.safeParse(parseDocument(text, path), {
    error: ({ code, input }) =>
      code === "invalid_type" && (input ?? null) === null ? "needs a value" : undefined,
  });
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const unknownKey = issue.code === "unrecognized_keys";
  const keys = unknownKey ? [...issue.path, issue.keys[0]] : issue.path;
  const problem = unknownKey ? "unknown key" : issue.message;
  throw new HindcastError(`${path}:${lineOfKey(text, keys)}: ${keys.join(".") || "the file"}: ${problem}.`);
}
