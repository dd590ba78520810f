import * as z from "zod";
import { sqlTables } from "../../catalog/tables/layout.ts";
import { excerpt } from "../../model/text.ts";
import { offset, page, paging, runsOrRecorded, skippedLines, skippedOutput, tool } from "../common/tool.ts";
import { query, queryOptions } from "./query.ts";
import type { QueryRow } from "./types.ts";

const LONGEST_CELL = 2000;

const tables = Object.entries(sqlTables).map(([name, columns]) => `${name}(${Object.keys(columns)})`);

export const tools = {
  sql: tool({
    description:
      `Run one read-only SQLite select over runs. Free. Tables join on trajectory and step: ${
        tables.join("; ")
      }. ` +
      "For full text, use: from search where text match '…'. A key names its run in the other tools.",
    effect: "read",
    input: queryOptions.pick({ since: true, where: true }).extend({
      sql: z.string(),
      runs: runsOrRecorded,
      offset,
    }),
    output: z.object({
      columns: z.array(z.string()),
      rows: z.array(z.record(z.string(), z.union([z.string(), z.number(), z.null()]))),
      ...paging,
      skipped: skippedOutput,
    }),
    async run({ sql, runs, offset, ...options }, { source, signal }) {
      const result = await query(await source(runs), sql, { ...options, signal });
      const short = (cell: QueryRow[string]) =>
        typeof cell === "string" && cell.length > LONGEST_CELL ? excerpt(cell, LONGEST_CELL) : cell;
      const [rows, paged] = page(
        result.rows,
        offset,
        (row) => Object.fromEntries(result.columns.map((name) => [name, short(row[name])])),
      );
      return { columns: result.columns, rows, ...paged, skipped: skippedLines(result.skipped) };
    },
  }),
};
