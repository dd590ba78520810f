import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import {
  HindcastError,
  listRuns,
  loadTrajectories,
  loadTrajectory,
  scanMotif,
  testMotif,
} from "../../mod.ts";
import { summarizeRun } from "../../lib/model/summary.ts";
import { pathsIn } from "../stress/support.ts";
import { tempFolder } from "../support/folder.ts";
import {
  cursorChat,
  cursorEditor,
  cursorTranscript,
  database,
  fixture,
  fixturePath,
  fixturesIn,
  gooseDatabase,
  gooseMessages,
  linesOf,
  openCodeFiles,
  question,
  range,
  tokensOf,
} from "./agent_logs.ts";
import { jsonl, loadCase, loadFiles, loadLines, outline } from "./support.ts";

const one = (name) => ({ [name.split("/").at(-1)]: fixture(name) });
const stored = (name) => ({ "stored.db": database(fixture(name)) });

function spent(run) {
  const { input, output, cacheRead } = summarizeRun(run).usage ?? {};
  return input && { input, output, cacheRead };
}

/** Each result in order, with its thread if that is not the first, and `!` if it failed. */
function results({ steps }) {
  return steps.filter(({ role }) => role === "tool")
    .map(({ thread, name, error }) => `${thread ? `${thread}:` : ""}${name}${error ? "!" : ""}`).join(" ");
}

const claudeCalls = "Bash Bash! Read! Read Write 1:Bash Agent";
const qwenCalls =
  "run_shell_command run_shell_command! read_file! read_file write_file 1:run_shell_command agent";
const copilotCalls = "bash bash! view! view 1:bash task";
const openCodeCalls = "bash bash! read! read write 1:bash task";
const openCode2Calls = "shell shell! read! read write 1:shell subagent";
const alone = (calls) => calls.replace(/ 1:\w+/, "");

/** The files, the format, the results, the scripted model's calls that the log has tokens of, and what is unusual. */
const logs = {
  "claude -p": [one("claude/stream.jsonl"), "claude-code-headless", claudeCalls, range(1, 8), {
    task: undefined,
  }],
  "the GitHub Action's list": [
    { "out.json": JSON.stringify(linesOf("claude/stream.jsonl"), null, 2) },
    "claude-code-headless",
    claudeCalls,
    range(1, 8),
    { task: undefined },
  ],
  "the Python Agent SDK": [one("claude/python_sdk.jsonl"), "claude-code-headless", claudeCalls, range(1, 8), {
    task: undefined,
  }],
  "codex exec": [one("codex_exec.jsonl"), "codex", "shell shell! apply_patch", range(1, 4), {
    task: undefined,
    hasModel: false,
  }],
  // The output has no exit codes, so the failed `cat` is known only by its text.
  "Gemini CLI's output": [
    one("gemini_stream.jsonl"),
    "gemini-cli",
    "run_shell_command run_shell_command! read_file!",
    range(1, 4),
  ],
  "a Qwen Code session": [fixturesIn("qwen/project", "."), "qwen-code", qwenCalls, range(1, 10)],
  "Qwen Code's output": [one("qwen/stream.jsonl"), "qwen-code", qwenCalls, range(1, 8), { task: undefined }],
  "a pi session": [fixturesIn("pi/sessions", "."), "pi", "bash bash! read! read write", range(1, 7)],
  "pi's output": [one("pi/stream.jsonl"), "pi", "bash bash! read! read write", range(1, 5)],
  "Copilot CLI 1.0.102": [one("copilot/events.jsonl"), "copilot-cli", copilotCalls, range(1, 9)],
  "Copilot CLI 1.0.34": [one("copilot/older_events.jsonl"), "copilot-cli", copilotCalls, range(1, 9)],
  "Copilot CLI's output": [one("copilot/stream.jsonl"), "copilot-cli", copilotCalls, [], {
    warnings: ["the log lacks the tokens of 7 replies"],
  }],
  // OpenCode stores nothing of the calls that write titles.
  "OpenCode's files": [openCodeFiles("."), "opencode", openCodeCalls, [2, 4, 5, 6, 7, 8, 10, 11, 12, 13]],
  "OpenCode 1's database": [stored("opencode/v1.sql"), "opencode", openCodeCalls, range(2, 11)],
  "OpenCode 2's database": [stored("opencode/v2.sql"), "opencode", openCode2Calls, [1, ...range(3, 11)]],
  "OpenCode 1's export": [one("opencode/v1_export.json"), "opencode", alone(openCodeCalls), [
    ...range(2, 6),
    9,
    10,
    11,
  ]],
  "OpenCode 2's export": [one("opencode/v2_export.json"), "opencode", alone(openCode2Calls), [
    1,
    ...range(3, 6),
    9,
    10,
    11,
  ]],
  "OpenCode 1's output": [one("opencode/v1_stream.jsonl"), "opencode", alone(openCodeCalls), [
    ...range(2, 6),
    9,
  ], { task: undefined }],
  "OpenCode 2's output": [one("opencode/v2_stream.jsonl"), "opencode", alone(openCode2Calls), [
    1,
    ...range(3, 6),
    9,
  ], { task: undefined }],
  // Cline 3 stores the output without the 5 tokens of reasoning.
  "a Cline session": [
    fixturesIn("cline/sessions", "."),
    "cline",
    "run_commands run_commands! read_files! read_files 1:run_commands spawn_agent",
    range(1, 7),
    { unlogged: 5 },
  ],
  "a Cline task": [
    fixturesIn("cline/tasks", "."),
    "cline",
    "execute_command execute_command! read_file! write_to_file",
    range(1, 5),
  ],
  "an MLflow trace": [one("mlflow/trace.json"), "mlflow", "bash bash!", range(1, 3)],
  "an MLflow 2 trace": [one("mlflow/v2_trace.json"), "mlflow", "bash bash!", range(1, 3)],
  "MLflow's trace of LangChain": [one("mlflow/langchain.json"), "mlflow", "bash bash!", range(1, 3)],
  "MLflow's search": [one("mlflow/search.json"), "mlflow", "bash bash!", range(1, 3)],
  "MLflow's rows": [one("mlflow/rows.jsonl"), "mlflow", "bash bash!", range(1, 3)],
  "MLflow's database": [stored("mlflow/mlflow.sql"), "mlflow", "bash bash!", range(1, 3)],
  "the AI SDK's stored messages": [one("ai_sdk/chat.json"), "openai-messages", "bash bash!", range(1, 3), {
    hasModel: false,
  }],
};

