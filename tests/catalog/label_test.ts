import assert from "node:assert/strict";
import { importLabels, labelRuns, listRuns, loadTrajectories, loadTrajectory, scanMotif } from "../../mod.ts";
import { jsonl } from "../formats/support.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { chat, smallSession } from "./claude_log.ts";

const files = {
  "logs/a.json": chat("A"),
  "logs/many.jsonl": jsonl([{ id: "x1", messages: chat("X") }, { id: "y2", messages: chat("Y") }]),
};

async function labelsIn({ path }) {
  const runs = await loadTrajectories("logs", { cwd: path });
  return runs.map(({ outcome, taskId }) => [outcome?.success, taskId?.match(/^t.*/)?.[0]]);
}

Deno.test("label sets the outcome and task id, and leaves the file alone", async () => {
  using folder = tempFolder(files);
  const cwd = folder.path;
  const { code, stdout } = await hindcast(["label", "logs/a.json", "logs#y", "fail", "--task", "t1"], {
    cwd,
  });
  assert.deepEqual([code, stdout.includes("Labelled 2 runs: 2 fail, task t1.")], [0, true]);
  await labelRuns("logs/a.json", { success: true }, { cwd });
  assert.deepEqual(await labelsIn(folder), [[true, "t1"], [undefined, undefined], [false, "t1"]]);
  assert.equal(Deno.readTextFileSync(folder.at("logs/a.json")), JSON.stringify(chat("A")));
  assert.deepEqual((await listRuns("logs", { cwd, failed: true })).runs.map(({ id }) => id), ["y2"]);
  assert.deepEqual((await scanMotif("logs", undefined, { cwd })).runs.map(({ success }) => success), [
    true,
    undefined,
    false,
  ]);
  await hindcast(["label", "logs", "clear"], { cwd });
  assert.deepEqual((await labelsIn(folder)).flat().filter((value) => value !== undefined), []);
  assert.equal((await hindcast(["label", "logs", "maybe"], { cwd })).code, 2);
});

Deno.test("a label keeps to its own run, and follows it when its file moves", async () => {
  using folder = tempFolder({
    "one/run.json": chat("A"),
    "two/run.json": chat("A"),
    "s.jsonl": String(smallSession("s")),
  });
  const cwd = folder.path;
  await labelRuns(["one/run.json", "s.jsonl"], { success: false }, { cwd });
  assert.equal((await loadTrajectory("two/run.json", { cwd })).outcome, undefined);
  Deno.renameSync(folder.at("s.jsonl"), folder.at("two/moved.jsonl"));
  assert.deepEqual((await loadTrajectory("two/moved.jsonl", { cwd })).outcome, { success: false });
  await assert.rejects(labelRuns(chat("Hi"), { success: true }, { cwd }), /has no file/);
});

Deno.test("labels of format version 1 open past a torn line, and newer ones say to upgrade", async () => {
  const saved =
    '{"version":1,"id":"a","sou\n{"version":1,"id":"a","source":"logs/a.json","success":true,"taskId":"t1"}\n';
  using folder = tempFolder({ ...files, ".hindcast/labels.jsonl": saved });
  assert.deepEqual((await labelsIn(folder))[0], [true, "t1"]);
  folder.write(".hindcast/labels.jsonl", '{"version":3}');
  await assert.rejects(labelsIn(folder), /upgrade/);
});

const sheets = {
  "plain": "run,outcome,task\nlogs/a.json,pass,t1\nlogs/many.jsonl#y,fail,t2\n",
  "without a header": "logs/a.json,pass,t1\nlogs#y2,fail,t2",
  "from a spreadsheet":
    '\ufeffsep=;\r\nMy labels;;\r\n\r\nTask ID;Success;Run\r\n"t1";TRUE; a.json \r\n;;\r\nt2;FALSE;y2\r\n;;x1\r\n',
  "with tabs": "id\tresult\ttask_id\tnote\na\t1\tt1\tfine, really\ny2\t0\tt2\t\n",
};

for (const [form, text] of Object.entries(sheets)) {
  Deno.test(`a CSV labels runs: ${form}`, async () => {
    using folder = tempFolder({ ...files, "labels.csv": text });
    await importLabels("labels.csv", { cwd: folder.path, among: "logs" });
    assert.deepEqual(await labelsIn(folder), [[true, "t1"], [undefined, undefined], [false, "t2"]]);
  });
}

Deno.test("a CSV with a wrong row names its line and saves nothing", async () => {
  using folder = tempFolder(files);
  const faults = {
    "logs#x1,perhaps": /labels\.csv:3: the outcome "perhaps"/,
    "logs#q,pass": /labels\.csv:3: logs has no run "q"/,
    "logs/a.json,fail": /labels\.csv:3: run a has another label on line 2/,
  };
  for (const [row, message] of Object.entries(faults)) {
    folder.write("labels.csv", `run,outcome\nlogs/a.json,pass\n${row}\n`);
    await assert.rejects(importLabels("labels.csv", { cwd: folder.path }), message);
  }
  assert.equal((await hindcast(["label", "labels.csv"], { cwd: folder.path })).code, 2);
  assert.equal((await labelsIn(folder))[0][0], undefined);
});

Deno.test("a task id of 0 is kept, with an outcome or alone", async () => {
  using folder = tempFolder(files);
  const options = { cwd: folder.path };
  await labelRuns("logs/a.json", { success: true, taskId: 0 }, options);
  await labelRuns("logs#x1", { taskId: 0 }, options);
  assert.deepEqual((await loadTrajectories("logs", options)).map(({ taskId }) => taskId), [
    "0",
    "0",
    undefined,
  ]);
});
