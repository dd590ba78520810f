import assert from "node:assert/strict";
import * as fc from "fast-check";
import * as hc from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { chat, ClaudeLog, smallSession } from "./claude_log.ts";

const lines = (...runs) => runs.map((messages) => `${JSON.stringify({ messages })}\n`).join("");
const sorry = { name: "sorry", description: "Apologises", match: { role: "assistant", text: "SORRY" } };
const keysOf = async (source, cwd) => (await hc.loadTrajectories(source, { cwd })).map(({ key }) => key);

/** The tasks of the runs that are labelled as failed, which a list and a load must agree on. */
async function failedTasks(source, cwd) {
  const listed = (await hc.listRuns(source, { cwd, failed: true })).runs.map(({ task }) => task).sort();
  assert.deepEqual(
    (await hc.loadTrajectories(source, { cwd, failed: true })).map(({ task }) => task).sort(),
    listed,
  );
  return listed;
}

Deno.test("a key is the same whatever is loaded with the run, in any order, and by any path", async () => {
  const twin = { id: "7/0", messages: chat("Book it.") };
  using folder = tempFolder({
    "a.json": twin,
    "b.json": twin,
    "c.jsonl": lines(chat("One"), chat("One"), chat("One", "No.")),
  });
  const cwd = folder.path;
  const together = await hc.loadTrajectories(["a.json", "b.json", "c.jsonl"], { cwd });
  assert.equal(new Set(together.map(({ key }) => key)).size, 5);
  const reversed = await hc.loadTrajectories(["c.jsonl", "b.json", "a.json"], { cwd });
  const named = (runs) => runs.map(({ id, key }) => `${id} ${key}`).sort();
  assert.deepEqual(named(reversed), named(together));
  assert.deepEqual(named((await hc.listRuns(".", { cwd })).runs), named(together));
  assert.deepEqual(await keysOf("b.json", cwd), [together[1].key]);
  Deno.symlinkSync(folder.at("b.json"), folder.at("link.json"));
  assert.deepEqual(await keysOf(["b.json", "link.json"], cwd), [together[1].key]);
  assert.equal((await hc.loadTrajectory(together[4].key, { cwd })).steps[1].text, "No.");
  await assert.rejects(
    hc.loadTrajectory(".#7/0", { cwd }),
    /2 runs whose id starts with "7\/0": .*a\.json#7\/0/,
  );
});

Deno.test("a run keeps its key and its label while it grows", async () => {
  const log = smallSession("s1");
  using folder = tempFolder({ "logs/chat.json": chat("Hi"), "logs/s1.jsonl": String(log) });
  const cwd = folder.path;
  const before = await keysOf("logs", cwd);
  await hc.labelRuns("logs", { success: false }, { cwd });
  folder.write("logs/chat.json", [...chat("Hi"), ...chat("And then?")]);
  folder.write("logs/s1.jsonl", String(log.user("More").reply("msg_9", "Yes.")));
  assert.deepEqual(await keysOf("logs", cwd), before);
  assert.equal((await failedTasks("logs", cwd)).length, 2);
});

