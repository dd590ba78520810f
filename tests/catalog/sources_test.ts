import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { createSession } from "../../lib/store/sessions.ts";
import {
  listRuns,
  loadTrajectories,
  loadTrajectory,
  openRecorder,
  scanMotif,
  streamTrajectories,
} from "../../mod.ts";
import { jsonl } from "../formats/support.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { chat, ClaudeLog, smallSession } from "./claude_log.ts";

const idsOf = (runs) => runs.map(({ id }) => id);
const many = (...ids) => jsonl(ids.map((id) => ({ id, task: `Task ${id}`, messages: chat(`Task ${id}`) })));

Deno.test("paths, globs, file URLs and lists of them name runs", async () => {
  using folder = tempFolder({
    "a.json": chat("A"),
    "b#1.json": chat("B"),
    "sub/[c].json": chat("C"),
    "x.txt": "x",
  });
  const ids = async (source) => idsOf(await loadTrajectories(source, { cwd: folder.path }));
  assert.deepEqual(await ids("**/*.json"), ["a", "b#1", "[c]"]);
  assert.deepEqual(await ids("s*"), ["[c]"]);
  assert.deepEqual(await ids(folder.at("a.*")), ["a"]);
  assert.deepEqual(await ids(["sub/[c].json", "b#1.json"]), ["[c]", "b#1"]);
  assert.deepEqual(await ids(pathToFileURL(folder.at("b#1.json"))), ["b#1"]);
  assert.deepEqual(await ids(["a.json", "."]), ["a", "b#1", "[c]"], "a run named twice comes once");
  assert.equal((await loadTrajectories(["a.json", "x.txt"], { cwd: folder.path })).skipped.length, 1);
});

Deno.test("data in memory loads, and loaded runs pass through with what was skipped", async () => {
  assert.equal((await loadTrajectory({ task: "T", messages: chat("Hi") })).task, "T");
  assert.equal((await loadTrajectory(chat("Hi"))).id, (await loadTrajectory(chat("Hi"))).id);
  assert.equal(new Set(idsOf(await loadTrajectories([chat("Hi"), chat("Hi"), chat("Ho")]))).size, 3);
  using folder = tempFolder({ "a.json": chat("A"), "b.txt": "b" });
  assert.equal((await scanMotif(await loadTrajectories(folder.path))).skipped.length, 1);
  assert.equal((await scanMotif(streamTrajectories(folder.path))).skipped.length, 1);
  await assert.rejects(loadTrajectory(undefined), /Expected runs/);
});

Deno.test("a URL loads, and its query stays out of the run", async () => {
  const body = gzipSync(String(smallSession("s")));
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    ({ url }) =>
      /\/(open|log\?signature=abc)$/.test(url) ? new Response(body) : new Response("No", { status: 404 }),
  );
  const origin = `http://127.0.0.1:${server.addr.port}`;
  const run = await loadTrajectory(`${origin}/log?signature=abc`);
  assert.deepEqual([run.id, run.source], ["s", undefined]);
  assert.equal((await loadTrajectory(`${origin}/open#s`)).source, `${origin}/open`);
  await assert.rejects(loadTrajectory(new URL(`${origin}/other`)), /other: the server answered 404/);
});

Deno.test("a dash reads stdin", async () => {
  const { stdout } = await hindcast(["ls", "-", "--json"], { stdin: String(smallSession("s")) });
  assert.deepEqual(JSON.parse(stdout).runs.map(({ id, source }) => [id, source]), [["s", undefined]]);
});