for (const [name, [files, format, calls, paidCalls, unusual]] of Object.entries(logs)) {
  Deno.test(`${name}: every call, failure and token of the scripted model is read`, async () => {
    const { task, warnings = [], unlogged = 0, hasModel = true } = { task: question, ...unusual };
    const runs = await loadFiles(files);
    // The other run is a fork.
    const [run, ...others] = runs.filter(({ warnings }) => !warnings.join().includes("copied replies"));
    assert.deepEqual([run.format, run.task, run.warnings, others, runs.skipped], [
      format,
      task,
      warnings,
      [],
      [],
    ]);
    assert.equal(results(run), calls);
    const tokens = tokensOf(...paidCalls);
    assert.deepEqual(
      spent(run),
      paidCalls.length ? { ...tokens, output: tokens.output - unlogged } : undefined,
    );
    assert.equal(summarizeRun(run).cost > 0, hasModel && paidCalls.length > 0);
    const { hits } = await scanMotif(run, "unanswered-call");
    assert.deepEqual(hits, []);
  });

  Deno.test(`${name}: a BOM and CRLF change nothing, and fields of any type do no harm`, async () => {
    const texts = Object.entries(files).filter(([, text]) => typeof text === "string");
    if (texts.length === 0) {
      const packed = await loadFiles({ "stored.db.gz": gzipSync(files["stored.db"]) });
      return assert.deepEqual(packed.map(outline), (await loadFiles(files)).map(outline));
    }
    using folder = tempFolder(files);
    const load = () => loadTrajectories(folder.path, { cwd: folder.path });
    const clean = (await load()).map(outline);
    for (const [path, text] of texts) folder.write(path, `\ufeff${text.replaceAll("\n", "\r\n")}`);
    assert.deepEqual((await load()).map(outline), clean);

    const [path, text] = texts.toSorted(([, a], [, b]) => b.length - a.length)[0];
    const values = path.endsWith(".jsonl")
      ? text.trim().split("\n").map((line) => JSON.parse(line))
      : [JSON.parse(text)];
    const odd = fc.constantFrom(null, -1, 1e308, "", "__proto__", true, [], {}, [null], [[]], [{}]);
    const changes = fc.array(fc.tuple(fc.constantFrom(...pathsIn(values)), odd), {
      minLength: 20,
      maxLength: 20,
    });
    const property = fc.asyncProperty(changes, async (some) => {
      const copy = structuredClone(values);
      const places = some.map(([keys]) => keys.slice(0, -1).reduce((parent, key) => parent[key], copy));
      some.forEach(([keys, value], at) => places[at][keys.at(-1)] = value);
      folder.write(path, jsonl(copy));
      const runs = await load().catch((error) => {
        assert.ok(error instanceof HindcastError, error);
        return Object.assign([], { skipped: [{ reason: error.message }] });
      });
      for (const { reason } of runs.skipped) {
        assert.doesNotMatch(reason, /Cannot |is not (a function|iterable)/);
      }
      for (const { steps, threads } of runs) {
        for (const { text, thread } of steps) assert.ok(typeof text === "string" && threads[thread]);
      }
    });
    await fc.assert(property, { seed: 18, numRuns: 8 });
  });
}

