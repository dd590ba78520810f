import assert from "node:assert/strict";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import {
  callRows,
  exportRuns,
  hitRows,
  loadTrajectories,
  loadTrajectory,
  runRows,
  scanMotif,
  stepRows,
} from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { shared, testNeeding } from "../support/needs.ts";
import { failures, key, sampleRun } from "./sample.ts";

const said = (
  { thread, role, text, toolCalls },
) => [thread, role, text, toolCalls.map(({ name, input }) => [name, input])];
const redacted = (value) => JSON.parse(JSON.stringify(value).replaceAll(key, "[REDACTED:anthropic-key]"));

Deno.test("rows are flat, join on the run's id, and pair each call with its result", async () => {
  const run = sampleRun();
  const [summary] = await runRows(run);
  assert.deepEqual(
    [
      summary.trajectory,
      summary.success,
      summary.steps,
      summary.tool_calls,
      summary.input_tokens,
      summary.cost,
    ],
    ["build/1", false, 11, 3, 240, 0.75],
  );
  assert.deepEqual([summary.started_at, summary.duration_ms], ["2026-01-05T00:00:00.000Z", 9000]);
  const steps = await stepRows(run);
  assert.deepEqual([steps[4].chosen, steps[7].agent, steps[0].input_tokens], ["ask", "helper", null]);
  assert.deepEqual(
    (await callRows(run)).map((
      { tool, result_step, failed, duration_ms },
    ) => [tool, result_step, failed, duration_ms]),
    [["bash", 3, true, 1000], ["helper", 8, false, 3000], ["submit", null, null, null]],
  );
  const hits = [{
    trajectory: "build/1",
    key: (await runRows(run))[0].key,
    step: 3,
    motif: "failure",
    severity: "warning",
    note: "Private reason",
  }];
  assert.deepEqual([...await hitRows(run, { motifs: failures })], hits);
  assert.deepEqual([...await hitRows(await scanMotif(run, failures))], hits);
});

Deno.test("rows keep to the part in focus, with its step numbers", async () => {
  assert.deepEqual((await stepRows(sampleRun(), { from: 2, to: 3 })).map(({ step }) => step), [2, 3]);
  assert.deepEqual((await callRows(sampleRun(), { from: 2, to: 2 })).map(({ result_step }) => result_step), [
    3,
  ]);
});

Deno.test("no text format holds a secret, nor any of a run's words under text: false", async () => {
  using folder = tempFolder();
  for (const format of ["csv", "otlp", "messages"]) {
    for (const text of [true, false]) {
      const { files } = await exportRuns(sampleRun(), { format, text, motifs: failures, cwd: folder.path });
      const written = files.map(({ path }) => Deno.readTextFileSync(folder.at(path))).join("");
      assert.ok(!written.includes(key), format);
      assert.equal(written.includes("[REDACTED:anthropic-key]"), text, format);
      assert.equal(/Private|careful|café|make|typo/.test(written), text, format);
      assert.match(written, /bash/);
    }
  }
});

Deno.test("no CSV cell starts a formula, and numbers stay numbers", async () => {
  using folder = tempFolder();
  const texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " \n=1", "＝1"];
  const run = {
    id: "=cmd",
    reward: -1,
    messages: [...texts, 'a,"b"\r=c'].map((content) => ({ role: "user", content })),
  };
  await exportRuns(run, { format: "csv", out: folder.path });
  const read = (name) => parse(Deno.readTextFileSync(folder.at(name)), { columns: true });
  assert.deepEqual(read("steps.csv").map(({ text }) => text), [
    ...texts.map((text) => `'${text}`),
    'a,"b"\r=c',
  ]);
  assert.deepEqual(read("runs.csv").map(({ trajectory, reward }) => [trajectory, reward]), [["'=cmd", "-1"]]);
});

Deno.test("an OTLP export loads back with the same steps, threads, tokens and outcome", async () => {
  using folder = tempFolder();
  const run = redacted(sampleRun());
  await exportRuns(run, { format: "otlp", out: folder.at("trace.json") });
  const back = await loadTrajectory(folder.at("trace.json"));
  assert.deepEqual(back.steps.map(said), run.steps.map(said));
  for (const field of ["id", "task", "taskId", "outcome", "threads", "tools"]) {
    assert.deepEqual(back[field], run[field]);
  }
  for (const field of ["usage", "cost", "error", "decision", "reasoning"]) {
    assert.deepEqual(back.steps.map((step) => step[field]), run.steps.map((step) => step[field]));
  }
});

