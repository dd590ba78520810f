// Coding agents' logs and benchmarks' results, in the shapes that the corpus has no sample of.

import assert from "node:assert/strict";
import { loadTrajectories, loadTrajectory } from "../../mod.ts";
import { tempFolder } from "../support/folder.ts";
import { uuid } from "./samples.ts";
import { jsonl, loadFiles, loadLines, outline, usages } from "./support.ts";

const said = (role, text) => ({ type: "message", role, content: [{ type: "input_text", text }] });
const line = (type, payload, second = 0) => ({ timestamp: `2026-01-05T00:00:0${second}Z`, type, payload });
const tokens = (total, input_tokens) =>
  line("event_msg", {
    type: "token_count",
    info: {
      total_token_usage: { total_tokens: total },
      last_token_usage: { input_tokens, output_tokens: 1 },
    },
  });

Deno.test("Codex: the oldest files have no envelopes, and an exit code in JSON", async () => {
  const [run] = await loadLines([
    { id: "old", timestamp: "2025-05-01T00:00:00Z", instructions: null },
    { record_type: "state" },
    said("user", "<environment_context></environment_context>"),
    said("user", "Build it."),
    { type: "function_call", name: "shell", call_id: "1", arguments: "{}" },
    { type: "function_call_output", call_id: "1", output: '{"output":"No rule","metadata":{"exit_code":2}}' },
  ]);
  assert.deepEqual([run.format, run.id, run.task], ["codex", "old", "Build it."]);
  assert.deepEqual(outline(run).slice(2), ["assistant: shell({})", "tool shell: No rule !exit code 2"]);
});

Deno.test("Codex: a reading counts once, before its reply or after, and only a header gives an exit code", async () => {
  const turn = (id, output) => [
    line("response_item", {
      type: "function_call",
      name: "shell",
      call_id: id,
      arguments: '{"cmd":"cat log"}',
    }),
    line("response_item", { type: "function_call_output", call_id: id, output }),
  ];
  const [first, second] = [
    turn("1", "Process exited with code 1\nOutput:\n"),
    turn("2", "Wall time: 1\nOutput:\nExit code: 1"),
  ];
  const before = [tokens(11, 10), ...first, tokens(11, 10), tokens(32, 20), ...second];
  const after = [...first, tokens(11, 10), tokens(11, 10), ...second, tokens(32, 20)];
  for (const lines of [before, after]) {
    const [run] = await loadLines(lines);
    assert.deepEqual(run.steps.map(({ usage, error }) => usage?.input ?? error), [
      10,
      "exit code 1",
      20,
      undefined,
    ]);
  }
});

Deno.test("Codex: a sub-agent's file is a thread, from whatever day, without the history that it copied", async () => {
  const shared = line("response_item", said("user", "Review."), 1);
  const meta = { id: uuid(2), parent_thread_id: uuid(1), forked_from_id: uuid(1), agent_nickname: "Ada" };
  const parent = `2025/12/31/rollout-2025-12-31T00-00-00-${uuid(1)}.jsonl`;
  using folder = tempFolder({
    [parent]: jsonl([
      line("session_meta", { id: uuid(1) }),
      shared,
      line("response_item", said("assistant", "Done."), 5),
    ]),
    [`2026/01/05/rollout-2026-01-05T00-00-02-${uuid(2)}.jsonl`]: jsonl([
      line("session_meta", meta),
      shared,
      line("response_item", said("assistant", "Fine."), 3),
    ]),
  });
  for (const source of [".", parent, "2025", "**/*.jsonl"]) {
    const runs = await loadTrajectories(source, { cwd: folder.path });
    assert.deepEqual(runs.map(outline), [["user: Review.", "[1] assistant: Fine.", "assistant: Done."]]);
    assert.deepEqual(runs[0].threads[1], { label: "Ada", parent: 0 });
  }
});

Deno.test("Gemini CLI: the last copy of a message wins, $set replaces the list and $rewindTo cuts it", async () => {
  const message = (id, type, content, rest = {}) => ({ id, type, content, ...rest });
  const response = {
    functionResponse: { id: "c", name: "run_shell_command", response: { output: "Exit Code: 3" } },
  };
  const toolCalls = [{ id: "c", name: "run_shell_command", args: {}, status: "success", result: [response] }];
  const [run] = await loadLines([
    { sessionId: "s", projectHash: "p", kind: "main" },
    message("0", "user", "Replaced."),
    { $set: { messages: [message("1", "user", [{ text: "Test it." }])] } },
    message("2", "gemini", ""),
    message("3", "user", [response]),
    message("2", "gemini", "Running.", {
      toolCalls,
      tokens: { input: 9, output: 2, thoughts: 3, cached: 4 },
    }),
    { $set: { lastUpdated: "later" } },
    message("4", "user", "Undone."),
    message("5", "gemini", "Undone too."),
    { $rewindTo: "4" },
    message("6", "info", "A notice."),
  ]);
  assert.deepEqual(outline(run), [
    "user: Test it.",
    "assistant: Running. run_shell_command({})",
    "tool run_shell_command: Exit Code: 3 !exit code 3",
  ]);
  assert.deepEqual([usages(run), run.warnings], [[{ input: 9, output: 5, cacheRead: 4, reasoning: 3 }], []]);
});

