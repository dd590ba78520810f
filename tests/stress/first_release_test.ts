// The files in tests/fixtures/v1/ and v1_logs/ are never made again: every release must open them as they are.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import * as hc from "../../mod.ts";
import { root } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { firstProject } from "./support.ts";

Deno.test("a store of format version 1 opens whole", async () => {
  using folder = firstProject();
  const options = { cwd: folder.path };

  const run = await hc.loadTrajectory("last", options);
  assert.deepEqual([run.id, run.steps.length, run.tools.length, run.warnings], ["e75ceff28394", 11, 4, []]);
  assert.equal(run.steps[10].text, "I fixed the bug in cart.js, and all tests pass.");
  assert.equal(JSON.parse(hc.requestAt(run, 10).body).messages.length, 10);
  assert.deepEqual([run.taskId, run.outcome], ["fixture", { success: false }]);

  const { annotations, disagreements, skipped } = await hc.testMotif("edits", options);
  assert.deepEqual([annotations, disagreements, skipped], [2, [], []]);

  const { list, scan } = await hc.showSession("first", options);
  assert.deepEqual([list.runs.map(({ id }) => id), scan.skipped], [[run.id], []]);

  const diff = await hc.diffDecisions("main", run, { ...options, motifs: ["edits"] });
  assert.deepEqual([diff.material, diff.changes], [false, []]);

  assert.ok(!(await hc.projectMotifs(options)).includes("broken-cache"));
  assert.ok(!(await hc.toHtml({ ...run, task: `acme_${"0f".repeat(16)}` }, options)).includes("acme_0f"));
});

/** A project in which release 0.1 labelled, annotated, saved and replayed runs of logs that have no ids of their own. */
function projectWithLogs() {
  const folder = tempFolder();
  cpSync(`${root}tests/fixtures/v1_logs`, folder.path, { recursive: true });
  Deno.renameSync(folder.at("store"), folder.at(".hindcast"));
  const findings = ".hindcast/sessions/pair/findings.json";
  folder.write(findings, Deno.readTextFileSync(folder.at(findings)).replaceAll("/project", folder.path));
  return folder;
}

Deno.test("what version 1 stored about logs opens, and from then on follows its runs", async () => {
  using folder = projectWithLogs();
  const options = { cwd: folder.path };
  const stored = () =>
    ["labels.jsonl", "motifs/sorry/annotations.jsonl", "sessions/pair/session.json"].map((name) =>
      Deno.readTextFileSync(folder.at(".hindcast", name))
    );
  const before = stored();
  const check = async () => {
    const labelled = (await hc.loadTrajectories("logs", options)).filter(({ outcome }) => outcome);
    assert.deepEqual(labelled.map(({ task, outcome }) => [task, outcome.success]), [
      ["Book flight b.", true],
      ["Task two.", false],
    ]);
    assert.deepEqual((await hc.loadTrajectories("pair", options)).map(({ task }) => task), [
      "Task two.",
      "Book flight b.",
    ]);
    const { annotations, disagreements, skipped } = await hc.testMotif("sorry", { ...options, runs: "logs" });
    assert.deepEqual([annotations, disagreements.map(({ note }) => note), skipped], [2, ["polite"], []]);
    const [tested] = hc.loadExperiment("last", options).steps;
    assert.equal((await hc.loadTrajectory(tested, options)).task, "Book flight b.");
  };
  await check();
  assert.equal((await hc.diffDecisions("main", "logs", { ...options, motifs: ["sorry"] })).material, false);
  assert.equal(hc.loadExperiment("last", options).fixes[0].verdict, "improved");
  assert.deepEqual(hc.loadReplay("last", options).samples.map(({ text }) => text), ["SORRY"]);
  const { list, scan } = await hc.showSession("pair", options);
  assert.deepEqual([list.totals.runs, scan.hits.length], [2, 2]);
  assert.equal((await hc.loadTrajectory(scan.hits[0], options)).task, "Task two.");

  folder.write("logs/chats.jsonl", Deno.readTextFileSync(folder.at("logs/chats.jsonl")).replace(/.*\n/, ""));
  Deno.renameSync(folder.at("logs/b.json"), folder.at("logs/b2.json"));
  await check();
  assert.deepEqual(stored(), before);

  await hc.annotate("logs/b2.json", 1, "sorry", options);
  await hc.removeAnnotation("logs/chats.jsonl#chats", 1, "sorry", options);
  const { annotations, disagreements } = await hc.testMotif("sorry", options);
  assert.deepEqual([annotations, disagreements], [1, []]);
});

Deno.test("any first use binds all that version 1 stored, before a file changes", async () => {
  using folder = projectWithLogs();
  const options = { cwd: folder.path };
  await hc.listRuns("logs/b.json", options);
  folder.write("logs/chats.jsonl", Deno.readTextFileSync(folder.at("logs/chats.jsonl")).replace(/.*\n/, ""));
  assert.equal((await hc.loadTrajectories("pair", options))[0].task, "Task two.");
  assert.equal((await hc.listRuns("logs", { ...options, failed: true })).runs[0].task, "Task two.");
});

Deno.test("a run's fingerprint, which stored labels hold, is as it always was", async () => {
  using folder = projectWithLogs();
  const { runs } = await hc.listRuns("logs/b.json", { cwd: folder.path });
  assert.equal(runs[0].fingerprint, "2.5817f3919e3c");
  folder.write("tagged.jsonl", '{"messages":[{"role":"user","content":"Hi"}],"metadata":{"team":"x"}}\n');
  const [tagged] = (await hc.listRuns("tagged.jsonl", { cwd: folder.path })).runs;
  assert.equal(tagged.fingerprint, "1.3ddbfed29d0c.1fb3c2");
});
