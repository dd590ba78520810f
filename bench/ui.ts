// How long the UI's pages take on 100,000 runs and a run of 100,000 steps. Give a folder to keep its catalog.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { listRuns } from "../mod.ts";
import { openBrowser, startUi } from "../tests/views/support.ts";
import { printTable, timeCall } from "./measure.ts";
import { writeManyRuns } from "./support/many_runs.ts";
import { codingRun } from "./support/run_shapes.ts";

const PAGES = [
  "/runs",
  "/runs?q=hotel&show=failed&sort=steps",
  "/runs/<the 500th run of a file>",
  "/runs/long",
  "/runs/long/steps/90000",
  "/runs/long/transcript?page=900",
  "/causes",
  "/grid",
  "/trends",
  "/findings",
  "/motifs/repeated-call",
  "/motifs/repeated-call/review",
  "/search?text=77123x",
  "/sql?sql=select tool, count(*) from calls group by 1",
  "/diff?before=logs/0.jsonl&after=logs/1.jsonl",
];

const cwd = Deno.args[0] ?? Deno.makeTempDirSync({ prefix: "hindcast-bench-" });

/** Asks until no worker owes the page anything. */
async function completed(address: string): Promise<void> {
  while (true) {
    const response = await fetch(address);
    const text = await response.text();
    if (!response.ok) throw new Error(`${address}: ${text.split("<main")[1]}`);
    if (!/<main[^>]* aria-busy/.test(text)) return;
    await delay(250);
  }
}

try {
  if (!existsSync(join(cwd, "logs"))) {
    writeManyRuns(cwd);
    Deno.writeTextFileSync(join(cwd, "logs", "long.json"), codingRun(100_000));
  }
  const { key } = (await listRuns("logs/50.jsonl", { cwd })).runs[499];
  const pathOf = (page: string) => page.replace(/<.*>/, key);
  {
    await using indexing = await startUi(["logs"], cwd);
    for (const page of PAGES) await completed(indexing.at(pathOf(page)));
  }
  await using ui = await startUi(["logs"], cwd);
  await using browser = await openBrowser();
  const rows: (string | number)[][] = [];
  for (const page of PAGES) {
    const [start, ask] = [
      performance.now(),
      () => fetch(ui.at(pathOf(page))).then((response) => response.text()),
    ];
    const first = await timeCall(ask, 1);
    await completed(ui.at(pathOf(page)));
    const whole = performance.now() - start;
    rows.push([
      `\`${page}\``,
      first,
      whole,
      await timeCall(ask),
      await timeCall(() => browser.page.goto(ui.at(pathOf(page)))),
    ]);
  }
  printTable(
    "The UI, just started on 100,000 runs and a run of 100,000 steps that are in the catalog",
    ["Page", "First answer ms", "Complete ms", "Again ms", "Loaded in Chromium ms"],
    rows,
  );
} finally {
  if (Deno.args.length === 0) Deno.removeSync(cwd, { recursive: true });
}