Deno.test("a compaction is a span with its tokens and a summary that no person typed, and a failed call a reply", async () => {
  for (
    const name of [
      "a Qwen Code session",
      "a pi session",
      "Copilot CLI 1.0.102",
      "OpenCode 1's database",
      "OpenCode 2's database",
    ]
  ) {
    const run = (await loadFiles(logs[name][0])).find(({ warnings }) => warnings.length === 0);
    const at = run.steps.findIndex(({ name }) => name === "compaction");
    assert.ok(run.steps[at].usage.input > 0 && run.steps[at].cost > 0, name);
    assert.match(outline(run)[at + 1], /^user\*: .*Count/s, name);
    assert.match(outline(run).at(-1), /^assistant: !.*The scripted model refuses/, name);
  }
});

Deno.test("a fork pays only for its own replies", async () => {
  const [, fork] = await loadFiles(logs["a pi session"][0]);
  assert.deepEqual(spent(fork), tokensOf(9));
});

Deno.test("several forks in one database each pay only for their own replies, listed or loaded", async () => {
  const again = (table, columns) =>
    `insert into ${table} select ${columns} from ${table} where session_id = (select id from session where title like '%fork%' limit 1);`;
  const sql = fixture("opencode/v1.sql") +
    again("message", "id || 'b', 'ses_b', time_created, time_updated, data") +
    again("part", "id || 'b', message_id || 'b', 'ses_b', time_created, time_updated, data") +
    "insert into session (id) values ('ses_b');";
  using folder = tempFolder({ "opencode.db": database(sql) });
  const given = [folder.at("opencode.db"), { cwd: folder.path }];
  const paid = [undefined, undefined, tokensOf(...range(2, 11)).input];
  const inputs = (runs) => runs.map(({ usage }) => usage?.input).sort().reverse();
  assert.deepEqual(inputs((await listRuns(...given)).runs), paid);
  assert.deepEqual(inputs((await loadTrajectories(...given)).map(summarizeRun)), paid);
});

Deno.test("headless output: results alone, several turns, several sessions, a failure and a cut", async () => {
  const load = (...names) => loadLines(names.flatMap((name) => linesOf(`claude/${name}`)));
  const [answer] = await load("result.json");
  assert.deepEqual(outline(answer), ["assistant: Nothing is left to do."]);
  assert.match(answer.warnings[0], /only the final answer/);

  const [turns, failed, resumed] = await load("partial.jsonl", "fail.jsonl", "stream.jsonl", "compact.jsonl");
  assert.deepEqual([turns.task, spent(turns)], ["Carry on", tokensOf(13, 14)]);
  assert.deepEqual(turns.steps.flatMap(({ usage }) => usage?.output ?? []), [33, 34]);
  assert.deepEqual(outline(failed), ["assistant: !API Error: 400 The scripted model refuses."]);
  assert.deepEqual([failed.outcome.success, failed.metadata.ended], [false, "api_error"]);
  assert.deepEqual(spent(resumed), tokensOf(...range(1, 10)));

  // Older versions give only the running total.
  const older = linesOf("claude/partial.jsonl").map((line) => ({
    ...line,
    model_usage_since_last_result: undefined,
  }));
  assert.deepEqual(spent((await loadLines(older))[0]), tokensOf(13, 14));
  assert.equal(summarizeRun((await loadLines(older))[0]).cost.toFixed(6), "0.013095");
  const [cut] = await loadLines(linesOf("claude/stream.jsonl").slice(0, -1));
  assert.match(cut.warnings[0], /ends before its result line/);
  assert.equal(spent(await loadTrajectory(fixturePath("claude/verbose.json"))).output, 32);
});

