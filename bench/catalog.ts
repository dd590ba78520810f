// Asks about 100,000 runs that are in the catalog already: from the library, the command line and the UI.

import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { serveUi } from "../lib/hosts/ui/server.ts";
import * as hc from "../mod.ts";
import { cliCommand, printTable, shared, timeCall, timeCommand } from "./measure.ts";

const [FILES, RUNS_PER_FILE] = [100, 1000];

const cwd = Deno.args[0] ?? Deno.makeTempDirSync({ prefix: "hindcast-bench-" });

/** AgentDojo's real runs, each with a ticket number of its own. */
function writeRuns(): void {
  const real = ["banking", "travel"].flatMap((suite) =>
    gunzipSync(Deno.readFileSync(join(shared, "outcomes", `agentdojo-${suite}.jsonl.gz`))).toString().trim()
      .split("\n")
  ).map((line) => JSON.parse(line));
  for (const folder of [".hindcast", "logs"]) Deno.mkdirSync(join(cwd, folder), { recursive: true });
  for (let file = 0; file < FILES; file++) {
    const lines = Array.from({ length: RUNS_PER_FILE }, (_, place) => {
      const number = file * RUNS_PER_FILE + place;
      const run = real[number % real.length];
      const messages = [...run.messages, { role: "user", content: `Close ticket T${number}X.` }];
      return JSON.stringify({ ...run, user_task_id: `task_${number}`, messages });
    });
    Deno.writeTextFileSync(join(cwd, "logs", `${file}.jsonl`), lines.join("\n"));
  }
}

try {
  writeRuns();
  const where = ["domain=travel", "errors>0"];
  await using ui = await serveUi("logs", { cwd, port: 0 });
  const page = (path: string) => fetch(new URL(path, ui.url)).then((reply) => reply.text());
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
    ["UI, a filtered page", () => page("/?q=hotel&show=failed&sort=steps")],
    ["UI, a search", () => page("/search?text=77123x")],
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
