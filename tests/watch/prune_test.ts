import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { annotate, labelRuns, listRuns, openRecorder, prune, query, startSession } from "../../mod.ts";
import { until } from "../capture/support.ts";
import { hindcast } from "../support/cli.ts";
import { postSpans, traceId, traceSpans, watching } from "./support.ts";

/** Eight runs, of which number n is 10 - n days old. */
async function agedRuns() {
  const rig = await watching();
  const ids = Array.from({ length: 8 }, (_, number) => traceId(number));
  await postSpans(
    rig.url,
    ids.flatMap((_, number) => traceSpans(number, { question: `Question-${number}` })),
  );
  await rig.watcher.close();
  const fileOf = (id) => rig.folder.at(`.hindcast/runs/${id}.jsonl.gz`);
  const age = (path, days) => utimesSync(path, ...Array(2).fill(new Date(Date.now() - days * 864e5)));
  ids.forEach((id, number) => age(fileOf(id), 10 - number));
  const left = () =>
    ids.flatMap((id, number) => statSync(fileOf(id), { throwIfNoEntry: false }) ? number : []);
  return Object.assign(rig, { ids, fileOf, age, left, cwd: rig.folder.path });
}

Deno.test("prune deletes old runs, and spares what is labelled, annotated, saved, open or not its own", async () => {
  await using rig = await agedRuns();
  const { ids, cwd } = rig;
  await labelRuns(ids[0], { success: true }, { cwd });
  await annotate(ids[1], 1, "blind-edit", { cwd });
  await startSession(ids[2], { cwd });
  rig.folder.write(
    ".hindcast/experiments/cut.json",
    `{"version":2,"experiment":{"steps":[{"trajectory":"${ids[3]}"`,
  );
  rig.age(rig.folder.write(".hindcast/runs/notes.jsonl", "{}"), 99);
  await using recorder = openRecorder({ cwd });
  recorder.span("open", () => {});
  rig.age(rig.folder.at(`.hindcast/runs/${recorder.id}.jsonl`), 99);
  await query("recorded:", "select count(text) from steps", { cwd });

  const dry = await hindcast(["prune", "--max-age", "4.5d", "--dry-run"], { cwd });
  assert.match(dry.stdout, /Would delete \d runs/);
  assert.equal(rig.left().length, 8);
  const { removed, spared } = await prune({ cwd, maxAge: "4.5d" });
  assert.deepEqual([removed.map(({ id }) => id), spared], [ids.slice(4, 6), [
    recorder.id,
    ...ids.slice(0, 4),
  ]]);
  assert.deepEqual(rig.left(), [0, 1, 2, 3, 6, 7]);
  assert.ok(readdirSync(rig.folder.at(".hindcast/runs")).includes("notes.jsonl"));
  const catalog = readFileSync(rig.folder.at(".hindcast/cache/catalog.sqlite"), "latin1");
  assert.deepEqual([4, 6].map((number) => catalog.includes(`Question-${number}`)), [false, true]);
});

Deno.test("nothing is deleted until a limit is set, and a watch then keeps to it", async () => {
  await using rig = await agedRuns();
  const { cwd } = rig;
  await assert.rejects(prune({ cwd }), /No limit is set/);
  await rig.start();
  await rig.watcher.close();
  assert.equal((await listRuns(undefined, { cwd })).runs.length, 8);
  const room = rig.ids.slice(5).reduce((sum, id) => sum + statSync(rig.fileOf(id)).size, 0);
  rig.folder.write(".hindcast/config.yaml", `retention: { maxSize: ${room}B }`);
  await rig.start();
  await until(() => rig.notes.join().includes("Deleted 5 runs"));
  assert.deepEqual(rig.left(), [5, 6, 7]);
});
