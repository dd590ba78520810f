// The SQL that shows a set's runs, among all that a catalog holds, as the public tables.

import {
  definitionOf,
  KEPT,
  type KeptTable,
  parts,
  SEARCH_INDEX,
  SET_COLUMNS,
  type SqlColumns,
  sqlTables,
  STEP_BITS,
} from "../../catalog/tables/layout.ts";
import type { Needs } from "./statement.ts";

function keptTables(needs: Needs): [KeptTable, withText: boolean][] {
  return KEPT.filter((table) => needs.has(table)).map((
    table,
  ) => [table, needs.get(table)! && `${table}_text` in parts]);
}

export function partsFor(needs: Needs): string[] {
  const kept = keptTables(needs).flatMap((
    [table, withText],
  ) => [`${table}_facts`, ...withText ? [`${table}_text`] : []]);
  return needs.has("search") ? [...kept, SEARCH_INDEX] : kept;
}

function viewOf(table: KeptTable, withText: boolean): string {
  const columns = Object.entries(sqlTables[table] as SqlColumns).map(([name, type]) =>
    name in SET_COLUMNS
      ? `members."${name}"`
      : type !== "text"
      ? `facts."${name}"`
      : withText
      ? `texts."${name}"`
      : `null as "${name}"`
  );
  const texts = withText ? `left join ${table}_text as texts using (run, step, place)` : "";
  return `create temp view ${table} as select ${columns} from members join ${table}_facts as facts using (run) ${texts}`;
}

/** Makes the tables whose rows come with the question. A row of `members` starts with its run's name in `numbers`. */
export const GIVEN_TABLES: string = `
  create temp table members (entry integer, own_key text, ${definitionOf(SET_COLUMNS)}, run integer);
  create temp table hits (${definitionOf(sqlTables.hits)});
  create temp table labels (${definitionOf(sqlTables.labels)});`;

/** To run once those tables have their rows. */
export function viewsFor(needs: Needs): string {
  return [
    "update members set run = (select run from numbers where entry = members.entry and key = members.own_key)",
    "create index temp.members_run on members (run)",
    ...keptTables(needs).map(([table, withText]) => viewOf(table, withText)),
    `create temp view search as select trajectory, key, found.rowid & ${
      2 ** STEP_BITS - 1
    } as step, text, rank
      from ${SEARCH_INDEX} as found cross join members on run = found.rowid >> ${STEP_BITS}`,
  ].join(";");
}