Deno.test("source#id picks one run of many", async () => {
  using folder = tempFolder({
    "logs/one.jsonl": many("ab", "abc", "xy"),
    "logs/two.jsonl": many("ab", "zz"),
  });
  const open = (name) => loadTrajectory(name, { cwd: folder.path });
  assert.equal((await open("logs/one.jsonl#ab")).id, "ab");
  assert.equal((await open("logs/one.jsonl#x")).id, "xy");
  assert.equal((await open("logs#z")).source, folder.at("logs/two.jsonl"));
  await assert.rejects(open("logs/one.jsonl#a"), /2 runs whose id starts with "a": ab, abc/);
  await assert.rejects(open("logs#ab"), /2 runs whose id starts with "ab": .*one.jsonl#ab, .*two.jsonl#ab/);
  await assert.rejects(open("logs#q"), /no run whose id/);
  await assert.rejects(open("logs"), /holds several runs.*one\.jsonl#ab/);
});

Deno.test("the run of every hit can be opened, though files share ids", async () => {
  using folder = tempFolder({ "one.jsonl": many("1", "1"), "two.jsonl": many("1") });
  const everywhere = { name: "asked", description: "", detect: ({ role }) => role === "user" };
  const { hits, runs } = await scanMotif(folder.path, everywhere);
  assert.deepEqual(hits.map(({ trajectory }) => trajectory), [
    `${folder.at("one.jsonl")}#1`,
    "1~2",
    `${folder.at("two.jsonl")}#1`,
  ]);
  for (const { id, source } of runs) {
    assert.equal((await loadTrajectory(`${source}#${id}`)).source, source);
    assert.equal((await loadTrajectory(`${folder.path}#${id}`)).source, source);
  }
  assert.equal((await loadTrajectory(hits[2].trajectory)).source, folder.at("two.jsonl"));
});

Deno.test("last and an id prefix name recorded runs", async () => {
  using folder = tempFolder();
  const cwd = folder.path;
  for (const name of ["first", "second"]) {
    const recorder = await openRecorder({ cwd });
    recorder.decision({ name, options: ["a", "b"], chosen: "a" });
    await recorder.close();
    await new Promise((resolve) => setTimeout(resolve, 30));
  }
  const last = await loadTrajectory("last", { cwd });
  assert.equal(last.steps[0].decision.name, "second");
  assert.equal((await loadTrajectory(last.id.slice(0, 8), { cwd })).id, last.id);
  assert.equal((await listRuns(undefined, { cwd })).runs.length, 2);
  await assert.rejects(loadTrajectory("nothing", { cwd }), /no such file, folder, session or recorded run/);
});

Deno.test("claude:, codex: and gemini: name the tools' logs of this project", async () => {
  using project = tempFolder({ "src/main.ts": "" });
  const slug = project.path.replace(/[^a-zA-Z0-9]/g, "-");
  const rollout = (id, cwd) =>
    jsonl([{
      timestamp: "2025-11-01T10:00:00Z",
      type: "session_meta",
      payload: { id, cwd, cli_version: "0.66.0" },
    }, {
      timestamp: "2025-11-01T10:00:01Z",
      type: "response_item",
      payload: { type: "message", role: "user", content: [{ type: "input_text", text: "Hi" }] },
    }]);
  const hash = createHash("sha256").update(project.path).digest("hex");
  const chatOf = (sessionId) => ({
    sessionId,
    projectHash: hash,
    messages: [{ id: "1", type: "user", content: "Hi" }],
  });
  using home = tempFolder({
    [`claude/projects/${slug}/aaa1.jsonl`]: String(smallSession("aaa1")),
    [`claude/projects/${slug}/bbb2.jsonl`]: String(smallSession("bbb2")),
    [`claude/projects/${slug}/idle.jsonl`]: String(
      new ClaudeLog("idle").user("<command-name>/exit</command-name>"),
    ),
    "claude/projects/-elsewhere/ccc3.jsonl": String(smallSession("ccc3")),
    "codex/sessions/2025/11/01/rollout-a.jsonl": rollout("here", project.path),
    "codex/sessions/2025/11/01/rollout-b.jsonl": rollout("elsewhere", `${project.path}-other`),
    [`.gemini/tmp/${hash}/chats/session-1.json`]: chatOf("hashed"),
    ".gemini/tmp/app/chats/session-2.json": chatOf("named"),
    ".gemini/tmp/app/.project_root": project.path,
    ".gemini/tmp/other/chats/session-3.json": chatOf("elsewhere"),
  });
  ["bbb2", "aaa1", "idle"].forEach((id, age) =>
    Deno.utimeSync(home.at(`claude/projects/${slug}/${id}.jsonl`), age + 1, age + 1)
  );
  const env = {
    CLAUDE_CONFIG_DIR: home.at("claude"),
    CODEX_HOME: home.at("codex"),
    GEMINI_CLI_HOME: home.path,
  };
  const ls = (cwd, ...names) => hindcast(["ls", ...names, "--json", "--sort", "id"], { cwd, env });
  const ids = async (...names) => idsOf(JSON.parse((await ls(project.at("src"), ...names)).stdout).runs);
  assert.deepEqual(await ids("claude:", "codex:", "gemini:"), [
    "aaa1",
    "bbb2",
    "hashed",
    "here",
    "idle",
    "named",
  ]);
  assert.deepEqual(await ids("claude:last", "claude:bb", "codex:last"), ["aaa1", "bbb2", "here"]);
  assert.match((await ls(home.path, "claude:last")).stderr, /Claude Code has no logs of/);
});

Deno.test("turn, from and to narrow a run and keep its step numbers", async () => {
  using folder = tempFolder({ "s.jsonl": String(smallSession("s")), "short.json": chat("Hi") });
  const focus = async (options) => (await loadTrajectory(folder.at("s.jsonl"), options)).focus;
  assert.deepEqual(await focus({ turn: 2 }), { first: 4, last: 5 });
  assert.deepEqual(await focus({ turn: 1, from: 2 }), { first: 2, last: 3 });
  assert.deepEqual(await focus({ to: 99 }), { first: 0, last: 5 });
  await assert.rejects(focus({ turn: 3 }), /no turn 3: it has 2 turns/);
  await assert.rejects(focus({ from: 6 }), /no step from 6 on: its steps are 0 to 5/);
  await assert.rejects(focus({ from: -1 }), /whole number/);
  const { runs: [row], skipped } = await listRuns(folder.path, { turn: 2 });
  assert.deepEqual([row.task, row.steps, row.usage.output, skipped.length], ["Thanks", 2, 5, 1]);
});

Deno.test("since and limit choose among runs", async () => {
  using folder = tempFolder({
    "a.jsonl": String(smallSession("old", { at: "2024-01-01T12:00:00Z" })),
    "b.jsonl": String(smallSession("new", { at: new Date(Date.now() - 3_600_000).toISOString() })),
  });
  const ids = async (options) => idsOf(await loadTrajectories(folder.path, options));
  assert.deepEqual(await ids({ since: "2h" }), ["new"]);
  assert.deepEqual(await ids({ since: "2023-12-30" }), ["old", "new"]);
  assert.deepEqual(await ids({ since: "2025-01-01", limit: 1 }), ["new"]);
  await assert.rejects(ids({ since: "01/02/2024" }), /is not a time/);
});

Deno.test("a session's name stands for its runs, and ls --new lists the others", async () => {
  using folder = tempFolder({ "logs/one.jsonl": many("a", "b"), "logs/gone.json": chat("Gone") });
  const [cwd, store] = [folder.path, folder.at(".hindcast")];
  const runs = await loadTrajectories(["logs/one.jsonl#b", "logs/gone.json"], { cwd });
  const sessions = await Promise.all([createSession(store, runs), createSession(store, runs)]);
  assert.notEqual(sessions[0].name, sessions[1].name);
  assert.deepEqual(idsOf((await listRuns("logs", { cwd, new: true })).runs), ["a"]);
  assert.equal((await loadTrajectory(`${sessions[0].name}#b`, { cwd })).task, "Task b");

  assert.equal((await loadTrajectory("gon", { cwd })).task, "Gone");

  Deno.removeSync(folder.at("logs/gone.json"));
  const loaded = await loadTrajectories(sessions[0].name, { cwd });
  assert.deepEqual(idsOf(loaded), ["b"]);
  assert.match(loaded.skipped[0].reason, /no longer exists/);
  folder.write("logs/one.jsonl", many("a", "c"));
  assert.match(
    (await loadTrajectories(sessions[0].name, { cwd })).skipped[1].reason,
    /no longer holds the run b/,
  );
  await assert.rejects(createSession(store, runs, sessions[0].name), /already a session/);
  await assert.rejects(createSession(store, runs, "../out"), /cannot name a session/);
});

Deno.test("a session of format version 1 opens, and a newer one says to upgrade", async () => {
  using folder = tempFolder({
    "a.json": chat("A"),
    ".hindcast/sessions/old/session.json": { version: 1, created: 1, runs: [{ id: "a", source: "a.json" }] },
    ".hindcast/sessions/new/session.json": { version: 3 },
  });
  assert.equal((await loadTrajectory("old", { cwd: folder.path })).task, "A");
  await assert.rejects(loadTrajectory("new", { cwd: folder.path }), /upgrade/);
});