Deno.test("Gemini CLI: a sub-agent's file is a thread", async () => {
  const session = (sessionId, content) =>
    jsonl([{ sessionId, projectHash: "p" }, { id: "1", type: "user", content }]);
  const runs = await loadFiles({
    "session-2026-01-05T00-00-00000000.jsonl": session(uuid(1), "Main."),
    [`${uuid(1)}/sub.jsonl`]: session("sub", "Part."),
  });
  assert.deepEqual(runs.map(outline), [["user: Main.", "[1] user: Part."]]);
});

Deno.test("ATIF: a Harbor trial is one run with its continuation, sub-agents and reward", async () => {
  const file = (name, steps, rest = {}) => ({
    schema_version: "ATIF-v1.7",
    session_id: name,
    agent: { name },
    steps,
    ...rest,
  });
  const asked = { source: "user", message: "Fix it." };
  const references = [{ trajectory_path: "trajectory.summary.json" }, { trajectory_id: "inner" }, {
    trajectory_path: "../../secret.json",
  }];
  const runs = await loadFiles({
    "secret.json": file("secret", [{ source: "user", message: "Outside." }]),
    "trial/result.json": {
      task_name: "fix-git",
      trial_name: "fix-git__1",
      verifier_result: { rewards: { reward: 1 } },
    },
    "trial/agent/trajectory.json": file("main", [asked, {
      source: "system",
      message: "Summing up.",
      observation: { results: [{ subagent_trajectory_ref: references }] },
    }], {
      continued_trajectory_ref: "trajectory.cont-1.json",
      subagent_trajectories: [
        file("embedded", [{ source: "agent", message: "Inside." }], { trajectory_id: "inner" }),
      ],
    }),
    "trial/agent/trajectory.summary.json": file("summary", [{ source: "agent", message: "So far." }]),
    "trial/agent/trajectory.cont-1.json": file("main", [{ ...asked, is_copied_context: true }, {
      source: "agent",
      message: "Fixed.",
    }]),
  }, { path: "trial" });
  assert.deepEqual(runs.map(outline), [[
    "user: Fix it.",
    "system: Summing up.",
    "[1] assistant: So far.",
    "[2] assistant: Inside.",
    "assistant: Fixed.",
  ]]);
  assert.deepEqual([runs[0].taskId, runs[0].outcome, runs.skipped], [
    "fix-git",
    { success: true, reward: 1 },
    [],
  ]);
  assert.match(runs[0].warnings.join(), /secret\.json is not beside the run/);
});

const model_response = {
  id: "r",
  choices: [{ message: { content: "Both." } }],
  usage: { prompt_tokens: 10, completion_tokens: 2 },
};
const v0Events = [
  { source: "user", action: "message", args: { content: "Go." } },
  { source: "user", action: "recall", args: {} },
  ...[2, 4].flatMap((cause) => {
    const tool_call_metadata = { function_name: "execute_bash", tool_call_id: `c${cause}`, model_response };
    return [
      { source: "agent", action: "run", args: { command: "make" }, tool_call_metadata },
      {
        source: "agent",
        observation: "run",
        cause,
        content: "out",
        extras: { metadata: { exit_code: cause - 2 } },
        tool_call_metadata,
      },
    ];
  }),
].map((event, id) => ({ id, ...event }));
const v0Outline = [
  "user: Go.",
  'assistant: Both. execute_bash({"command":"make"}) execute_bash({"command":"make"})',
  "tool execute_bash: out",
  "tool execute_bash: out !exit code 2",
];

Deno.test("OpenHands V0: a benchmark's line is a run, and one response is one reply", async () => {
  const runs = await loadLines([
    {
      instance_id: "a",
      instruction: "Task A",
      history: v0Events,
      test_result: {},
      report: { resolved: true },
    },
    { instance_id: "b", history: null, test_result: {}, error: "No runtime" },
  ]);
  assert.deepEqual(runs.map(outline), [v0Outline, ["span run: !No runtime"]]);
  assert.deepEqual([runs[0].taskId, runs[0].outcome, usages(runs[0])], ["a", { success: true }, [{
    input: 10,
    output: 2,
  }]]);
});

