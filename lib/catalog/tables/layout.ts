// The tables that SQL sees, and the parts in which the catalog keeps them. A part is filled when it is first needed.
// Text has parts of its own, so that a question about numbers neither stores nor reads any.

import { columnsOf, type ColumnType, spending } from "./columns.ts";

/** A value of the metadata has whatever type its log gave it. */
export type SqlColumns = Record<string, ColumnType | "any">;

const RUN = { trajectory: "name", key: "name" } as const;

export const sqlTables = {
  ...columnsOf,
  threads: { ...RUN, thread: "integer", agent: "name", parent: "integer", steps: "integer", ...spending },
  metadata: { ...RUN, name: "name", value: "any" },
  labels: { ...RUN, success: "boolean", reward: "number", task_id: "name" },
  search: { ...RUN, step: "integer", text: "text", rank: "number" },
} satisfies Record<string, SqlColumns>;

export type SqlTable = keyof typeof sqlTables;

/** The columns that depend on the set that a run is in, and so are in no part. */
export const SET_COLUMNS = {
  ...RUN,
  source: "name",
  task_id: "name",
  success: "boolean",
  reward: "number",
  reason: "text",
} as const;

/** The tables whose rows are kept. */
export const KEPT = ["runs", "steps", "calls", "threads", "metadata"] as const;

export type KeptTable = typeof KEPT[number];

function columnsIn(table: KeptTable, isText: boolean): SqlColumns {
  const all: SqlColumns = sqlTables[table];
  const own = Object.entries(all).filter(([name]) => !(name in SET_COLUMNS) && name !== "step");
  return Object.fromEntries(own.filter(([, type]) => (type === "text") === isText));
}

/** Every part also has the columns `run`, `step` and `place`, which together name a row. */
export const parts: Record<string, SqlColumns> = {
  ...Object.fromEntries(KEPT.map((table) => [`${table}_facts`, columnsIn(table, false)])),
  ...Object.fromEntries(
    (["runs", "steps", "calls"] as const).map((table) => [`${table}_text`, columnsIn(table, true)]),
  ),
  search_words: { words: "text" },
  search_text: { speaker: "name", pieces: "text" },
};

/** FTS5's table. A row's id is its run, shifted by `STEP_BITS`, plus its step. */
export const SEARCH_INDEX = "search_index";
export const STEP_BITS = 24;

const AFFINITIES = {
  name: "text",
  text: "text",
  time: "text",
  integer: "integer",
  boolean: "integer",
  number: "real",
  any: "",
};

export function definitionOf(columns: SqlColumns): string {
  return Object.entries(columns).map(([name, type]) => `"${name}" ${AFFINITIES[type]}`).join(", ");
}

export const partDefinitions: string[] = [
  ...Object.entries(parts).map(([name, columns]) =>
    `CREATE TABLE ${name} (run integer, step integer, place integer, ${
      definitionOf(columns)
    }, unique (run, step, place))`
  ),
  `CREATE VIRTUAL TABLE ${SEARCH_INDEX} using fts5(text)`,
];

export const partRemovals: string = [
  ...Object.keys(parts).map((name) => `delete from ${name} where run = old.run;`),
  `delete from ${SEARCH_INDEX} where rowid >= old.run << ${STEP_BITS} and rowid < (old.run + 1) << ${STEP_BITS};`,
].join(" ");