Deno.test("labels, annotations and sessions stay with their runs however a file's lines are edited", async () => {
  const answers = fc.uniqueArray(fc.tuple(fc.constantFrom("A", "B"), fc.nat(3), fc.nat(3)), {
    minLength: 2,
    maxLength: 6,
    selector: String,
  });
  const edits = answers.chain((all) =>
    fc.tuple(fc.constant(all), fc.nat(all.length - 1), fc.shuffledSubarray(all, { minLength: 1 }))
  );
  await fc.assert(
    fc.asyncProperty(edits, async ([all, chosen, kept]) => {
      // Many runs open alike, and differ only in their last step.
      const write = (runs) =>
        lines(
          ...runs.map((
            [task, first, last],
          ) => [...chat(task, `SORRY ${first}`), ...chat("So?", `${[task, first, last]}`)]),
        );
      using folder = tempFolder({ "runs.jsonl": write(all) });
      const cwd = folder.path;
      const target = (await hc.loadTrajectories("runs.jsonl", { cwd }))[chosen];
      await hc.labelRuns(target, { success: false }, { cwd });
      await hc.annotate(target, 1, sorry, { cwd });
      await hc.startSession(target, { cwd, name: "one" });
      folder.write("runs.jsonl", write(kept));

      const expected = kept.includes(all[chosen]) ? [String(all[chosen])] : [];
      const endings = async (source, options) =>
        (await hc.loadTrajectories(source, { cwd, ...options })).map(({ steps }) => steps[3].text);
      assert.deepEqual(await endings("runs.jsonl", { failed: true }), expected);
      assert.deepEqual(await endings("one"), expected);
      const tested = await hc.testMotif(sorry, { cwd });
      assert.deepEqual([tested.annotations, tested.skipped.length], [expected.length, 1 - expected.length]);
    }),
    { seed: 7, numRuns: 40 },
  );
});

Deno.test("a run that takes another's file and id gets nothing of it, and the loss is said", async () => {
  const run = (last) => ({ id: "r", messages: [...chat("Book it.", "SORRY"), ...chat("So?", last)] });
  using folder = tempFolder({ "run.json": run("Booked.") });
  const cwd = folder.path;
  await hc.labelRuns("run.json", { success: false }, { cwd });
  await hc.annotate("run.json", 1, sorry, { cwd });
  await hc.startSession("run.json", { cwd, name: "one" });
  folder.write("run.json", run("Cancelled."));

  const now = await hc.loadTrajectory("run.json", { cwd });
  assert.equal(now.outcome, undefined);
  assert.match(now.warnings[0], /labelled here has changed or gone/);
  const session = await hc.listRuns("one", { cwd });
  assert.deepEqual([session.runs, session.skipped[0].reason], [
    [],
    "it no longer holds the run r, which has changed or gone.",
  ]);
  assert.equal((await hc.listRuns("run.json", { cwd, new: true })).runs.length, 1);
  const tested = await hc.testMotif(sorry, { cwd });
  assert.deepEqual([tested.annotations, tested.skipped[0].reason], [
    0,
    "its run is gone, or the run or the step has changed",
  ]);

  await hc.labelRuns("run.json", null, { cwd });
  assert.deepEqual((await hc.loadTrajectory("run.json", { cwd })).warnings, []);
});

Deno.test("what is stored follows a file that moves, but not a copy, nor an equal file that was there", async () => {
  using folder = tempFolder({
    "logs/a.json": chat("Hi", "SORRY"),
    "logs/twin.json": chat("Hi", "SORRY"),
    "old/.keep": "",
  });
  const cwd = folder.path;
  const labelled = async () =>
    (await hc.listRuns(".", { cwd, failed: true })).runs.map(({ source }) => source);
  await hc.labelRuns("logs/a.json", { success: false }, { cwd });
  await hc.annotate("logs/a.json", 1, sorry, { cwd });
  await hc.startSession("logs/a.json", { cwd, name: "one" });
  Deno.copyFileSync(folder.at("logs/a.json"), folder.at("logs/copy.json"));
  assert.deepEqual(await labelled(), [folder.at("logs/a.json")]);
  Deno.removeSync(folder.at("logs/copy.json"));

  Deno.renameSync(folder.at("logs/a.json"), folder.at("old/renamed.json"));
  assert.equal((await hc.loadTrajectory("one", { cwd })).source, folder.at("old/renamed.json"));
  assert.equal((await hc.testMotif(sorry, { cwd })).annotations, 1);
  assert.deepEqual(await labelled(), [folder.at("old/renamed.json")]);

  Deno.removeSync(folder.at("old/renamed.json"));
  assert.deepEqual(await labelled(), []);
  assert.match((await hc.listRuns("one", { cwd })).skipped[0].reason, /no longer exists/);
});