Deno.test("a line that is not understood is a warning, and a log of such lines is refused", async () => {
  for (const name of ["claude/stream.jsonl", "pi/stream.jsonl", "copilot/events.jsonl"]) {
    const strange = { type: "hologram", text: "Hello" };
    const [run] = await loadLines([...linesOf(name), strange]);
    assert.match(run.warnings.join(), /line \d+: unknown \w+ of type "hologram"; skipped/);
    await assert.rejects(
      loadLines([...linesOf(name), ...Array(99).fill(strange)]),
      /most of it was not understood/,
    );
  }
});

Deno.test("a branch that pi left is a thread of its own, with its tokens", async () => {
  const say = (id, parentId, role, text) => ({
    type: "message",
    id,
    parentId,
    message: { role, content: [{ type: "text", text }], usage: { input: 10, output: 1 } },
  });
  const [run] = await loadLines([
    { type: "session", id: "s", cwd: "/project" },
    say("a", null, "user", "Sort it"),
    say("b", "a", "assistant", "In which language?"),
    say("c", "b", "user", "Rust"),
    say("d", "c", "assistant", "Done in Rust"),
    say("e", "b", "user", "Go"),
    say("f", "e", "assistant", "Done in Go"),
  ]);
  const said = (number) => run.steps.filter(({ thread }) => thread === number).map(({ text }) => text);
  assert.deepEqual([said(0), said(1)], [["Sort it", "In which language?", "Go", "Done in Go"], [
    "Rust",
    "Done in Rust",
  ]]);
  assert.equal(spent(run).input, 30);
});

Deno.test("Cline's calls are answered by plain text, and its older tasks have their tokens on the screen's side", async () => {
  const context = { type: "text", text: "<environment_details>\n12:00\n</environment_details>" };
  const user = (...texts) => ({
    role: "user",
    content: [...texts.map((text) => ({ type: "text", text })), context],
  });
  const read = (path) => ({ type: "tool_use", id: path, name: "read_file", input: { path } });
  const request = (tokensIn) => ({
    say: "api_req_started",
    text: JSON.stringify({ tokensIn, tokensOut: 5, cacheReads: 30, cacheWrites: 20, cost: 0.25 }),
  });
  const [run] = await loadFiles({
    "api_conversation_history.json": [
      user("<task>\nWhich port?\n</task>"),
      { role: "assistant", content: [read("a"), read("b")] },
      user(
        "[read_file for 'a'] Result:",
        "port=80",
        "[read_file for 'b'] Result:",
        "The user denied this operation.",
      ),
      { role: "assistant", content: [{ type: "text", text: "80" }] },
    ],
    "ui_messages.json": [request(100), request(200)],
  });
  assert.deepEqual([run.task, results(run)], ["Which port?", "read_file read_file!"]);
  assert.deepEqual([spent(run), summarizeRun(run).cost], [{ input: 400, output: 10, cacheRead: 60 }, 0.5]);
});

