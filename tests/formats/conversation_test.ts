// The conversation as it was: rewinds, queued prompts, forks, editors' context and streamed calls.

import assert from "node:assert/strict";
import { zstdCompressSync } from "node:zlib";
import { scanMotif } from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { captured } from "../wire/support.ts";
import { caseFolder, jsonl, loadCase, loadFiles, loadLines, outline, usages } from "./support.ts";

const inputOf = (runs) => runs.flatMap(usages).reduce((sum, { input }) => sum + input, 0);

/** A line of Claude Code's log, whose id is its text. */
function line(type, uuid, parentUuid, rest = {}) {
  return { parentUuid, type, uuid, sessionId: "s", message: { id: uuid, content: uuid }, ...rest };
}
const queued = (operation, content, reason = undefined) => ({
  type: "queue-operation",
  operation,
  content,
  reason,
});

const item = (role, text) => ({
  type: "response_item",
  payload: { type: "message", role, content: [{ text }] },
});
const event = (type, fields) => ({ type: "event_msg", payload: { type, ...fields } });
const tokens = (input_tokens) => event("token_count", { info: { last_token_usage: { input_tokens } } });

Deno.test("Claude Code: rewound turns are a branch, and their tokens count", async () => {
  const [run] = await loadCase("claude-rewind-branch");
  assert.deepEqual(run.steps.map(({ thread }) => thread), [0, 0, 1, 1, 0, 0]);
  assert.deepEqual([run.threads[1], inputOf([run])], [{ label: "rewound", parent: 0, rewound: true }, 30]);
  const seen = await scanMotif([run], {
    name: "past",
    detect: ({ index }, past) => `${index}:${past.steps.length}`,
  });
  assert.deepEqual(seen.hits.map(({ note }) => note), ["0:0", "1:1", "2:2", "3:3", "4:2", "5:3"]);
  const [edited] = await loadLines([
    line("user", "first try", null),
    line("assistant", "a", "first try"),
    line("user", "second try", null),
    line("assistant", "b", "second try"),
    line("system", "note", "b"),
    line("user", "undone", "note"),
    line("attachment", "hook", "note"),
    line("user", "kept", "hook"),
    line("system", "compacted", null),
    line("user", "last", "compacted"),
  ]);
  assert.deepEqual(outline(edited), [
    "[1] user: first try",
    "[1] assistant: a",
    "user: second try",
    "assistant: b",
    "[2] user: undone",
    "user: kept",
    "user: last",
  ]);
  assert.equal(edited.task, "second try");
});

Deno.test("Codex and Gemini CLI: a rewind leaves the conversation, but not the totals", async () => {
  const [codex] = await loadLines([
    ...[
      item("user", "a"),
      item("assistant", "b"),
      tokens(1),
      item("user", "c"),
      item("assistant", "d"),
      tokens(2),
    ],
    ...[event("thread_rolled_back", { num_turns: 1 }), item("user", "e")],
  ]);
  assert.deepEqual(outline(codex), ["user: a", "assistant: b", "[1] user: c", "[1] assistant: d", "user: e"]);
  const [gemini] = await loadLines([
    { sessionId: "s", projectHash: "p" },
    { id: "1", type: "user", content: "a" },
    { id: "2", type: "gemini", content: "b", tokens: { input: 3 } },
    { $rewindTo: "1" },
    { id: "3", type: "user", content: "c" },
  ]);
  assert.deepEqual(outline(gemini), ["span rewound reply:", "user: c"]);
  assert.deepEqual([inputOf([codex]), inputOf([gemini])], [3, 3]);
});

Deno.test("Claude Code: a prompt typed mid-turn is a step, once, and only if the model got it", async () => {
  const [run] = await loadCase("claude-absorbed-prompt");
  assert.deepEqual([run.steps.length, outline(run)[3]], [5, "user: Also bump the version."]);
  const repeat = { type: "attachment", uuid: "r", attachment: { type: "queued_command", prompt: "More." } };
  const [waits, taken] = [queued("enqueue", "More."), queued("remove", "More.", "absorbed_mid_turn")];
  const logs = [
    [1, waits, taken, repeat],
    [1, waits, repeat, taken],
    [1, waits, queued("remove")],
    [1, waits, queued("dequeue"), line("user", "More.", "a")],
    [0, waits, queued("remove", "More.", "cancelled")],
    [0, waits, queued("popAll", "More.")],
  ];
  for (const [times, ...lines] of logs) {
    const [{ steps }] = await loadLines([
      line("user", "Go.", null),
      line("assistant", "a", "Go."),
      ...lines,
      line("assistant", "b", "a"),
    ]);
    assert.equal(steps.filter(({ text }) => text === "More.").length, times, JSON.stringify(lines));
  }
});

