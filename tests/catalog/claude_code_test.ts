import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { listRuns, loadTrajectories, loadTrajectory, streamTrajectories } from "../../mod.ts";
import { tempFolder } from "../support/folder.ts";
import { shared, testNeeding } from "../support/needs.ts";
import { ClaudeLog, inNewLayout, smallSession } from "./claude_log.ts";

const load = (log) => loadTrajectory(new TextEncoder().encode(String(log)));
const SESSION = "0a1b2c3d-0000-4000-8000-000000000001";

function delegating(agentResult = { agentId: "a1" }) {
  const main = new ClaudeLog(SESSION).user("Find the bug").call("m1", "t1", "Task", {
    prompt: "Look",
    subagent_type: "Explore",
  });
  const agent = new ClaudeLog(SESSION, { agentId: "a1", at: "2025-11-01T10:00:02Z" }).user("Look").reply(
    "m2",
    "Line 3.",
  );
  main.time += 5000;
  main.result("t1", [{ type: "text", text: "Line 3." }], { copy: agentResult }).reply(
    "m3",
    "It is on line 3.",
  );
  return { main: String(main), agent: String(agent) };
}

Deno.test("the lines of one reply are one step, with the last usage", async () => {
  const run = await load(
    new ClaudeLog("s").user("Gö")
      .reply("m1", { type: "thinking", thinking: "Hmm", signature: "x" })
      .reply("m1", "Reading ✓")
      .call("m1", "t1", "Read", { file_path: "a" })
      .result("t1", "é")
      .call("m1", "t2", "Read", { file_path: "b" }, { output_tokens: 90, cache_read_input_tokens: 1000 })
      .result("t2", "No such file", { failed: true }),
  );
  assert.deepEqual(run.steps.map(({ role, text }) => [role, text]), [
    ["user", "Gö"],
    ["assistant", "Reading ✓"],
    ["tool", "é"],
    ["tool", "No such file"],
  ]);
  const [, reply, first, second] = run.steps;
  assert.equal(reply.reasoning, "Hmm");
  assert.deepEqual(reply.toolCalls.map(({ input }) => input.file_path), ["a", "b"]);
  assert.deepEqual(reply.usage, { input: 1010, output: 90, cacheRead: 1000, cacheWrite: 0 });
  assert.deepEqual([first.name, first.error, second.error], ["Read", undefined, "No such file"]);
  assert.equal(first.end - first.start, 1000);
  assert.deepEqual(JSON.parse(JSON.stringify(run)), { ...run });
});

Deno.test("text that no person typed is marked, and is not the task", async () => {
  const run = await load(
    new ClaudeLog("s").user("Caveat: local commands", { isMeta: true }).user(
      "<command-name>/model</command-name>",
    )
      .synthetic("No response requested.", false)
      .user([{ type: "text", text: "<ide_opened_file>a.ts</ide_opened_file>" }, {
        type: "text",
        text: "Fix it",
      }])
      .other({ type: "system", subtype: "compact_boundary" }).user("Summary so far", {
        isCompactSummary: true,
      })
      .synthetic("API Error: 500", true).other({ type: "never-seen-before" }),
  );
  assert.equal(run.task, "Fix it");
  assert.deepEqual(run.steps.map((step) => step.injected ?? false), [true, true, false, true, false]);
  const failed = run.steps[4];
  assert.deepEqual([failed.error, failed.model, failed.usage], ["API Error: 500", undefined, undefined]);
  assert.deepEqual(run.warnings, []);
});

Deno.test("a session of only a slash command has that as its task", async () => {
  const command =
    "<command-message>review</command-message>\n<command-name>/review</command-name><command-args>12</command-args>";
  assert.equal((await load(new ClaudeLog("s").user(command).reply("m", "Fine."))).task, "/review 12");
});

Deno.test("an image becomes a placeholder", async () => {
  const image = {
    type: "image",
    source: { type: "base64", media_type: "image/png", data: "QUJD".repeat(9000) },
  };
  const run = await load(
    new ClaudeLog("s").user([image, { type: "text", text: "Wie findest du’s?" }]).reply("m", "Good."),
  );
  assert.equal(run.steps[0].text, "[image]\nWie findest du’s?");
});