Deno.test("OpenHands V0: the live store is one run, in the order of its numbers", async () => {
  const events = v0Events.map((event) => [`abc/events/${event.id * 3}.json`, event]);
  const runs = await loadFiles({ ...Object.fromEntries(events), "abc/event_cache/0-25.json": v0Events });
  assert.deepEqual(runs.map((run) => [run.id, outline(run)]), [["abc", v0Outline]]);
});

Deno.test("OpenHands V1: parallel actions are one reply, with its tokens from the state", async () => {
  const action = (id) => ({
    kind: "ActionEvent",
    tool_name: "terminal",
    tool_call_id: id,
    tool_call: { arguments: "{}" },
    llm_response_id: "r",
  });
  const events = [
    action("a"),
    action("b"),
    { kind: "AgentErrorEvent", tool_call_id: "a", error: "Bad arguments" },
    {
      kind: "ObservationEvent",
      tool_call_id: "b",
      observation: { content: [{ type: "text", text: "ok" }], exit_code: 0 },
    },
    { kind: "Condensation", summary: "So far." },
  ].map((event, id) => [`events/event-0000${id}-${uuid(id)}.json`, { id, source: "agent", ...event }]);
  const stats = {
    usage_to_metrics: {
      agent: { token_usages: [{ response_id: "r", prompt_tokens: 10, completion_tokens: 2 }] },
    },
  };
  const [run] = await loadFiles({
    ...Object.fromEntries(events),
    "base_state.json": { id: "talk", agent: { llm: {} }, stats },
  });
  assert.deepEqual(outline(run), [
    "assistant: terminal({}) terminal({})",
    "tool terminal: Bad arguments !",
    "tool terminal: ok",
    "user*: So far.",
  ]);
  assert.deepEqual([run.id, usages(run)], ["talk", [{ input: 10, output: 2 }]]);
});

Deno.test("SWE-agent: the demonstration and the embedded prompts are not steps", async () => {
  const prompt = { role: "user", content: "ISSUE:\nIt crashes.\nINSTRUCTIONS: fix" };
  const run = await loadTrajectory({
    history: [{ role: "user", content: "An example", is_demo: true }, prompt, {
      role: "assistant",
      content: "Look.",
    }],
    trajectory: [{ thought: "Look.", action: "open a.py\n", observation: "1: pass", query: [prompt] }],
    info: { exit_status: "exit_cost", model_stats: { tokens_sent: 9, tokens_received: 1, instance_cost: 3 } },
  });
  assert.deepEqual(outline(run).slice(1), [
    'assistant: Look. open({"command":"open a.py"})',
    "tool open: 1: pass",
    "span exit: !exit_cost",
  ]);
  assert.deepEqual([run.task, run.totals], ["It crashes.", { usage: { input: 9, output: 1 }, cost: 3 }]);
});

Deno.test("mini-swe-agent v1: only a lone fenced command is a call, and submitting is no success", async () => {
  const fenced = (command) => "```bash\n" + command + "\n```";
  const run = await loadTrajectory({
    trajectory_format: "mini-swe-agent-1",
    info: { exit_status: "Submitted" },
    messages: [
      { role: "assistant", content: `${fenced("a")}\n${fenced("b")}` },
      { role: "user", content: "Give one action." },
      { role: "assistant", content: fenced("make") },
      { role: "user", content: "<returncode>2</returncode>" },
    ],
  });
  assert.deepEqual(run.steps.map(({ toolCalls }) => toolCalls.map(({ input }) => input.command)), [[], [], [
    "make",
  ], []]);
  assert.deepEqual([run.steps[1].injected, run.steps[3].error, run.outcome], [
    true,
    "exit code 2",
    undefined,
  ]);
});

Deno.test("OpenHands V0: running totals become each reply's tokens and cost", async () => {
  const reply = (id, accumulated_cost, prompt_tokens) => ({
    id,
    source: "agent",
    action: "message",
    args: { content: "Done." },
    llm_metrics: { accumulated_cost, accumulated_token_usage: { prompt_tokens, completion_tokens: id } },
  });
  const { steps } = await loadTrajectory([reply(1, 0.5, 10), reply(3, 0.75, 30)]);
  assert.deepEqual(steps.map(({ usage, cost }) => [usage.input, usage.output, cost]), [[10, 1, 0.5], [
    20,
    2,
    0.25,
  ]]);
});

Deno.test("SWE-agent without a history has its prompt in the first step's query", async () => {
  const query = [{ role: "user", content: "Fix it." }];
  const [run] = await loadLines([{ trajectory: [{ action: "ls", observation: "a.py", query }] }]);
  assert.deepEqual(outline(run), ["user: Fix it.", 'assistant: ls({"command":"ls"})', "tool ls: a.py"]);
});

Deno.test("ATIF: a message of no parts has no text", async () => {
  const [run] = await loadLines([{ schema_version: "ATIF-v1.6", steps: [{ source: "agent", message: [] }] }]);
  assert.equal(run.steps[0].text, "");
});

