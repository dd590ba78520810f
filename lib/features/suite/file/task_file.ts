// Tasks from a CSV or JSONL file, as spreadsheets and scripts save them.

import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { codeOf, HindcastError, messageOf } from "../../../model/error.ts";
import { asObject, isObject } from "../../../model/json.ts";
import { describeIssue, task, type TaskFields, taskKeys } from "./schema.ts";

/** What data sets call a task's input, the likeliest first. */
const INPUT_NAMES = ["input", "prompt", "question", "query", "instruction"];
const HEADING = new RegExp(`^(?:.*[\t;,|])? *"? *(?:id|${INPUT_NAMES.join("|")}) *"? *(?:[\t;,|].*)?$`, "im");

interface Row {
  fields: unknown;
  line: number;
}

/** A task, with where it stands. */
export type PlacedTask = TaskFields & { place(): string };

export function readUserText(path: string, cwd: string): string {
  let bytes;
  try {
    bytes = readFileSync(resolve(cwd, path));
  } catch (error) {
    const causes: Record<string, string> = {
      ENOENT: "no such file",
      EISDIR: "it is a folder; name the file",
    };
    throw new HindcastError(`${path}: ${causes[codeOf(error) ?? ""] ?? messageOf(error)}.`);
  }
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw new HindcastError(`${path}: not UTF-8 text; save it as UTF-8.`);
  }
  return new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
}

/** As a number, an id of 19 digits would be rounded, and an expected 1.50 would lose its 0. */
function numberAsWritten(_key: string, value: unknown, { source }: { source?: string } = {}): unknown {
  if (typeof value !== "number" || source === String(value)) return value;
  return (JSON as JSON & { rawJSON(text?: string): unknown }).rawJSON(source);
}

function jsonRows(text: string, path: string): Row[] {
  const parse = (json: string, line: number) => {
    try {
      return JSON.parse(json, numberAsWritten);
    } catch (error) {
      throw new HindcastError(`${path}:${line}: not valid JSON: ${messageOf(error)}.`);
    }
  };
  if (/^\s*\[/.test(text)) return parse(text, 1).map((fields: unknown) => ({ fields, line: 1 }));
  return text.split("\n").flatMap((json, at) =>
    json.trim() ? { fields: parse(json, at + 1), line: at + 1 } : []
  );
}

/** The line that names the columns. A title may stand above it, but no line that is as wide. */
function headingOf(text: string): RegExpExecArray {
  const width = (line: string) =>
    line.replace(/"[^"]*"/g, "x").split(/[\t;,|]/).filter((cell) => cell.trim()).length;
  const known = HEADING.exec(text);
  const isHeading = known &&
    text.slice(0, known.index).split("\n").every((line) => width(line) < width(known[0]));
  return isHeading ? known : /.*\S.*|$/.exec(text)!;
}

async function csvRows(text: string, path: string): Promise<Row[]> {
  const { csvLines } = await import("../../common/csv_lines.ts");
  // Excel may name its separator on a line of its own.
  const [stated = "", separator] = /^sep=(.)\n/.exec(text) ?? [];
  const rest = text.slice(stated.length);
  const { 0: heading, index } = headingOf(rest);
  const headingLine = (stated + rest.slice(0, index)).split("\n").length;
  const delimiter = separator ??
    ["\t", ";", ","].reduce((a, b) => heading.split(a).length > heading.split(b).length ? a : b);
  let rows;
  try {
    rows = csvLines("\n".repeat(headingLine - 1) + rest.slice(index), {
      delimiter,
      ltrim: delimiter !== "\t",
      relax_quotes: true,
    });
  } catch (error) {
    throw new HindcastError(`${path}: not valid CSV: ${messageOf(error)}.`);
  }
  const [{ cells: titles } = { cells: [] }, ...body] = rows;
  const names = titles.map((title) =>
    taskKeys.find((key) => key === title.trim().toLowerCase()) ?? title.trim()
  );
  const isOwn = (name: string) => [...taskKeys, ...INPUT_NAMES].includes(name.toLowerCase());
  const twice = names.find((name, at) => name && names.indexOf(name) !== at);
  if (twice) throw new HindcastError(`${path}:${rows[0].line}: two columns are named ${twice}.`);
  return body.map(({ cells, line }) => {
    if (cells.some((cell, at) => cell.trim() && !names[at])) {
      throw new HindcastError(
        `${path}:${line}: a cell has no column. Put a text that holds "${delimiter}" in quotes.`,
      );
    }
    const filled = cells.map((cell, at) => [names[at], names[at] === "input" ? cell : cell.trim()]);
    return {
      fields: Object.fromEntries(filled.filter(([name, cell]) => name && (cell || !isOwn(name)))),
      line,
    };
  });
}

/** A file's other fields are the task's `vars`, so that a data set can be used as it is. */
function withVars(fields: unknown, inputKey = "input"): unknown {
  if (!isObject(fields)) return fields;
  const { id, timeout, [inputKey]: input } = fields;
  const texts = Object.entries({ id, timeout }).flatMap(([key, value]) =>
    isObject(value) && "rawJSON" in value ? [[key, value.rawJSON]] : []
  );
  const entries = Object.entries({ ...fields, ...Object.fromEntries(texts), input })
    .filter(([, value]) => (value ?? null) !== null);
  const { own = [], other = [] } = Object.groupBy(
    entries,
    ([key]) => taskKeys.includes(key) ? "own" : "other",
  );
  const vars = other.length ? { vars: { ...Object.fromEntries(other), ...Object(fields.vars) } } : {};
  return { ...Object.fromEntries(own), ...vars };
}

export async function readTaskFile(path: string, cwd: string): Promise<PlacedTask[]> {
  const text = readUserText(path, cwd);
  const isJson = /\.(?:jsonl?|ndjson)$/i.test(path);
  if (!isJson && !/\.[ct]sv$/i.test(path)) {
    throw new HindcastError(`${path}: tasks must be in a .csv or .jsonl file.`);
  }
  const rows = isJson ? jsonRows(text, path) : await csvRows(text, path);
  if (rows.length === 0) throw new HindcastError(`${path}: it has no tasks.`);
  const keys = [...new Set(rows.flatMap(({ fields }) => Object.keys(asObject(fields))))];
  const [inputKey] = INPUT_NAMES.flatMap((name) => keys.filter((key) => key.toLowerCase() === name));
  return rows.map(({ fields, line }) => {
    const place = `${path}:${line}`;
    const { data, error } = task.safeParse(withVars(fields, inputKey), { error: describeIssue });
    if (inputKey && data && data.input === undefined) {
      throw new HindcastError(`${place}: ${inputKey}: needs a value.`);
    }
    if (!error) return { ...data, place: () => place };
    const [{ path: at, message }] = error.issues;
    const has = isObject(fields) && !at.length ? `; it has only ${Object.keys(fields).join(", ")}` : "";
    throw new HindcastError(`${place}: ${at.join(".") || "the task"}: ${message}${has}.`);
  });
}