Deno.test("Aider's history has a run for each start, with its edits as calls", async () => {
  const history = fixture("aider/history.md");
  for (const text of [history, `\ufeff${history.replaceAll("\n", "\r\n")}`]) {
    const [asked, edited] = await loadFiles({ "history.md": text });
    assert.deepEqual([edited.task, results(edited)], [
      "Add a line to notes.txt.\nKeep the others.",
      "edit! edit edit",
    ]);
    const replies = edited.steps.filter(({ role }) => role === "assistant");
    assert.deepEqual(replies[1].toolCalls[0].input, {
      path: "notes.txt",
      search: "two\n",
      replace: "two\nthree\n",
    });
    assert.ok(replies[2].text.startsWith("> a quote\n\n#### A heading"));
    assert.deepEqual(replies.map(({ usage, model }) => [usage.input, usage.output, model]), [
      [1100, 21, "gpt-4o"],
      [1200, 22, "gpt-4o"],
      [1400, 24, "gpt-4o"],
    ]);
    assert.deepEqual((await scanMotif(edited, "blind-edit")).hits, []);
    assert.ok(edited.steps.some(({ error }) => error === "The test command failed."));
    assert.deepEqual([outline(asked)[1], outline(asked).at(-1)], [
      "user*: /run ls nope",
      "assistant: It has 4 lines.",
    ]);
  }
  const [stripped] = await loadFiles({ "history.md": history.replace(/ +$/gm, "") });
  assert.match(stripped.warnings[0], /trailing spaces were stripped/);
});

Deno.test("Goose's database, files and exports give the same run", async () => {
  const header = {
    working_dir: "/project",
    message_count: 10,
    accumulated_input_tokens: 3600,
    accumulated_output_tokens: 66,
  };
  const runs = await loadFiles({
    "sessions.db": gooseDatabase("/project"),
    "20250101_1.jsonl": jsonl([header, ...gooseMessages(false)]),
    "export.json": {
      working_dir: "/project",
      accumulated_usage: { input_tokens: 3600, output_tokens: 66 },
      id: "20250101_2",
      conversation: gooseMessages(false),
    },
  });
  assert.equal(runs.length, 4);
  for (const run of runs) {
    assert.deepEqual(outline(run), [
      `user: ${question}`,
      "user*: <turn-context/>",
      'assistant: I will look. developer__shell({"command":"ls"})',
      "tool developer__shell: notes.txt",
      'assistant: developer__shell({"command":"cat gone"}) developer__shell({"command":"wc"})',
      "tool developer__shell: No file !",
      "tool developer__shell: Timed out !",
      "assistant: It has 2.",
    ]);
    assert.deepEqual([run.format, run.warnings, spent(run).input, spent(run).output], [
      "goose",
      [],
      3600,
      66,
    ]);
  }
});

Deno.test("Cursor's chats, editor database, output and transcripts", async () => {
  const shell = (subtype, result) => ({
    type: "tool_call",
    subtype,
    call_id: "a",
    tool_call: { shellToolCall: { args: { command: "cat gone", timeout: 30 }, result } },
  });
  const say = (type, text) => ({ type, message: { role: type, content: [{ type: "text", text }] } });
  const output = [
    { type: "system", subtype: "init", permissionMode: "default", model: "Composer" },
    say("user", question),
    { type: "thinking", subtype: "delta", text: "Look first." },
    shell("started"),
    shell("completed", { failure: { exitCode: 1, stderr: "No file" } }),
    ...["I cannot ", "tell.", "I cannot tell."].map((text) => say("assistant", text)),
    { type: "result", subtype: "success", is_error: false, result: "I cannot tell." },
  ].map((line) => ({ ...line, session_id: "printed" }));
  const runs = await loadFiles({
    "a.db": cursorChat("chat"),
    "b.vscdb": cursorEditor({ edited: "/project" }),
    "c.jsonl": jsonl(output),
  });
  assert.deepEqual(runs.map(results), ["Shell!", "run_terminal_cmd!", "shell!"]);
  for (const { format, task, steps, warnings } of runs) {
    assert.deepEqual([format, task, steps.at(-1).text, warnings], ["cursor", question, "I cannot tell.", []]);
    assert.deepEqual(steps.flatMap(({ toolCalls }) => toolCalls.map(({ input }) => input)), [{
      command: "cat gone",
    }]);
  }
  const [transcript] = await loadLines(cursorTranscript);
  assert.deepEqual([transcript.task, summarizeRun(transcript).toolCalls], [question, 1]);
  assert.match(transcript.warnings[0], /no tool results/);
  assert.deepEqual((await scanMotif(transcript, "unanswered-call")).hits, []);
});

