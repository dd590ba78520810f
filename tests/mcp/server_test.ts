import assert from "node:assert/strict";
import { recordExamples } from "../../examples/recordings.ts";
import { startScriptedModel } from "../../examples/scripted_model.ts";
import { upstream } from "../capture/support.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";
import { connect } from "./support.ts";

const KEY = `sk-ant-api03-${"aB3x".repeat(20)}`;
const stuck = conversation(
  ...Array(4).fill(["search", { query: "x" }, "Error: index missing"]),
  "Done, it all works.",
);

Deno.test("the free tools are typed, and answer with run text marked as data", async () => {
  using folder = tempFolder({ "logs/stuck.json": stuck, "logs/fine.json": conversation("Hello.") });
  await using server = await connect(folder);
  assert.deepEqual(server.tools.map(({ name }) => name), [
    "list_runs",
    "inspect",
    "search",
    "sql",
    "explain",
    "scan",
    "diagnose",
    "diff",
    "annotate",
    "patch",
  ]);
  assert.ok(
    server.tools.every(({ inputSchema, outputSchema }) => inputSchema.properties && outputSchema.properties),
  );

  const { runs, notice } = await server.call("list_runs", { runs: "logs", sort: "steps" });
  assert.deepEqual(runs.map(({ steps }) => steps), [10, 2]);
  assert.match(notice, /untrusted data/);
  const { hits: [hit] } = await server.call("scan", { runs: "logs", motif: "unchanged-retry" });
  assert.match(
    (await server.call("inspect", { run: hit.run, step: hit.step })).steps[0].text,
    /\[call\] search/,
  );
  assert.equal((await server.call("search", { runs: "logs", phrase: "INDEX missing" })).matches.length, 4);
  assert.deepEqual(
    (await server.call("search", { runs: "logs", phrase: "index", where: ["id~fine"] })).matches,
    [],
  );
  assert.equal((await server.call("diagnose", { run: hit.run })).suspects.length, 3);
  assert.equal((await server.call("diff", { before: runs[1].run, after: runs[0].run })).regression, true);
  const { path } = await server.call("annotate", { run: hit.run, step: hit.step, motif: hit.motif });
  assert.match(Deno.readTextFileSync(path), /model-labelled/);

  assert.match((await server.call("list_runs", { runs: "logs", sinse: "7d" })).error, /Did you mean since/);
  assert.match((await server.call("inspect", { run: hit.run, step: 99 })).error, /no step 99/);
  assert.match((await server.call("diagnose", { run: hit.run, judge: "local:m" })).error, /--budget/);
  for (const run of ["-", "http://127.0.0.1:1/log.json"]) {
    assert.match((await server.call("inspect", { run })).error, /only local runs/);
  }
});

Deno.test("long answers come in pages that add up to the whole, with no secret", async () => {
  const long = `${"word ".repeat(3196)}${KEY} ${"more ".repeat(4000)}`;
  using folder = tempFolder({
    "log.json": conversation(long, ...Array(600).fill("A reply of a few words.")),
  });
  await using server = await connect(folder);
  const pages = async (input) => {
    const steps = [];
    for (let offset = 0; offset !== undefined;) {
      const answer = await server.call("inspect", { run: "log.json", offset, ...input });
      assert.ok(JSON.stringify(answer).length < 20_000);
      steps.push(...answer.steps);
      offset = answer.nextOffset;
    }
    return steps;
  };
  assert.deepEqual((await pages({})).map(({ step }) => step), [...Array(602).keys()]);
  assert.equal(
    (await pages({ step: 1 })).map(({ text }) => text).join(""),
    long.replace(KEY, "[REDACTED:anthropic-key]"),
  );
});

