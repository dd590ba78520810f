import * as z from "zod";
import { sqlTables } from "../../catalog/tables/layout.ts";
import { RECORDED } from "../../load/sources/schemes.ts";
import { command, runsOr } from "../common/command.ts";
import { query, queryOptions } from "./query.ts";

export const commands = {
  sql: command({
    args: {
      sql: z.string().describe(`one select over ${Object.keys(sqlTables).join(", ")}`),
      runs: runsOr("the recorded runs"),
    },
    options: queryOptions,
    examples: [
      'sql "select tool, count(*), avg(failed) from calls group by 1" logs/',
      `sql "select trajectory, step from search where text match 'refund'" claude:`,
    ],
    run: ({ sql, runs = RECORDED }, options) => query(runs, sql, options),
  }),
};