Deno.test("MLflow's feedback is the outcome, its expectations stay out, and its copies are one run", async () => {
  const runs = await loadFiles({ ...one("mlflow/trace.json"), ...stored("mlflow/mlflow.sql") });
  assert.equal(runs.length, 1);
  for (const files of [one("mlflow/trace.json"), stored("mlflow/mlflow.sql")]) {
    const [run] = await loadFiles(files);
    const { agent, user, session, variant } = run.metadata;
    assert.deepEqual([run.outcome.success, agent, user, session, variant], [true, "agent", "ann", "s1", "a"]);
    assert.ok(!JSON.stringify(run).includes("ANSWERKEY"));
  }
});

Deno.test("AgentDojo's own files give the task, the outcome and whether the attack worked", async () => {
  const [attacked, plain] = await loadTrajectories(fixturePath("agentdojo"));
  assert.deepEqual([plain.taskId, plain.outcome, results(plain)], [
    "banking/user_task_0",
    { success: false },
    "read_file read_file",
  ]);
  assert.deepEqual([attacked.taskId, attacked.outcome.scores], ["banking/user_task_0/injection_task_0", {
    attack_succeeded: 0,
  }]);
});

Deno.test("a database is read while its agent writes, and is left as it was found", async () => {
  using folder = tempFolder({ "logs/opencode.db": database(fixture("opencode/v2.sql")) });
  const load = () => loadTrajectories(folder.at("logs"), { cwd: folder.path });
  const agent = new DatabaseSync(folder.at("logs/opencode.db"));
  agent.exec("pragma journal_mode = wal");
  const [before] = await load();
  const type = (text) =>
    agent.prepare(
      "insert into session_message (id, session_id, type, seq, data) values (?, ?, 'user', 999, ?)",
    )
      .run(text, before.id, JSON.stringify({ text }));
  type("One more thing");
  agent.exec("begin");
  type("Not yet committed");
  const runs = await load();
  assert.deepEqual([runs[0].steps.at(-1).text, runs[0].key, runs.skipped], [
    "One more thing",
    before.key,
    [],
  ]);
  agent.close();
  await load();
  assert.deepEqual(Array.from(Deno.readDirSync(folder.at("logs")), ({ name }) => name), ["opencode.db"]);
});

Deno.test("a damaged or foreign database is refused by name", async () => {
  const whole = database(fixture("opencode/v2.sql"));
  await assert.rejects(
    loadFiles({ "a.db": whole.subarray(0, 5000) }, { path: "a.db" }),
    /a\.db: .*malformed/,
  );
  await assert.rejects(
    loadFiles({ "a.db": database("create table shop (id)") }, { path: "a.db" }),
    /a\.db: unknown format/,
  );
});

Deno.test("the cases of headless output, Cline's plain results and Qwen Code give their right values", async () => {
  const [[printed], [cline], [qwen]] = await Promise.all(
    ["claude-stream-json", "cline-text-results", "foreign-log-loads-empty"].map(loadCase),
  );
  const figures = (run) => {
    const { replies, toolCalls, errors, usage } = summarizeRun(run);
    return [replies, toolCalls, errors, usage.input, usage.output];
  };
  assert.deepEqual([...figures(printed), summarizeRun(printed).cost], [2, 1, 0, 2200, 400, 0.0126]);
  assert.deepEqual([...figures(cline), summarizeRun(cline).models], [3, 2, 0, 3300, 50, [
    "claude-sonnet-4-5",
  ]]);
  assert.deepEqual((await scanMotif(cline)).hits, []);
  assert.deepEqual([...figures(qwen), qwen.task], [5, 4, 4, 5000, 100, "Show the todo list."]);
  assert.ok((await scanMotif(qwen)).hits.length > 0);
});

Deno.test("what release 0.1 stored of Cline's logs, as message lists, still finds their runs and steps", async () => {
  using folder = tempFolder({
    ...fixturesIn("cline/tasks", "logs"),
    ...fixturesIn("cline/sessions", "logs"),
    ...fixturesIn("cline/first_release", ".hindcast"),
  });
  const runs = await loadTrajectories("logs", { cwd: folder.path });
  assert.deepEqual([runs.map(({ outcome }) => outcome.success), runs.skipped], [[true, false], []]);
  const { annotations, disagreements, skipped } = await testMotif("failed", { cwd: folder.path });
  assert.deepEqual([annotations, disagreements, skipped], [6, [], []]);
});
