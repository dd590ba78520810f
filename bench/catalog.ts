// Asks about 100,000 runs that are in the catalog already: from the library and the command line.

import * as hc from "../mod.ts";
import { cliCommand, printTable, timeCall, timeCommand } from "./measure.ts";
import { writeManyRuns } from "./support/many_runs.ts";

const cwd = Deno.args[0] ?? Deno.makeTempDirSync({ prefix: "hindcast-bench-" });

try {
  writeManyRuns(cwd);
  const where = ["domain=travel", "errors>0"];
  const asks: [string, () => Promise<unknown>][] = [
    [
      "`listRuns`, filtered and sorted, 50 rows",
      () => hc.listRuns("logs", { cwd, where, sort: "steps", limit: 50 }),
    ],
    ["`searchRuns`, a part of a word in one run", () => hc.searchRuns("logs", "77123x", { cwd })],
    ["`searchRuns`, a common phrase", () => hc.searchRuns("logs", "the best rated", { cwd })],
    [
      "`query`, a `group by` over all calls",
      () => hc.query("logs", "select tool, count(*) from calls group by 1", { cwd }),
    ],
  ];
  const rows: [string, number | undefined, number][] = [];
  for (const [name, ask] of asks) rows.push([name, await timeCall(ask, 1), await timeCall(ask)]);
  const ls = [
    "ls",
    "logs",
    ...where.flatMap((condition) => ["--where", condition]),
    "--sort",
    "steps",
    "--limit",
    "50",
  ];
  rows.push([
    "`ls`, the same rows, the whole command",
    undefined,
    (await timeCommand([...cliCommand, ...ls], { cwd })).ms,
  ]);
  printTable("100,000 runs in the catalog", ["Question", "First ms", "Again ms"], rows);
} finally {
  if (Deno.args.length === 0) Deno.removeSync(cwd, { recursive: true });
}
