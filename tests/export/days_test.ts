import { parquetReadObjects } from "hyparquet";
import assert from "node:assert/strict";
import { copyFileSync, globSync, readFileSync, rmSync } from "node:fs";
import { exportRuns } from "../../mod.ts";
import { smallSession } from "../catalog/claude_log.ts";
import { sampleLogs } from "../cluster/logs.ts";
import { tempFolder } from "../support/folder.ts";

const TABLES = ["runs", "steps", "calls", "hits"];
const motifs = { name: "sorry", description: "Apologises", detect: ({ text }) => text.includes("Sorry") };

async function rowsIn(pattern) {
  const files = globSync(pattern).map((path) =>
    parquetReadObjects({ file: new Uint8Array(readFileSync(path)).buffer })
  );
  return (await Promise.all(files)).flat().sort((a, b) => a.key.localeCompare(b.key));
}

function project() {
  const folder = tempFolder(sampleLogs());
  const add = (source = "logs", more = {}) =>
    exportRuns(source, { cwd: folder.path, out: "days", byDay: true, motifs, ...more });
  const assertLikeOneExport = async () => {
    await exportRuns("logs", { cwd: folder.path, out: "once", motifs });
    for (const table of TABLES) {
      const rows = await rowsIn(folder.at("once", `${table}.parquet`));
      assert.ok(rows.length > 0);
      assert.deepEqual(await rowsIn(folder.at("days", table, "*", "*.parquet")), rows, table);
    }
  };
  return { ...folder, add, assertLikeOneExport };
}

Deno.test("tables by day hold each run once, under the day on which it began, however it was added", async () => {
  using folder = project();
  await folder.add(["logs/a", "logs/c", "logs/d"]);
  assert.deepEqual(globSync("*", { cwd: folder.at("days", "steps") }).sort(), [
    "day=2025-10-31",
    "day=2025-11-01",
  ]);
  const second = await folder.add();
  assert.deepEqual([second.runs, second.unchanged], [21, 3]);
  assert.deepEqual((await folder.add()).files, []);

  // One run of a part grows, and the other is copied, with the milliseconds of its times.
  const [stays, grows] = ["stays", "grows"].map((id) => smallSession(id, { at: "2025-11-05T10:00:00.123Z" }));
  for (const log of [stays, grows]) folder.write(`logs/${log.sessionId}.jsonl`, String(log));
  await folder.add();
  folder.write("logs/grows.jsonl", String(grows.user("Again").reply("msg_more", "Sorry.")));
  assert.equal((await folder.add("logs/grows.jsonl")).runs, 1);
  await folder.assertLikeOneExport();
});

Deno.test("an export mends what a stopped one left, and writes again what was removed", async () => {
  using folder = project();
  await folder.add();
  const day = folder.at("days", "steps", "day=2025-10-31");
  copyFileSync(`${day}/part-1-0.parquet`, `${day}/part-1-7.parquet`);
  rmSync(folder.at("days", "calls", "day=2025-11-01"), { recursive: true });
  assert.equal((await folder.add()).runs, 3);
  await folder.assertLikeOneExport();

  rmSync(folder.at("days", "_hindcast"), { recursive: true });
  await assert.rejects(folder.add(), /its index _hindcast\/day=.* is missing/);
  await folder.assertLikeOneExport();
});

Deno.test("of two exports at once, the earlier fails and leaves nothing", async () => {
  using folder = project();
  let later;
  const judge = {
    name: "scripted",
    async ask(_text, questions) {
      await (later ??= folder.add());
      return Object.fromEntries(Object.keys(questions).map((name) => [name, 0]));
    },
  };
  const asked = { name: "asked", description: "Asked", question: "Is it wrong?" };
  await assert.rejects(
    folder.add("logs", { motifs: asked, judge, cache: false }),
    /Another export has begun/,
  );
  await folder.assertLikeOneExport();
});

Deno.test("other motifs replace the hits, and what does not fit the tables is refused", async () => {
  using folder = project();
  await folder.add("logs", { text: false });
  assert.equal((await folder.add("logs", { text: false, motifs: [] })).runs, 24);
  assert.deepEqual(await rowsIn(folder.at("days", "hits", "*", "*.parquet")), []);
  await assert.rejects(
    folder.add(),
    /holds runs, steps, calls, hits, without text, and this export would add/,
  );
  await assert.rejects(folder.add("logs", { format: "csv" }), /Only a folder of Parquet tables/);
  await assert.rejects(folder.add("logs", { out: "a.csv", spark: "local" }), /A cluster writes only Parquet/);
  await assert.rejects(
    folder.add("logs", { spark: "local" }),
    /sorry cannot run on a cluster: it is a function/,
  );
  folder.write("days/_hindcast/day=2025-11-01.json", { version: 2 });
  await assert.rejects(folder.add("logs", { text: false }), /has format version 2, which is newer/);
});
