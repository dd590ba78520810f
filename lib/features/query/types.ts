import type { Skipped } from "../../model/result.ts";

/** One row of a query, by the names of its columns. SQLite writes true and false as 1 and 0. */
export type QueryRow = Record<string, string | number | null>;

/** What a query gave. It iterates over its rows, so that a chart takes it as its data. */
export interface QueryResult extends Iterable<QueryRow> {
  /** Names the result's view. */
  kind: "query";
  /** In order. A name that the statement gives twice has `:2` after it the second time. */
  columns: string[];
  /** In order. */
  rows: QueryRow[];
  /** The inputs that did not load, and the motifs that failed. */
  skipped: Skipped[];
}