Deno.test("Codex: the history that a fork copies is paid for once, also when the fork is read alone", async () => {
  const [parent, fork] = await loadCase("codex-fork-copied-history");
  assert.deepEqual([inputOf([parent]), inputOf([fork]), fork.steps.length], [22_000, 13_000, 6]);
  assert.match(fork.warnings[0], /^the tokens of 2 copied replies are counted in 019e/);
  const id = (time) => `019e000${time}-0000-7000-8000-000000000000`;
  const lines = [
    { type: "session_meta", payload: { id: id(3), forked_from_id: id(1) } },
    ...[event("task_started", { turn_id: id(2) }), item("assistant", "copied"), tokens(100)],
    ...[event("task_started", { turn_id: id(4) }), item("assistant", "own"), tokens(7)],
  ];
  assert.equal(
    inputOf(await loadLines(lines.map((each) => ({ ...each, timestamp: "2026-06-10T09:00:00Z" })))),
    7,
  );
});

Deno.test("codex: finds archived and compressed logs", async () => {
  for (const name of ["codex-archived", "codex-zstd-rollout"]) {
    using folder = tempFolder();
    const env = { CODEX_HOME: `${caseFolder(name)}/codex-home` };
    const { stdout } = await hindcast(["ls", "codex:", "--json"], { cwd: folder.path, env });
    const { totals } = JSON.parse(stdout);
    assert.deepEqual([totals.runs, totals.usage.input], [2, 27_000], name);
  }
});

Deno.test("any log may be packed with zstd, and a packed sub-agent joins its parent", async () => {
  const id = (digit) => `019e0000-0000-7000-8000-00000000000${digit}`;
  const rollout = (payload, text) =>
    zstdCompressSync(jsonl([{ type: "session_meta", payload }, item("user", text)]));
  const runs = await loadFiles({
    "chat.json.zst": zstdCompressSync(JSON.stringify([{ role: "user", content: "Hi" }])),
    [`rollout-1-${id(1)}.jsonl.zst`]: rollout({ id: id(1) }, "Main."),
    [`rollout-2-${id(2)}.jsonl.zst`]: rollout({ id: id(2), parent_thread_id: id(1) }, "Part."),
  });
  assert.deepEqual([runs[0].id, ...runs.map(outline)], ["chat", ["user: Hi"], [
    "user: Main.",
    "[1] user: Part.",
  ]]);
  const damaged = { "a.jsonl.zst": Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, ...Array(40).fill(255)) };
  await assert.rejects(loadFiles(damaged, { path: "a.jsonl.zst" }), /the zstd data is damaged/);
});

Deno.test("the task is what was typed, without an editor's or a harness's context", async () => {
  assert.equal((await loadCase("codex-ide-context-task"))[0].task, "Round the invoice total to cents.");
  const prompts = [
    ["# Files mentioned by the user:\r\n\r\n## a.ts: /a.ts\r\n\r\n## My request for Codex:\r\nFix it.\r\n"],
    ["<system-reminder>Be brief.</system-reminder>\n<ide_selection>x</ide_selection>\nFix it."],
    [
      "<environment_context>\n<cwd>/</cwd>\n</environment_context>",
      "# AGENTS.md instructions for /",
      "Fix it.",
    ],
    ["<user_info>Linux</user_info>\n<user_query>\nFix it.\n</user_query>"],
    ["<task>\nFix it.\n</task>\n<environment_details>ACT MODE</environment_details>"],
  ];
  const runs = await loadLines(
    prompts.map((texts) => ({ messages: texts.map((content) => ({ role: "user", content })) })),
  );
  assert.deepEqual(runs.map(({ task }) => task), prompts.map(() => "Fix it."));
});