const { main, agent } = delegating();
const layouts = {
  "beside the session": { [`${SESSION}.jsonl`]: main, "agent-a1.jsonl": agent },
  "beside a renamed session, gzipped": { "kept.jsonl": main, "agent-a1.jsonl.gz": gzipSync(agent) },
  "in a subagents folder": {
    [`${SESSION}.jsonl`]: main,
    [`${SESSION}/subagents/agent-a1.jsonl`]: agent,
    [`${SESSION}/subagents/agent-a1.meta.json`]: { agentType: "Explore" },
    [`${SESSION}/tool-results/t9.txt`]: "long output",
  },
  "of a workflow, among the session's other files": {
    [`${SESSION}.jsonl`]: main,
    [`${SESSION}/subagents/workflows/wf_1/agent-a1.jsonl`]: agent,
    [`${SESSION}/subagents/workflows/wf_1/journal.jsonl`]: { type: "launched" },
    [`${SESSION}/workflows/wf_1.json`]: { runId: "wf_1" },
    [`${SESSION}/custom-title.json`]: { customTitle: "Bug" },
  },
  "known only by its prompt": { [`${SESSION}.jsonl`]: delegating({}).main, "agent-a1.jsonl": agent },
  "inline": { "log.jsonl": main.split("\n").toSpliced(2, 0, agent.trim()).join("\n") },
};

for (const [layout, files] of Object.entries(layouts)) {
  Deno.test(`a sub-agent ${layout} is a thread of its parent`, async () => {
    using folder = tempFolder(files);
    for (
      const source of [
        ".",
        Object.keys(files)[0],
        "**/*.jsonl*",
        "*",
        readdirSync(folder.path).filter((name) => name !== ".git"),
      ]
    ) {
      const runs = await loadTrajectories(source, { cwd: folder.path });
      assert.deepEqual([runs.map(({ id }) => id), runs.skipped], [[SESSION], []]);
      assert.deepEqual(runs[0].threads, [{}, { label: "Explore", parent: 0 }]);
      assert.deepEqual(runs[0].steps.map(({ thread }) => thread), [0, 0, 1, 1, 0, 0]);
    }
  });
}

Deno.test("a damaged sub-agent's file is a warning, and a log with no whole message is a fault", async () => {
  using folder = tempFolder({
    [`${SESSION}.jsonl`]: main,
    [`${SESSION}/subagents/agent-a1.jsonl.gz`]: new Uint8Array([0x1f, 0x8b, 9, 9, 9, 9]),
    "torn.jsonl": main.slice(0, 150),
  });
  const runs = await loadTrajectories(folder.path);
  assert.match(runs[0].warnings[0], /agent-a1\.jsonl\.gz: the gzip data is damaged/);
  assert.deepEqual(runs.skipped.map(({ format }) => format), ["claude-code"]);
});

Deno.test("a sub-agent's file loads alone too", async () => {
  using folder = tempFolder(layouts["beside the session"]);
  const run = await loadTrajectory(folder.at("agent-a1.jsonl"));
  assert.deepEqual([run.id, run.task, run.threads], ["agent-a1", "Look", [{}]]);
});

Deno.test("inline sub-agents that run at once keep to their own threads", async () => {
  const [a, b] = ["A", "B"].map((name) =>
    new ClaudeLog("s", { sidechain: true }).user(name).reply(`m${name}`, `${name} done`)
  );
  const log = [...new ClaudeLog("s").user("Go").lines, a.lines[0], b.lines[0], a.lines[1], b.lines[1]];
  assert.deepEqual((await load(log.join("\n"))).steps.map(({ thread }) => thread), [0, 1, 2, 1, 2]);
});

Deno.test("lines that a file repeats are read once", async () => {
  const log = smallSession("s");
  assert.deepEqual((await load(`${log}${log}`)).steps, (await load(log)).steps);
});