Deno.test("what is stored holds in a clone of the project", async () => {
  using folder = tempFolder({
    "app/.git/HEAD": "",
    "app/runs.jsonl": lines(chat("One"), chat("Two", "SORRY")),
  });
  await hc.labelRuns("runs.jsonl#runs-2", { success: false }, { cwd: folder.at("app") });
  await hc.annotate("runs.jsonl#runs-2", 1, sorry, { cwd: folder.at("app") });
  Deno.renameSync(folder.at("app"), folder.at("clone"));
  assert.deepEqual(await failedTasks("runs.jsonl", folder.at("clone")), ["Two"]);
  assert.equal((await hc.testMotif(sorry, { cwd: folder.at("clone") })).annotations, 1);
});

Deno.test("an annotation belongs to one of two runs with the same id and step, and can be removed", async () => {
  const run = (task) => ({ id: "7/0", messages: chat(task, "SORRY") });
  const motif = JSON.stringify(sorry);
  using folder = tempFolder({
    "logs/a.json": run("A"),
    "logs/b.json": run("B"),
    ".hindcast/motifs/sorry/motif.yaml": motif,
  });
  const cwd = folder.path;
  await hc.annotate("logs/b.json", 1, "sorry", { cwd });
  await hc.annotate("logs/b.json", 1, "sorry", { cwd, hit: false });
  const { annotations, disagreements } = await hc.testMotif("sorry", { cwd, runs: "logs" });
  assert.deepEqual([annotations, disagreements.map(({ source }) => source)], [1, [folder.at("logs/b.json")]]);

  await assert.rejects(hc.removeAnnotation("logs/a.json", 1, "sorry", { cwd }), /has no annotation/);
  const { code, stdout } = await hindcast(["motif", "annotate", "sorry", "logs/b.json", "1", "--remove"], {
    cwd,
  });
  assert.deepEqual([code, /Removed/.test(stdout)], [0, true]);
  assert.equal((await hc.listMotifs({ cwd })).motifs[0].annotations, 0);

  const { key } = await hc.annotate("logs/a.json", 1, "sorry", { cwd });
  Deno.removeSync(folder.at("logs/a.json"));
  await hc.removeAnnotation(key, 1, "sorry", { cwd });
  assert.deepEqual((await hc.testMotif("sorry", { cwd })).skipped, []);
});

Deno.test("joined lists keep each run's hits on it", async () => {
  using folder = tempFolder({ "a/run.json": chat("A", "SORRY"), "b/run.json": chat("B") });
  const [a, b] = [await hc.loadTrajectories(folder.at("a")), await hc.loadTrajectories(folder.at("b"))];
  const scan = await hc.scanMotif([...b, ...a, ...await hc.loadTrajectories(folder.at("a"))], sorry);
  assert.equal(new Set(scan.runs.map(({ id }) => id)).size, 2);
  assert.deepEqual(scan.hits.map(({ key }) => key), [a[0].key]);
  assert.deepEqual([a[0].id, b[0].id], ["run", "run"]);
  const variants = [true, false].map((success) => ({ ...a[0], outcome: { success } }));
  assert.equal(new Set((await hc.runRows(variants)).map(({ key }) => key)).size, 2);
});

Deno.test("two copies of a log are one run, and the longer is used", async () => {
  const log = smallSession("s1");
  using folder = tempFolder({ "a/s1.jsonl": String(log) });
  folder.write("b/backup.jsonl", String(log.user("More").reply("msg_9", "Yes.")));
  const cwd = folder.path;
  for (const source of [["a", "b"], ["b", "a"]]) {
    const { totals, skipped } = await hc.listRuns(source, { cwd });
    assert.deepEqual([totals.runs, totals.steps, totals.usage.output], [1, 8, 20]);
    assert.match(skipped[0].reason, /counts once/);
    assert.deepEqual(
      (await Array.fromAsync(hc.streamTrajectories(source, { cwd }))).map(({ steps }) => steps.length),
      [8],
    );
  }
});

