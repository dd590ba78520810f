import assert from "node:assert/strict";
import * as hc from "../../mod.ts";
import { connect } from "../mcp/support.ts";
import { hindcast } from "../support/cli.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";
import { startUi } from "../views/support.ts";
import { chat, ClaudeLog, smallSession } from "./claude_log.ts";

const MOTIF = ".hindcast/motifs/sorry/motif.yaml";
const stuck = conversation(...Array(4).fill(["search", {}, "Error: no index"]), "Done.");
const twelve = (folder, run) => Array.from({ length: 12 }, (_, n) => [`logs/${folder}/${n}.json`, run]);
const htmlOf = async (ui, path) => await (await fetch(ui.at(path))).text();
const textOf = async (ui, path) =>
  (await htmlOf(ui, path)).replace(/<style.*?<\/style>/gs, "").replace(/<[^>]+>/g, " ").replace(/\s+/g, " ");

/** The new runs show the project's own motif, and the looping ones only motifs that it has switched off. */
const project = () =>
  tempFolder({
    ".hindcast/config.yaml":
      "disabledMotifs: [repeated-call, unchanged-retry, recurring-error, no-progress, false-success, ignored-error, decision-loop]",
    [MOTIF]: "description: Apologises\nseverity: error\nmatch: { text: SORRY }",
    ...Object.fromEntries([
      ...twelve("old", conversation("Fine.")),
      ...twelve("new", conversation("SORRY")),
      ...twelve("loops", stuck),
    ]),
  });

Deno.test("the library, the CLI, MCP and the UI give one answer in a project with motifs of its own", async () => {
  using folder = project();
  const cwd = folder.path;
  await using server = await connect(folder);
  await using ui = await startUi(["logs"], cwd);
  const cli = async (...args) => JSON.parse((await hindcast([...args, "--json"], { cwd })).stdout);
  const loaded = (source) => hc.loadTrajectories(source, { cwd });

  const scans = [
    await hc.scanMotif("logs", undefined, { cwd }),
    await hc.scanMotif(await loaded("logs"), undefined, { cwd }),
  ];
  for (const { hits } of [...scans, await cli("scan", "logs"), await server.call("scan", { runs: "logs" })]) {
    assert.deepEqual(hits.map(({ motif }) => motif), Array(12).fill("sorry"));
  }
  assert.match(await textOf(ui, "/runs"), /with hits 12\b/);
  assert.match(await textOf(ui, "/findings"), /sorry/);

  for (const [after, regression] of [["logs/new", true], ["logs/loops", false]]) {
    const diffs = [
      await hc.diffDecisions("logs/old", after, { cwd }),
      await hc.diffDecisions(await loaded("logs/old"), await loaded(after), { cwd }),
      await cli("diff", "logs/old", after),
      await cli("trace", "diff", "logs/old", after),
      await server.call("diff", { before: "logs/old", after }),
    ];
    const summaries = diffs[0].changes.map(({ summary }) => summary);
    for (const diff of diffs) {
      assert.deepEqual([diff.regression, diff.changes.map(({ summary }) => summary)], [
        regression,
        summaries,
      ]);
    }
    assert.equal(
      /with a regression/.test(await textOf(ui, `/diff?before=logs/old&after=${after}`)),
      regression,
    );
  }

  const sql = "select motif, count(*) as amount from hits group by 1";
  const queries = [
    await hc.query("logs", sql, { cwd }),
    await cli("sql", sql, "logs"),
    await server.call("sql", { sql, runs: "logs" }),
  ];
  for (const { rows } of queries) assert.deepEqual(rows, [{ motif: "sorry", amount: 12 }]);
  assert.match(await textOf(ui, `/sql?sql=${encodeURIComponent(sql)}`), /sorry 12/);

  const run = "logs/loops/3.json";
  const diagnoses = [
    await hc.diagnose(run, { cwd }),
    await cli("diagnose", run),
    await server.call("diagnose", { run }),
  ];
  const [first] = diagnoses[0].suspects;
  for (const { suspects } of diagnoses) {
    assert.deepEqual([suspects[0].step, suspects[0].why], [first.step, first.why]);
  }
});