Deno.test("ids that end alike are told apart", async () => {
  const log = new ClaudeLog("s").user("Go");
  for (const id of ["a-000000", "b-000000", "c-000000"]) log.call(`m${id}`, `t${id}`, "Bash");
  log.reply("mb-000000", "Late").result("tb-000000", "Done");
  const alike = String(log).replace(/-[\da-f]{12}"/g, (end) => `${end.slice(0, 7)}000000"`);
  const { steps } = await loadTrajectory(new TextEncoder().encode(alike + alike));
  assert.deepEqual(steps.map(({ text }) => text), ["Go", "", "Late", "", "Done"]);
  assert.equal(steps[4].start, steps[1].end + 1000);
});

Deno.test("replies that a resumed log copies are paid for once", async () => {
  const first = smallSession("old");
  const resumed = `${first}${
    new ClaudeLog("new", { at: "2025-11-02T10:00:00Z" }).user("More").reply("m9", "Yes.")
  }`;
  using folder = tempFolder({ "new.jsonl": resumed, "old.jsonl": String(first) });
  const output = ({ steps }) => steps.reduce((sum, { usage }) => sum + (usage?.output ?? 0), 0);
  assert.equal(output(await loadTrajectory(folder.at("new.jsonl"))), 20);
  const runs = await loadTrajectories(folder.path);
  assert.deepEqual(runs.map((run) => [run.id, run.steps.length, output(run)]), [["new", 8, 5], [
    "old",
    6,
    15,
  ]]);
  assert.deepEqual(runs[0].warnings, ["the tokens of 3 copied replies are counted in old"]);
  assert.deepEqual((await listRuns(folder.path)).runs, (await listRuns(runs)).runs);
  assert.equal((await Array.fromAsync(streamTrajectories(folder.path), output)).reduce((a, b) => a + b), 20);
});

testNeeding("shared", "real Claude Code logs match their expected calls and tokens", async () => {
  const folder = join(shared, "corpus", "traces", "claude-code");
  const expected = Object.entries(JSON.parse(Deno.readTextFileSync(join(folder, "expected.json"))));
  assert.ok(expected.length > 0);
  for (const [file, { runs: [wanted] }] of expected) {
    const run = await loadTrajectory(join(folder, file));
    // The expected values are by file, and a session also takes in its sub-agents' files.
    const steps = run.steps.filter(({ thread }) => thread === 0 || !file.includes("/"));
    const replies = steps.filter(({ usage }) => usage);
    assert.deepEqual(
      steps.flatMap(({ toolCalls }) => toolCalls.map(({ name }) => name)),
      wanted.tool_names,
      file,
    );
    assert.equal(replies.length, wanted.model_calls, file);
    assert.equal(replies.reduce((sum, { usage }) => sum + usage.output, 0), wanted.output_tokens, file);
    assert.deepEqual(run.warnings, [], file);
  }
});

Deno.test("a project's memory is no log, unless it holds more than notes", async () => {
  using folder = tempFolder({ [`${SESSION}.jsonl`]: main, "memory/MEMORY.md": "Uses tabs." });
  assert.deepEqual((await loadTrajectories(folder.path)).skipped, []);
  folder.write("memory/kept.jsonl", String(smallSession("kept")));
  assert.equal((await loadTrajectories(folder.path)).length, 2);
});

Deno.test("a log is known however much bookkeeping comes before its first message", async () => {
  const log = new ClaudeLog("s");
  for (let line = 0; line < 9; line++) log.note({ type: "mode", mode: "normal", sessionId: "s" });
  assert.equal((await load(log.user("Hello"))).task, "Hello");
});

Deno.test("a forked sub-agent's file loads alone, under its own id", async () => {
  const fork = new ClaudeLog(SESSION, { agentId: "a1" })
    .note({ type: "fork-context-ref", agentId: "a1", parentSessionId: SESSION })
    .user("Look").reply("m2", "Line 3.");
  const run = await load(fork.lines.map((line) => inNewLayout(line)).join("\n"));
  assert.deepEqual([run.id, run.threads, run.task], ["agent-a1", [{}], "Look"]);
});

Deno.test("an advisor is a span with its own model and tokens, paid for once", async () => {
  const iterations = [
    { type: "message", input_tokens: 10, output_tokens: 5 },
    { type: "advisor_message", model: "claude-opus-4-5", input_tokens: 1000, output_tokens: 100 },
  ];
  const log = new ClaudeLog("s").user("Plan it").reply("m1", "Asking. ", { iterations })
    .reply("m1", "Advised.", { iterations });
  const { steps } = await load(log);
  assert.deepEqual(steps.map(({ role }) => role), ["user", "assistant", "span"]);
  const { name, model, usage, cost } = steps[2];
  assert.deepEqual([name, model, usage, cost], [
    "advisor",
    "claude-opus-4-5",
    { input: 1000, output: 100 },
    0.0075,
  ]);

  using folder = tempFolder({ "s.jsonl": String(log) });
  log.sessionId = "fork";
  folder.write("fork.jsonl", String(log.user("Go on").reply("m2", "Done.")));
  assert.equal((await listRuns(folder.path, { cwd: folder.path })).totals.usage.input, 1020);
});

Deno.test("a compaction's own call is a span, at its time", async () => {
  const call = (facts) => ({
    attachment: { type: "model_call", source: "compact", ...facts },
    type: "attachment",
  });
  const calls = new ClaudeLog(SESSION, { agentId: "model-calls", at: "2025-11-01T10:00:01.500Z" })
    .other(call({ sent: { model: "claude-haiku-4-5" } }))
    .user("Sum it up", { isMeta: true })
    .other(call({ came: { usage: { input_tokens: 900, output_tokens: 40 } } }));
  using folder = tempFolder({
    [`${SESSION}.jsonl`]: String(smallSession(SESSION)),
    [`${SESSION}/subagents/model-calls/calls.jsonl.record`]: String(calls),
  });
  const { steps, threads } = await loadTrajectory(folder.at(`${SESSION}.jsonl`));
  const { role, name, model, start, end } = steps[4];
  assert.deepEqual([steps.length, threads], [7, [{}]]);
  assert.deepEqual([role, name, model, end - start], ["span", "compaction", "claude-haiku-4-5", 2000]);
  assert.equal((await listRuns(folder.path, { cwd: folder.path })).totals.usage.input, 930);
});
