// Tasks from a CSV or JSONL file, as spreadsheets and scripts save them.

import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { codeOf, HindcastError, messageOf } from "../../../model/error.ts";
import { isObject } from "../../../model/json.ts";
import { describeIssue, task, type TaskFields, taskKeys } from "./schema.ts";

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

function jsonRows(text: string, path: string): Row[] {
  const parse = (json: string, line: number) => {
    try {
      return JSON.parse(json);
    } catch (error) {
      throw new HindcastError(`${path}:${line}: not valid JSON: ${messageOf(error)}.`);
    }
  };
  if (/^\s*\[/.test(text)) return parse(text, 1).map((fields: unknown) => ({ fields, line: 1 }));
  return text.split("\n").flatMap((json, at) =>
    json.trim() ? { fields: parse(json, at + 1), line: at + 1 } : []
  );
}

async function csvRows(text: string, path: string): Promise<Row[]> {
  const { parse } = await import("csv-parse/sync");
  // Excel may name its separator on a line of its own.
  const [stated = "", separator] = /^sep=(.)\n/.exec(text) ?? [];
  const [heading] = /.*\S.*/.exec(text.slice(stated.length)) ?? [""];
  const delimiter = separator ??
    ["\t", ";", ","].reduce((a, b) => heading.split(a).length > heading.split(b).length ? a : b);
  const rows: { cells: string[]; line: number }[] = [];
  try {
    parse(text, {
      delimiter,
      from_line: stated ? 2 : 1,
      ltrim: delimiter !== "\t",
      relax_quotes: true,
      relax_column_count: true,
      on_record: (cells: string[], { lines }) =>
        void (cells.some((cell) => cell.trim()) && rows.push({ cells, line: lines })),
    });
  } catch (error) {
    throw new HindcastError(`${path}: not valid CSV: ${messageOf(error)}.`);
  }
  const [{ cells: titles } = { cells: [] }, ...body] = rows;
  const names = titles.map((title) =>
    taskKeys.find((key) => key === title.trim().toLowerCase()) ?? title.trim()
  );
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
      fields: Object.fromEntries(filled.filter(([name, cell]) => name && (cell || !taskKeys.includes(name)))),
      line,
    };
  });
}

/** A file's other fields are the task's `vars`, so that a data set can be used as it is. */
function withVars(fields: unknown): unknown {
  if (!isObject(fields)) return fields;
  const entries = Object.entries(fields).filter(([, value]) => value !== null);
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
  return rows.map(({ fields, line }) => {
    const place = `${path}:${line}`;
    const { data, error } = task.safeParse(withVars(fields), { error: describeIssue });
    if (!error) return { ...data, place: () => place };
    const [{ path: keys, message }] = error.issues;
    const has = isObject(fields) && !keys.length ? `; it has only ${Object.keys(fields).join(", ")}` : "";
    throw new HindcastError(`${place}: ${keys.join(".") || "the task"}: ${message}${has}.`);
  });
}
