import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import * as hc from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { asLines, tempFolder } from "../support/folder.ts";
import { shopRuns } from "./shop.ts";

const fresh = shopRuns({ seed: 9 }).map(({ outcome: _outcome, ...run }) => run);

function project() {
  return tempFolder({
    ".hindcast/config.yaml": "",
    "runs.jsonl": asLines(shopRuns()),
    "new.jsonl": asLines(fresh),
  });
}

Deno.test("explain prints the ranked causes, and one cause in full", async () => {
  using folder = project();
  const run = (...args) => hindcast(["explain", "runs.jsonl", ...args], { cwd: folder.path });
  const { code, stdout } = await run();
  assert.equal(code, 0);
  assert.match(stdout, /44 of 120 runs failed\. 6 causes explain 44 of them, and none is unexplained/);
  assert.match(stdout, /1 +Gives a wrong figure in its answer, or leaves one out +10 +23%/);
  const explanation = await hc.explain("runs.jsonl", { cwd: folder.path });
  const { motif, runs } = JSON.parse((await run("--cause", "2", "--json")).stdout);
  assert.deepEqual([motif, runs.length], [explanation.causes[1].motif, explanation.causes[1].runs.length]);
  assert.match(
    (await run("--cause", "9")).stderr,
    /No cause has the number or name "9": these runs have 6 causes/,
  );
  const rows = (await hc.listRuns(explanation.causes[0], { cwd: folder.path })).runs;
  assert.deepEqual(rows.map(({ metadata }) => metadata.planted), Array(10).fill("wrong-figure"));
  assert.match(
    (await hindcast(["explain", "new.jsonl"], { cwd: folder.path })).stdout,
    /No outcome is known for the 120 runs/,
  );
});

Deno.test("a saved cause holds none of the runs' values, and gates new runs", async () => {
  using folder = project();
  const cwd = folder.path;
  await hindcast(["explain", "runs.jsonl", "--save"], { cwd });
  const saved = globSync(`${cwd}/.hindcast/motifs/*/motif.yaml`).map((path) => readFileSync(path, "utf8"));
  assert.equal(saved.length, 6);
  assert.doesNotMatch(saved.join(), /W41\d\d|example\.com|\b27\.5\b|task-\d/);
  const motif = "passes-wrong-order-id-to-issue-refund";
  const { code, stdout } = await hindcast(["scan", "new.jsonl", "--motif", motif, "--fail", "--json"], {
    cwd,
  });
  const planted = fresh.filter(({ metadata }) => metadata.planted === "wrong-order").map(({ id }) => id);
  assert.deepEqual([code, JSON.parse(stdout).hits.map(({ trajectory }) => trajectory)], [1, planted]);
  const again = await hindcast(["explain", "runs.jsonl", "--save", "1"], { cwd });
  assert.match(again.stdout, /6 causes explain 44 of them/);
  assert.match(again.stderr, /exists, and was left as it is/);
});

Deno.test("a cause knows a task by an id that comes from a label", async () => {
  const runs = shopRuns({ tasks: 3, repeat: 8, kinds: ["wrong-order"] });
  using folder = tempFolder({
    ".hindcast/config.yaml": "",
    "runs.jsonl": asLines(runs.map(({ taskId: _taskId, ...run }) => run)),
  });
  const options = { cwd: folder.path };
  for (const [taskId, own] of Map.groupBy(runs, ({ taskId }) => taskId)) {
    await hindcast(["label", ...own.map(({ id }) => `runs.jsonl#${id}`), "--task", taskId], options);
  }
  const { causes: [cause], failed } = await hc.explain("runs.jsonl", options);
  assert.equal((await hc.scanMotif("runs.jsonl", cause.motif, options)).hits.length, failed);
});

Deno.test("a page shows run text only as text, and leaves it out on request", async () => {
  const hostile = JSON.parse(JSON.stringify(shopRuns()).replaceAll("W73", "<img src=x>W73"));
  const explanation = await hc.explain(hostile);
  const html = await hc.toHtml(explanation);
  assert.match(html, /&lt;img src=x&gt;W73/);
  assert.doesNotMatch(html, /<img src=x/);
  assert.doesNotMatch(await hc.toHtml(explanation, { text: false }), /W73|W41/);
});

Deno.test("diagnose gives the contrast as its reason, and points to explain for many runs", async () => {
  using folder = project();
  const options = { cwd: folder.path };
  const { causes } = await hc.explain("runs.jsonl", options);
  for (const { runs: [{ trajectory, step, why }] } of causes) {
    const { suspects: [first] } = await hc.diagnose(`runs.jsonl#${trajectory}`, options);
    assert.deepEqual([first.step, first.why.split(" Compare step")[0]], [step, why.replaceAll("`", "")]);
  }
  const alone = fresh.find(({ metadata }) => metadata.planted === "wrong-amount");
  const { suspects } = await hc.diagnose(alone, { ...options, beside: "runs.jsonl" });
  assert.match(suspects[0].why, /passing runs pass .* Compare step \d+ of run-1-/);
  assert.match((await hindcast(["diagnose", "runs.jsonl"], options)).stderr, /"hindcast explain" says why/);
});

Deno.test("a report opens with the causes, and holds the steps that they cite", async () => {
  using folder = project();
  const { path } = await hc.writeReport("runs.jsonl", { cwd: folder.path });
  const page = readFileSync(path, "utf8");
  assert.ok(page.indexOf("6 causes explain 44") < page.indexOf(">Motifs<"));
  assert.match(page, /<a href="#[^"]+"[^>]*>10<\/a>/);
});

Deno.test("a saved cause is a hint, which fires once its mistake is made", async () => {
  using folder = project();
  const options = { cwd: folder.path };
  const cause = (await hc.explain("runs.jsonl", options)).causes.find(({ name }) =>
    /wrong `order_id`/.test(name)
  );
  await hc.saveCause(cause, options);
  const planted = fresh.filter(({ metadata }) => metadata.planted === "wrong-order").map(({ id }) => id);
  for (const hint of [cause.motif, cause.motif.name]) {
    const { firings } = await hc.testHint("new.jsonl", hint, options);
    assert.deepEqual(firings.map(({ trajectory }) => trajectory), planted);
  }
});