Deno.test("streamed calls that share an index stay apart, and the pieces of one stay together", async () => {
  const callsOf = ({ steps }) =>
    steps.at(-1).toolCalls.map(({ name, input }) => name + JSON.stringify(input));
  const streamed = async (path, events) => {
    const reply = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
    return callsOf(
      await captured({
        url: `http://127.0.0.1:9/v1/${path}`,
        body: { messages: [], input: [], contents: [] },
        reply,
      }),
    );
  };
  const [run] = await loadCase("idless-calls-same-index");
  assert.deepEqual(callsOf(run), ['read_file{"path":"a.txt"}', 'read_file{"path":"b.txt"}']);
  const [a, b] = ['{"n":1}', '{"n":2}'];
  const chats = [
    [[["f", ""], [undefined, a], ["f", ""], [undefined, b]], [`f${a}`, `f${b}`]],
    [[["f", a], [undefined, b]], [`f${a}`, `f${b}`]],
    [[["f", ""], ["g", b]], ["f{}", `g${b}`]],
    [[["f", a, "same"], ["f", b, "same"]], [`f${a}`, `f${b}`]],
    [[["f", '{"n":'], ["f", a], ["f", "}"], ["f", ""]], [`f{"n":${a}}`]],
    [[["f", "{}", "id"], [undefined, a], ["f", a, "id"]], [`f${a}`]],
  ];
  for (const [pieces, expected] of chats) {
    const events = pieces.map(([name, json, id]) => ({
      choices: [{ delta: { tool_calls: [{ index: 0, id, function: { name, arguments: json } }] } }],
    }));
    assert.deepEqual(await streamed("chat/completions", events), expected, JSON.stringify(pieces));
  }
  const blocks = [a, b].flatMap((partial_json) => [
    { type: "content_block_start", index: 0, content_block: { type: "tool_use", name: "f" } },
    { type: "content_block_delta", index: 0, delta: { partial_json } },
  ]);
  const items = [a, b].flatMap((delta) => [
    { type: "response.output_item.added", output_index: 0, item: { type: "function_call", name: "f" } },
    { type: "response.function_call_arguments.delta", output_index: 0, delta },
  ]);
  const partial = [1, 2].flatMap((numberValue) => [
    { name: "f", willContinue: true },
    { partialArgs: [{ jsonPath: "$.n", numberValue }], willContinue: true },
    {},
  ]).map((functionCall) => ({ candidates: [{ content: { parts: [{ functionCall }] } }] }));
  assert.deepEqual(await streamed("m:streamGenerateContent", partial), [`f${a}`, `f${b}`]);
  assert.deepEqual(await streamed("messages", blocks), [`f${a}`, `f${b}`]);
  assert.deepEqual(await streamed("responses", items), [`f${a}`, `f${b}`]);
});

Deno.test("Langfuse 4's flattened metadata keeps agents' and tools' names", async () => {
  const observation = (id, type, metadata, rest = {}) => ({
    id,
    traceId: "t",
    type,
    name: "span",
    startTime: `2026-01-01T00:00:0${id}Z`,
    metadata,
    ...rest,
  });
  const [run] = await loadLines([
    observation("1", "AGENT", { "attributes.gen_ai.agent.name": "booker", "resourceAttributes.team": "x" }),
    observation("2", "GENERATION", {
      "attributes.gen_ai.tool.definitions": '[{"type":"function","name":"book"}]',
    }, { parentObservationId: "1" }),
    observation("3", "TOOL", { "attributes.gen_ai.tool.name": "book" }, {
      parentObservationId: "1",
      output: "ok",
    }),
  ]);
  assert.deepEqual([run.threads[0].label, run.tools[0].name, run.steps.at(-1).name, run.metadata], [
    "booker",
    "book",
    "book",
    { team: "x" },
  ]);
});

Deno.test("context that follows the request is no part of the task", async () => {
  const taskOf = async (content) => (await loadLines([{ role: "user", content }]))[0].task;
  const contexts = [
    "<ide_selection>total</ide_selection>\n<system-reminder>Be brief.</system-reminder>",
    "--- Content from referenced files ---\nconst total = 1;",
  ];
  for (const context of contexts) assert.equal(await taskOf(`Round it.\n${context}`), "Round it.");
  const quoting = "Why is\n<system-reminder>x</system-reminder>\nin my log?";
  assert.equal(await taskOf(quoting), quoting);
});

Deno.test("OpenCode: what /undo took back is a branch", async () => {
  const messages = ["Go.", "Done.", "Undo me.", "Did."].map((text, at) => ({
    info: { id: `msg_${at}`, role: at % 2 ? "assistant" : "user" },
    parts: [{ type: "text", text }],
  }));
  const [run] = await loadLines([{
    info: { id: "ses_1", time: {}, revert: { messageID: "msg_2" } },
    messages,
  }]);
  assert.deepEqual(outline(run), [
    "user: Go.",
    "assistant: Done.",
    "[1] user: Undo me.",
    "[1] assistant: Did.",
  ]);
  assert.equal(run.threads[1].rewound, true);
});