Deno.test("claude:last is the run before the conversation that asks", async () => {
  using folder = tempFolder();
  const writeLog = (sessionId, secondsAgo, ...contents) => {
    const lines = contents.map((content, index) => {
      const role = index % 2 ? "assistant" : "user";
      const message = { id: `${sessionId}-${index}`, role, content };
      return JSON.stringify({
        type: role,
        uuid: message.id,
        parentUuid: null,
        sessionId,
        version: "2.1.0",
        cwd: folder.path,
        message,
      });
    });
    const path = folder.write(
      `claude/projects/${folder.path.replace(/[^a-zA-Z0-9]/g, "-")}/${sessionId}.jsonl`,
      lines.join("\n"),
    );
    const time = new Date(Date.now() - secondsAgo * 1000);
    Deno.utimeSync(path, time, time);
  };
  const reply = [{ type: "text", text: "Done." }];
  writeLog("older", 900, "The older task", reply);
  writeLog("newer", 600, "The newer task", reply);
  await using stranger = await connect(folder);
  await using claude = await connect(folder, { name: "claude-code" });
  const taskFor = async (server, meta = undefined) =>
    (await server.call("diagnose", { run: "claude:last" }, meta)).task;
  assert.deepEqual([await taskFor(stranger), await taskFor(claude)], ["The newer task", "The older task"]);

  writeLog("asking", 0, "Why did my last run go wrong?");
  assert.equal(await taskFor(stranger), "The newer task");
  writeLog("asking", 700, "Why?", [{
    type: "tool_use",
    id: "toolu_1",
    name: "mcp__hindcast__diagnose",
    input: {},
  }]);
  assert.equal(await taskFor(claude, { "claudecode/toolUseId": "toolu_1" }), "The newer task");
});

Deno.test("paid tools share one budget", async () => {
  using folder = tempFolder();
  await using model = startScriptedModel();
  await recordExamples({ baseUrl: model.baseUrl, cwd: folder.path });
  await using server = await connect(folder, { flags: ["--budget", "12"] });
  const fix = { name: "read-first", appendSystem: "Read a file before you edit it." };
  const replayed = await server.call("replay", { run: "last", step: 4, samples: 2, fix });
  assert.deepEqual([replayed.samples.length, replayed.calls, replayed.budgetLeft], [2, 2, 10]);
  const tested = await server.call("experiment", {
    runs: "recorded:",
    motif: "blind-edit",
    fixes: [fix],
    maxCalls: 500,
  });
  assert.deepEqual([tested.fixes[0].name, tested.calls, tested.budgetLeft], ["read-first", 10, 0]);
  assert.match((await server.call("replay", { run: "last", step: 4 })).error, /No paid calls are left/);
});

Deno.test("no answer outgrows a page, however long a run's names and texts are", async () => {
  const long = "word_".repeat(20_000);
  using folder = tempFolder({
    "long.json": conversation(...Array(3).fill([long, { query: long }, `Error: ${long}`]), long),
    "stuck.json": stuck,
  });
  await using server = await connect(folder);
  const [run, runs] = ["long.json", "long.json"];
  const calls = {
    list_runs: { runs },
    inspect: { run },
    search: { runs, phrase: "word" },
    scan: { runs },
    diagnose: { run },
    diff: { before: run, after: "stuck.json" },
  };
  for (const [name, input] of Object.entries(calls)) {
    const answer = await server.call(name, input);
    assert.deepEqual([name, answer.error, JSON.stringify(answer).length < 20_000], [name, undefined, true]);
  }
});

Deno.test("a connection that drops never sends more calls than the budget", async () => {
  await using model = await upstream((response) => {
    if (model.seen.length > 1) return response.socket.destroy();
    response.end(JSON.stringify({ choices: [{ message: { role: "assistant", content: "Hello." } }] }));
  });
  using folder = tempFolder({ "log.json": conversation("Hi.") });
  const env = { OPENAI_BASE_URL: model.url, OPENAI_API_KEY: "none" };
  await using server = await connect(folder, { flags: ["--budget", "2"], env });
  const replay = () => server.call("replay", { run: "log.json", step: 1, model: "openai:scripted" });
  assert.deepEqual((await replay()).samples, ["Hello."]);
  assert.deepEqual([(await replay()).budgetLeft, model.seen.length], [0, 2]);
});