Deno.test("a resumed log has the same tokens in every answer, whichever is read first", async () => {
  const parent = smallSession("z-parent");
  const resumed = new ClaudeLog("a-resumed", { at: "2025-11-02T10:00:00Z" }).user("Go on").reply(
    "msg_new",
    "Yes.",
  );
  using folder = tempFolder({
    ".hindcast/config.yaml": "",
    "logs/z.jsonl": String(parent),
    "logs/a.jsonl": `${parent}${resumed}`,
  });
  const options = { cwd: folder.path };
  const expected = [["a-resumed", 5], ["z-parent", 15]];
  const ofRows = (rows) => rows.map((row) => [row.trajectory, row.output_tokens]).sort();
  const joined = [
    await hc.loadTrajectory("logs/a.jsonl", options),
    await hc.loadTrajectory("logs/z.jsonl", options),
  ];
  for (
    const source of [
      "logs",
      "logs",
      ["logs/z.jsonl", "logs/a.jsonl"],
      await hc.loadTrajectories("logs", options),
      joined,
    ]
  ) {
    assert.deepEqual(ofRows(await hc.runRows(source, options)), expected);
    assert.deepEqual(
      (await hc.listRuns(source, options)).runs.map(({ id, usage }) => [id, usage.output]).sort(),
      expected,
    );
    assert.equal((await hc.runStats(source, options)).total.usage.output, 20);
    const sql = "select trajectory, sum(output_tokens) as output_tokens from steps group by 1";
    assert.deepEqual(ofRows((await hc.query(source, sql, options)).rows), expected);
  }
  assert.deepEqual(ofRows(await hc.runRows(hc.streamTrajectories("logs", options))), expected);
  assert.deepEqual(ofRows(await hc.runRows("logs/a.jsonl", options)), [["a-resumed", 20]]);
});

Deno.test("a result goes into the next function as it is, also after a trip through JSON", async () => {
  using folder = tempFolder({
    "logs/runs.jsonl": lines(chat("One"), chat("Two", "SORRY"), chat("Three", "SORRY")),
  });
  const options = { cwd: folder.path };
  const tasks = async (source) => (await hc.loadTrajectories(source, options)).map(({ task }) => task);
  const list = await hc.listRuns("logs", { ...options, where: "task~t", sort: "task" });
  for (const source of [list, list.runs, JSON.parse(JSON.stringify(list))]) {
    assert.deepEqual(await tasks(source), ["Three", "Two"]);
  }
  const scan = await hc.scanMotif(list, sorry, options);
  assert.deepEqual(await tasks(scan.hits), ["Three", "Two"]);
  assert.deepEqual(await tasks(await hc.query("logs", "select key from runs where task = 'One'", options)), [
    "One",
  ]);
  await assert.rejects(tasks(await hc.query("logs", "select count(*) from runs", options)), /name no runs/);

  const [hit] = structuredClone(scan.hits);
  assert.equal((await hc.inspectRun(hit, options)).text, "SORRY");
  assert.equal((await hc.annotate(hit, sorry, options)).key, hit.key);
  const scripted = {
    ...options,
    model: "openai:scripted",
    fetch: () => Response.json({ choices: [{ message: { content: "Fine." } }] }),
  };
  const { suspects: [suspect] } = await hc.diagnose(list.runs[0], options);
  assert.deepEqual((await hc.replay(suspect, scripted)).samples.map(({ text }) => text), ["Fine."]);
  assert.equal((await hc.replay(list.runs[0], hit, scripted)).key, hit.key);
  await assert.rejects(hc.replay(list.runs[1], hit, scripted), /That step is of run/);
});

