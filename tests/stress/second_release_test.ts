// The command line wrote tests/fixtures/v2/ from the example agent and its scripted model, in a folder that is called
// /project there. The files are never made again: every release must open them as they are.

import assert from "node:assert/strict";
import { cpSync, globSync } from "node:fs";
import { savedReplies } from "../../lib/features/replay/saved.ts";
import { digestOf } from "../../lib/model/digest.ts";
import { readConfig } from "../../lib/store/config.ts";
import { RunIndex } from "../../lib/store/run_index.ts";
import * as hc from "../../mod.ts";
import { hindcast, root } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";

const RULE = "Read a file before you edit it.";
/** The suite's last try, which the annotations, the replay, the extracts and the baseline `one` are of. */
const LAST_TRY = "2fa0f408f9aa";
const ofSuite = { where: "eval=d10bb2c6" };

Deno.test("a store of format version 2 opens whole, in a project that has moved", async (test) => {
  using folder = tempFolder();
  cpSync(`${root}tests/fixtures/v2`, folder.path, { recursive: true });
  const store = folder.at(".hindcast");
  Deno.renameSync(folder.at("store"), store);
  const options = { cwd: folder.path };

  await test.step("runs of a suite, with a fix, played back, proxied and traced", async () => {
    const runs = await hc.loadTrajectories("recorded:", options);
    assert.deepEqual([runs.length, runs.flatMap(({ steps }) => steps).length], [22, 284]);
    assert.deepEqual(runs.flatMap(({ warnings }) => warnings), []);
    const run = (start) => runs.find(({ id }) => id.startsWith(start));
    const { key, taskId, outcome, metadata } = run(LAST_TRY);
    assert.deepEqual([key, taskId, outcome.success], ["ae572aabe14d3b86afdc", "months", true]);
    assert.deepEqual(metadata, { suite: "suite", variant: "default", eval: "d10bb2c6" });
    assert.equal(JSON.parse(hc.requestAt(run(LAST_TRY), 4).body).messages.length, 4);
    assert.ok(run("eab576").steps[0].text.endsWith(RULE));
    const posted = { success: false, reason: "Still broken", scores: { stars: 1 } };
    assert.deepEqual([run("c0f013").outcome, run("145fc9").outcome.reason], [posted, posted.reason]);
    assert.equal((await hc.listRuns("cc2a7defcbb0", options)).runs[0].replayed, "playback");
  });

  await test.step("the config", async () => {
    assert.deepEqual(await readConfig(store), {
      version: 1,
      model: "openai:scripted-1",
      maxCalls: 200,
      endpoints: ["GATEWAY_URL"],
      disabledMotifs: ["broken-cache"],
      thresholds: { loop: 5 },
      secretPatterns: ["acme_[0-9a-f]{32}"],
      retention: { maxSize: "10GB" },
      prices: { "house-model": { input: 1, output: 2 } },
    });
  });

  await test.step("labels, annotations and a sheet of a motif's rate", async () => {
    const { runs } = await hc.listRuns("logs", options);
    assert.deepEqual(runs.map(({ taskId, outcome }) => [taskId, outcome.success]), [
      ["imported", true],
      ["imported", true],
    ]);
    for (const [motif, amount] of Object.entries({ "blind-edit": 2, "my-own": 1 })) {
      const { annotations, disagreements, skipped } = await hc.testMotif(motif, options);
      assert.deepEqual([annotations, disagreements, skipped], [amount, [], []]);
    }
    const { labelled, toLabel } = await hc.motifRate("recorded:", "blind-edit", { ...options, sample: 4 });
    assert.deepEqual([labelled, toLabel.length], [2, 2]);
  });

  await test.step("a session and its findings", async () => {
    const { list, scan } = await hc.showSession("bad", options);
    assert.deepEqual([list.runs.length, scan.hits.length, scan.skipped], [2, 12, []]);
    assert.equal((await hc.loadTrajectory(scan.hits[0], options)).outcome.success, false);
  });

  await test.step("baselines of a set and of one run", async () => {
    const comparing = { ...options, motifs: ["never-calls-read-file"] };
    const sets = await hc.diffDecisions("main", "recorded:", { ...comparing, ...ofSuite, causes: true });
    assert.deepEqual([sets.changes, sets.editedMotifs], [[], []]);
    assert.deepEqual(sets.causes.map(({ runs, before }) => [runs, before]), [[12, 12]]);
    const runs = await hc.diffDecisions("one", LAST_TRY, comparing);
    assert.deepEqual([runs.kind, runs.changes], ["run-diff", []]);
  });

  await test.step("a saved cause, a motif and a hint", async () => {
    const { hits } = await hc.scanMotif("recorded:", "never-calls-read-file", { ...options, ...ofSuite });
    assert.equal(hits.length, 12);
    assert.deepEqual((await hc.scanMotif(LAST_TRY, "my-own", options)).hits.map(({ step }) => step), [
      6,
      10,
      16,
    ]);
    const { code, stdout } = await hindcast(["hint", "test", "nudge", LAST_TRY], options);
    assert.deepEqual([code, stdout.includes("That call failed.")], [0, true]);
  });

  await test.step("an experiment, a search for a fix and a replay, with their samples", async () => {
    folder.write(
      "prompt.txt",
      "You are a coding agent. Fix the bug that the user reports, and be quick about it.\n",
    );
    const saved = [["626027d0", 18, RULE], ["ad91125d", 60, "call `read_file` before you answer."]];
    for (const [id, calls, added] of saved) {
      const { fixes, steps } = hc.loadExperiment(id, options);
      const { replies, skipped } = savedReplies(id, options);
      assert.deepEqual([fixes[0].verdict, replies.length, skipped], ["improved", calls, []]);
      for (const cited of [steps[0], replies[0]]) {
        assert.equal((await hc.loadTrajectory(cited, options)).steps[cited.step].role, "assistant");
      }
      assert.ok((await hc.applyFix(id, { ...options, in: "prompt.txt" })).patch.includes(added));
    }
    assert.equal(hc.loadReplay("80d67f77", options).samples.length, 2);
  });

  await test.step("a fix as data, and one as edited extracts", async () => {
    for (const [fix, added] of [["read-first", RULE], [folder.at("parts"), "Read first."]]) {
      const { code, stdout, stderr } = await hindcast([
        "replay",
        LAST_TRY,
        "--step",
        "4",
        "--fix",
        fix,
        "--dry-run",
        "--json",
      ], options);
      assert.equal(code, 0, stderr);
      assert.ok(stdout.includes(added), stdout);
    }
  });

  await test.step("the tries of a suite", async () => {
    // The file's name starts with a digest of the suite's folder and name.
    const [tries] = globSync("suites/*", { cwd: store });
    const prefix = digestOf(`${folder.path}\0suite`, 8);
    Deno.renameSync(`${store}/${tries}`, `${store}/suites/${prefix}${tries.slice(tries.indexOf("-"))}`);
    const { estimate } = await hc.runSuite(folder.at("suite.yaml"), { ...options, dryRun: true });
    assert.deepEqual([estimate.tries, estimate.calls, estimate.usage.output], [18, 111, 5310]);
  });

  await test.step("what watch remembers", async () => {
    const { alerts, open } = await hc.listAlerts(options);
    assert.deepEqual([alerts.map(({ name, step }) => `${name} ${step}`), open], [
      ["blind-edit 6", "blind-edit 4", "blind-edit 6", "blind-edit 4"],
      [],
    ]);
    // A watch that was started would forget these for their age.
    using index = new RunIndex(store);
    assert.equal(index.shelf("names").get("ticket-1"), "c0f0131c6d71");
    assert.deepEqual(index.shelf("waiting").get("ticket-2"), { success: true, reason: "Came early" });
  });

  await test.step("tables by day, which can be added to", async () => {
    const out = folder.at("tables");
    await hc.exportRuns([LAST_TRY, "eab576044385"], { ...options, out, byDay: true, motifs: "blind-edit" });
    const { parts } = JSON.parse(Deno.readTextFileSync(`${out}/_hindcast/day=2027-01-03.json`));
    assert.equal(Object.values(parts).flatMap(Object.keys).length, 3);
    assert.equal(globSync("runs/*/*.parquet", { cwd: out }).length, Object.keys(parts).length);
  });

  await test.step("the user's credential sources and approvals", async () => {
    const approvals = "user/hindcast/addresses.jsonl";
    const dotenv = folder.write(".env", "GATEWAY_URL=https://gateway.example.com/v1\n");
    folder.write(
      approvals,
      Deno.readTextFileSync(folder.at(approvals)).replace('"/project/.env"', JSON.stringify(dotenv)),
    );
    const env = { XDG_CONFIG_HOME: folder.at("user"), GATEWAY_KEY: "none" };
    const { endpoints } = JSON.parse((await hindcast(["auth", "--json"], { ...options, env })).stdout);
    const { status, credential } = endpoints.find(({ origin }) => origin === "https://gateway.example.com");
    assert.deepEqual([status, credential], ["ready", "GATEWAY_KEY in the environment"]);
  });
});