Deno.test("a messages export loads back as one run for each thread", async () => {
  using folder = tempFolder();
  const run = redacted(sampleRun());
  await exportRuns(run, { out: folder.at("messages.jsonl") });
  const [main, helper] = await loadTrajectories(folder.at("messages.jsonl"));
  assert.deepEqual(
    main.steps.map(said),
    run.steps.filter(({ thread, role }) => !thread && role !== "span").map(said),
  );
  assert.deepEqual([main.id, main.outcome, main.tools], [run.id, run.outcome, run.tools]);
  assert.deepEqual([helper.id, helper.steps.length], ["build/1/thread-1", 2]);
});

testNeeding("shared", "every corpus run keeps its calls and replies through OTLP", async () => {
  using folder = tempFolder();
  const runs = await loadTrajectories(join(shared, "corpus", "traces"));
  const some = [...Map.groupBy(runs, ({ source }) => source).values()].flatMap((ofFile) =>
    ofFile.slice(0, 3)
  );
  await exportRuns(some, { out: folder.at("otlp.jsonl") });
  const back = await loadTrajectories(folder.at("otlp.jsonl"));
  const course = ({ steps }) =>
    steps.filter(({ role }) => role === "assistant").map(({ toolCalls }) =>
      toolCalls.map(({ name }) => name)
    );
  assert.equal(back.length, some.length);
  some.forEach((run, index) => {
    assert.deepEqual(course(back[index]), course(run), run.source);
    // One file was spliced from several runs, and gives many results the same id.
    if (!run.source.includes("record-sampler")) {
      assert.equal(back[index].steps.length, run.steps.length, run.source);
    }
  });
});

Deno.test("a failed export leaves the earlier files, and none replaces its own source", async () => {
  const log = JSON.stringify([{ role: "user", content: "Hello" }]);
  using folder = tempFolder({ "log.jsonl": log, "out/runs.csv": "earlier" });
  const cwd = folder.path;
  await assert.rejects(exportRuns([], { format: "csv", out: "out", cwd }), /no run/);
  await assert.rejects(exportRuns("missing.json", { format: "csv", out: "out", cwd }), /missing\.json/);
  assert.deepEqual([...Deno.readDirSync(folder.at("out"))].map(({ name }) => name), ["runs.csv"]);
  assert.equal(Deno.readTextFileSync(folder.at("out/runs.csv")), "earlier");
  await assert.rejects(exportRuns("log.jsonl", { format: "otlp", out: "log.jsonl", cwd }), /would replace/);
  assert.equal(Deno.readTextFileSync(folder.at("log.jsonl")), log);
  await assert.rejects(
    exportRuns("log.jsonl", { format: "csv", out: "x.parquet", cwd }),
    /its name does not say/,
  );
});

Deno.test("the command says what it wrote and what it skipped", async () => {
  using folder = tempFolder({ "logs/a.json": [{ role: "user", content: "Hello" }], "logs/b.json": "{" });
  const { code, stdout } = await hindcast(["export", "logs", "-o", "steps.csv", "--no-text"], {
    cwd: folder.path,
  });
  assert.equal(code, 0);
  assert.match(stdout, /Exported 1 run[^]*steps\.csv \(1 row[^]*b\.json/);
  assert.doesNotMatch(Deno.readTextFileSync(folder.at("steps.csv")), /Hello/);
  const { stdout: json } = await hindcast(["export", "logs", "--json"], { cwd: folder.path });
  assert.deepEqual(JSON.parse(json).files.map(({ rows }) => rows), [1, 1, 0, 0]);
});

Deno.test("a step that ends before it starts has no duration", async () => {
  const run = sampleRun();
  const steps = run.steps.map((step) => ({ ...step, start: 2000, end: 1000 }));
  assert.ok((await stepRows({ ...run, steps })).every(({ duration_ms }) => duration_ms === null));
});