Deno.test("the UI is fresh after a label, an edited motif, a new session and a grown sub-agent", async () => {
  using folder = project();
  const cwd = folder.path;
  const agent = new ClaudeLog("s1", { agentId: "a1", at: "2025-11-01T11:00:00Z" }).user("Look around");
  folder.write("logs/s1.jsonl", String(smallSession("s1")));
  folder.write("logs/s1/subagents/agent-a1.jsonl", String(agent));
  await using ui = await startUi(["logs"], cwd);
  const page = `/runs/${(await hc.loadTrajectory("logs/s1.jsonl", { cwd })).key}`;
  const changes = [
    [
      () => hc.labelRuns("logs/s1.jsonl", { success: false, taskId: "login-bug" }, { cwd }),
      page,
      /login-bug/,
    ],
    [
      () => folder.write(MOTIF, "description: Greets\nmatch: { text: welcome }"),
      "/runs",
      /with hits 1\b/,
    ],
    [
      () => folder.write(MOTIF, "description: Greets\nmatch: { text: Thanks }"),
      `${page}/steps/4`,
      /sorry +Thanks|sorry: Thanks/,
    ],
    [() => hc.startSession("logs/s1.jsonl", { cwd, name: "monday" }), "/sessions", /monday/],
    [
      () =>
        folder.write("logs/s1/subagents/agent-a1.jsonl", String(agent.reply("msg_a", "Found the needle."))),
      page,
      /Found the needle/,
    ],
  ];
  for (const [change, path, shown] of changes) {
    assert.doesNotMatch(await textOf(ui, path), shown);
    await change();
    assert.match(await textOf(ui, path), shown);
  }
  assert.match(await textOf(ui, "/search?text=needle"), /1 step matches/);
});

Deno.test("an address in the UI keeps its run, or says that it is gone", async () => {
  const run = (task, last = "Done.") => ({ id: "7/0", messages: [...chat(task), ...chat("So?", last)] });
  using folder = tempFolder({ ".hindcast/config.yaml": "", "logs/b.json": run("Book flight B.") });
  await using ui = await startUi(["logs"], folder.path);
  const [, address] = /href="(\/runs\/[^"]+)"/.exec(await htmlOf(ui, "/runs"));
  folder.write("logs/a.json", run("Book flight A."));
  assert.match(await textOf(ui, address), /Book flight B/);
  Deno.renameSync(folder.at("logs/b.json"), folder.at("logs/c.json"));
  assert.match(await textOf(ui, address), /Book flight B/);
  Deno.removeSync(folder.at("logs/c.json"));
  folder.write("logs/b.json", run("Book flight B.", "Cancelled."));
  assert.match(await textOf(ui, address), /has changed or gone/);
});

Deno.test("an experiment links to its own run, of two with one id", async () => {
  const run = (task) => ({ id: "7/0", messages: chat(task, "SORRY") });
  using folder = tempFolder({
    [MOTIF]: "description: Apologises\nmatch: { text: SORRY }",
    "logs/a.json": run("Flight A"),
    "logs/b.json": run("Flight B"),
  });
  const scripted = () => Response.json({ choices: [{ message: { content: "SORRY" } }] });
  const { id } = await hc.experiment("logs/b.json", "sorry", {
    cwd: folder.path,
    model: "openai:scripted",
    fetch: scripted,
  });
  await using ui = await startUi(["logs"], folder.path);
  const links = [...(await htmlOf(ui, `/experiments/${id}`)).matchAll(/href="(\/runs\/[^"]+)"/g)];
  assert.ok(links.length > 0);
  for (const [, link] of links) assert.match(await textOf(ui, link), /Flight B/);
});