Deno.test("the lines of a Codex or Gemini log load as one list too", async () => {
  const payload = { type: "message", role: "user", content: [{ type: "input_text", text: "Hello" }] };
  const [codex] = await loadLines([[{ type: "response_item", payload }]]);
  const [gemini] = await loadLines([[{ sessionId: "s", projectHash: "p" }, {
    type: "gemini",
    content: "Hi",
  }]]);
  assert.deepEqual([codex, gemini].map(outline), [["user: Hello"], ["assistant: Hi"]]);
});

const item = (payload) => line("response_item", payload);
const completed = (facts) => line("event_msg", { type: "item_completed", item: facts });

Deno.test("Codex: a script fails if it throws, or if a tool that it called fails", async () => {
  const script = (call_id, state, output, ...events) => [
    item({ type: "custom_tool_call", call_id, name: "exec", input: "run()" }),
    ...events.map(completed),
    item({
      type: "custom_tool_call_output",
      call_id,
      output: [`Script ${state}\nWall time 0.1 seconds\nOutput:\n`, output].map((text) => ({
        type: "input_text",
        text,
      })),
    }),
  ];
  const [run] = await loadLines([
    ...script("a", "failed", "Script error:\nError: boom"),
    ...script("b", "completed", "", { id: "exec-1", status: "failed", exit_code: 2 }),
    ...script("c", "completed", "Script failed", { id: "exec-2", status: "completed", exit_code: 0 }),
    ...script("d", "completed", "", { type: "McpToolCall", id: "exec-3", status: "failed" }),
    item({ type: "function_call", call_id: "e", name: "look", arguments: "{}" }),
    completed({ type: "McpToolCall", id: "e", status: "failed" }),
    item({ type: "function_call_output", call_id: "e", output: "Nothing there." }),
  ]);
  assert.deepEqual(
    run.steps.filter(({ role }) => role === "tool").map(({ error }) => error),
    ["Error: boom", "exit code 2", undefined, "failed", "failed"],
  );
});

Deno.test("Codex: a record of tokens counts once with its event, and a compaction has only the record", async () => {
  const record = (input_tokens) => line("token_usage_record", { usage: { input_tokens, output_tokens: 1 } });
  const [run] = await loadLines([
    item(said("assistant", "One.")),
    record(10),
    tokens(11, 10),
    record(20),
    line("compacted", { message: "" }),
    item(said("assistant", "Two.")),
    record(30),
    tokens(42, 30),
  ]);
  assert.deepEqual(outline(run), ["assistant: One.", "span compaction:", "assistant: Two."]);
  assert.deepEqual(run.steps.map(({ usage }) => usage.input), [10, 20, 30]);
});

Deno.test("Codex: instructions are one step, listed tools are kept, and the task has no image tags", async () => {
  const tools = [{ type: "namespace", name: "clock", tools: [{ type: "function", name: "sleep" }] }];
  const [run] = await loadLines([
    line("session_meta", { id: "s", base_instructions: { text: "Be brief." } }),
    item({ type: "additional_tools", role: "developer", tools }),
    item(said("developer", "Be brief.")),
    item(said("user", '<image name=[Image #1] path="a.png">\n[image]\n</image>\nMatch it.')),
  ]);
  assert.deepEqual(run.steps.map(({ role }) => role), ["system", "user"]);
  assert.deepEqual([run.tools.map(({ name }) => name), run.task], [["sleep"], "[image]\nMatch it."]);
});

Deno.test("Gemini CLI: a compaction adds its summary, and neither repeats nor undoes a step", async () => {
  const written = (id, type, text) => ({ id, type, content: [{ text }] });
  const spoken = (...message) => [written(...message), { $set: { lastUpdated: "later" } }];
  const runs = await loadFiles({
    "chats/session-1.jsonl": jsonl([
      { sessionId: "s", projectHash: "p" },
      ...spoken("1", "user", "Test it."),
      ...spoken("2", "gemini", "Tested."),
      { $patch: { updates: [{ id: "2", content: [{ text: "Masked." }] }] } },
      written("3", "user", "<state_snapshot>So far</state_snapshot>"),
      written("4", "gemini", "Got it."),
      written("5", "gemini", "Tested."),
      { $patch: { removeIds: ["1", "2"] } },
      ...spoken(
        "6",
        "user",
        "You have exceeded the time limit. You have one final chance to complete the task.",
      ),
    ]),
    "tool-outputs/session-s/shell_1.txt": "Long output",
  });
  assert.deepEqual(outline(runs[0]), [
    "user: Test it.",
    "assistant: Tested.",
    "user*: <state_snapshot>So far</state_snapshot>",
    "user*: You have exceeded the time limit. You have one final chance to complete the task.",
  ]);
  assert.deepEqual([runs[0].warnings, runs.skipped], [[], []]);
});
