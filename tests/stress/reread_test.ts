// Release 0.1 made the store in tests/fixtures/v1_reread/, about logs that are now read differently. It annotated every
// step, with the file's name and the step's number as the note.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import * as hc from "../../mod.ts";
import { root } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";

function project() {
  const folder = tempFolder();
  cpSync(`${root}tests/fixtures/v1_reread`, folder.path, { recursive: true });
  Deno.renameSync(folder.at("store"), folder.at(".hindcast"));
  const findings = ".hindcast/sessions/saved/findings.json";
  folder.write(findings, Deno.readTextFileSync(folder.at(findings)).replaceAll("/project", folder.path));
  return folder;
}

Deno.test("annotations of version 1 stay with their steps, where those have new numbers, roles or calls", async () => {
  using folder = project();
  // A motif that fires on every step disagrees with each "no hit", and one that never fires with each "hit".
  const steps = {};
  Deno.removeSync(folder.at(".hindcast/motifs/reply/motif.yaml"));
  for (const fires of [true, false]) {
    const motif = { name: "reply", detect: () => fires };
    const { annotations, disagreements, skipped } = await hc.testMotif(motif, { cwd: folder.path });
    assert.deepEqual([annotations, skipped], [39, []]);
    for (const { note, step } of disagreements) steps[note] = step;
  }
  const moved = Object.entries(steps).filter(([note, step]) => !note.endsWith(` ${step}`));
  // The three tau2 runs share their two notes.
  assert.equal(Object.keys(steps).length, 35);
  assert.deepEqual(Object.fromEntries(moved), {
    "queued.jsonl 3": 4,
    "thread.jsonl.gz 4": 3,
    "thread.jsonl.gz 5": 4,
    ...Object.fromEntries([1, 2, 3, 4, 5].map((step) => [`ui.json ${step}`, step + 4])),
  });
});

Deno.test("labels, sessions and replays of version 1 still match their runs and steps", async () => {
  using folder = project();
  const options = { cwd: folder.path };
  const { runs, skipped } = await hc.listRuns("logs", options);
  assert.deepEqual([
    runs.filter(({ format, outcome }) => format !== "tau-bench" && outcome?.success).length,
    skipped,
  ], [8, []]);
  const run = await hc.loadTrajectory("saved", options);
  const { step, original } = hc.loadReplay("last", options);
  assert.deepEqual([step, original.index, run.steps[step].text], [9, 9, original.text]);
  const { scan } = await hc.showSession("saved", options);
  assert.deepEqual(scan.hits.filter(({ motif }) => motif === "reply").map(({ step }) => step), [5, 7, 9]);
});

Deno.test("a baseline of version 1 does not differ from its own runs, and says what it cannot compare", async () => {
  using folder = project();
  const options = { cwd: folder.path, motifs: ["reply"] };
  const diffs = {};
  for (
    const [name, logs] of Object.entries({
      main: "",
      react: "react.json",
      ui: "ui.json",
      rewound: "rewound.jsonl",
      tau2: "tau2.json",
    })
  ) {
    diffs[name] = await hc.diffDecisions(name, `logs/${logs}`, options);
    assert.deepEqual([diffs[name].changes, diffs[name].unchecked], [[], undefined], name);
  }
  assert.deepEqual([diffs.main.tasks, diffs.main.after.compared, diffs.tau2.tasks], [11, 11, 3]);
  assert.match(diffs.react.notes.join(), /from release 0\.1.*Save it again/);
});