Deno.test("a recorded run is shown and found by its name", async () => {
  using folder = tempFolder();
  const cwd = folder.path;
  await using model = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => Response.json({ choices: [{ message: { role: "assistant", content: "Scripted." } }] }),
  );
  const proxy = await hc.startProxy({
    cwd,
    env: { OPENAI_BASE_URL: `http://127.0.0.1:${model.addr.port}/v1` },
    onNote() {},
  });
  for (const name of ["ticket-42", "ticket-421"]) {
    const request = {
      method: "POST",
      headers: { "x-hindcast-run": name },
      body: JSON.stringify({ messages: chat(name).slice(0, 1) }),
    };
    await (await fetch(`${proxy.env.OPENAI_BASE_URL}/chat/completions`, request)).text();
  }
  await proxy.close();
  assert.match((await hindcast(["ls"], { cwd })).stdout, /ticket-42 .*ticket-42/);
  assert.equal((await hindcast(["label", "ticket-42", "fail"], { cwd })).code, 0);
  assert.deepEqual(await failedTasks("recorded:", cwd), ["ticket-42"]);
  assert.match((await hindcast(["inspect", "recorded:ticket-421"], { cwd })).stdout, /ticket-421/);
});

Deno.test("a deleted line's key and label pass to no run that opens alike or differs only in metadata", async () => {
  const run = (last, model) => ({
    messages: [...chat("Book it."), ...chat("So?", last)],
    metadata: { model },
  });
  const all = [run("Booked.", "a"), run("Booked.", "b"), run("Full.", "a")];
  const write = (runs) => runs.map((each) => `${JSON.stringify(each)}\n`).join("");
  using folder = tempFolder({ "runs.jsonl": write(all) });
  const cwd = folder.path;
  const [first, ...others] = await keysOf("runs.jsonl", cwd);
  await hc.labelRuns(`runs.jsonl#${first}`, { success: false }, { cwd });
  folder.write("runs.jsonl", write(all.slice(1)));
  assert.deepEqual(await keysOf("runs.jsonl", cwd), others);
  assert.deepEqual(await failedTasks("runs.jsonl", cwd), []);
});

Deno.test("a deleted file's label passes to no new file that only begins like it", async () => {
  using folder = tempFolder({ "logs/a.json": chat("Hi"), "logs/other.json": chat("Bye") });
  const cwd = folder.path;
  await hc.labelRuns("logs/a.json", { success: false }, { cwd });
  Deno.removeSync(folder.at("logs/a.json"));
  await new Promise((done) => setTimeout(done, 20));
  folder.write("logs/b.json", [...chat("Hi"), ...chat("And then?")]);
  assert.deepEqual(await failedTasks("logs", cwd), []);
});

Deno.test("a session finds all of its files after a move out of the project, however many", async () => {
  const files = Array.from({ length: 30 }, (_, n) => [`project/logs/${n}.json`, chat(`Task ${n}`)]);
  using folder = tempFolder({ "project/.hindcast/config.yaml": "", ...Object.fromEntries(files) });
  const cwd = folder.at("project");
  await hc.startSession("logs", { cwd, name: "all" });
  Deno.renameSync(folder.at("project/logs"), folder.at("archive"));
  await hc.listRuns(folder.at("archive"), { cwd });
  assert.equal((await hc.listRuns("all", { cwd })).runs.length, 30);
});

Deno.test("a list does not read labelled files elsewhere just because their runs open alike", async () => {
  const run = (last) => [...chat("Book it."), ...chat("So?", last)];
  using folder = tempFolder({ "last-year/a.json": run("Booked."), "today/a.json": run("Full.") });
  const [cwd, cache] = [folder.path, folder.at(".hindcast/cache")];
  await hc.labelRuns("last-year", { success: false }, { cwd });
  await hc.listRuns("last-year", { cwd });
  const hasRead = () =>
    [...Deno.readDirSync(cache)].some(({ name }) =>
      Deno.readTextFileSync(`${cache}/${name}`).includes("last-year")
    );
  assert.ok(hasRead());
  Deno.removeSync(cache, { recursive: true });
  assert.deepEqual(await failedTasks("today", cwd), []);
  assert.ok(!hasRead());
});
