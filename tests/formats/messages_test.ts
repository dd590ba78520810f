import assert from "node:assert/strict";
import { loadTrajectories, loadTrajectory } from "../../mod.ts";
import { loadLines, outline, usages } from "./support.ts";

const constructed = (name, kwargs) => ({
  lc: 1,
  type: "constructor",
  id: ["langchain", "schema", "messages", name],
  kwargs,
});
const input = { city: "Oslo" };

const shapes = {
  "OpenAI's Responses items": [
    { role: "user", content: [{ type: "input_text", text: "Weather?" }] },
    { type: "reasoning", id: "rs", summary: [] },
    { type: "function_call", call_id: "1", name: "forecast", arguments: JSON.stringify(input) },
    { type: "function_call_output", call_id: "1", output: "Snow" },
  ],
  "OpenAI's old function calls": [
    { role: "user", content: "Weather?" },
    { role: "assistant", function_call: { name: "forecast", arguments: JSON.stringify(input) } },
    { role: "function", name: "forecast", content: "Snow" },
  ],
  "Gemini's contents": {
    contents: [
      { role: "user", parts: [{ text: "Weather?" }] },
      { role: "model", parts: [{ functionCall: { name: "forecast", args: input } }] },
      { role: "user", parts: [{ functionResponse: { name: "forecast", response: { output: "Snow" } } }] },
    ],
  },
  "Bedrock's blocks": [
    { role: "user", content: [{ text: "Weather?" }] },
    { role: "assistant", content: [{ toolUse: { toolUseId: "1", name: "forecast", input } }] },
    { role: "user", content: [{ toolResult: { toolUseId: "1", content: [{ text: "Snow" }] } }] },
  ],
  "LangChain's messages, which hold a call twice": {
    messages: [
      ["human", "Weather?"],
      constructed("AIMessage", {
        content: [{ type: "tool_use", id: "1", name: "forecast", input }],
        tool_calls: [{ id: "1", name: "forecast", args: input }],
      }),
      { type: "tool", data: { content: "Snow", tool_call_id: "1" } },
    ],
  },
  "the Vercel AI SDK's parts": [
    { role: "user", content: "Weather?" },
    { role: "assistant", content: [{ type: "tool-call", toolCallId: "1", toolName: "forecast", input }] },
    {
      role: "tool",
      content: [{ type: "tool-result", toolCallId: "1", output: { type: "text", value: "Snow" } }],
    },
  ],
  "OpenTelemetry's parts": [
    { role: "user", parts: [{ type: "text", content: "Weather?" }] },
    { role: "assistant", parts: [{ type: "tool_call", id: "1", name: "forecast", arguments: input }] },
    { role: "tool", parts: [{ type: "tool_call_response", id: "1", response: "Snow" }] },
  ],
};

for (const [name, messages] of Object.entries(shapes)) {
  Deno.test(`${name} load as a message list`, async () => {
    const run = await loadTrajectory(messages);
    assert.deepEqual(outline(run), [
      "user: Weather?",
      'assistant: forecast({"city":"Oslo"})',
      "tool forecast: Snow",
    ]);
    assert.equal(run.steps[2].toolCallId, run.steps[1].toolCalls[0].id);
  });
}

Deno.test("each step knows its message, and a separate system prompt has none", async () => {
  const use = (id) => ({ type: "tool_use", id, name: "read", input: {} });
  const run = await loadTrajectory({
    system: [{ type: "text", text: "Be brief." }],
    messages: [
      { role: "assistant", content: [{ type: "thinking", thinking: "Both." }, use("a"), use("b")] },
      {
        role: "user",
        content: [
          { type: "tool_result", tool_use_id: "a", content: "A line of the file" },
          { type: "tool_result", tool_use_id: "b", content: "Denied", is_error: true },
          { type: "text", text: "<system-reminder>Hurry.</system-reminder>" },
        ],
      },
    ],
  });
  assert.deepEqual(run.steps.map(({ origin }) => origin), [undefined, 0, 1, 1, 1]);
  assert.deepEqual(outline(run).slice(2), [
    "tool read: A line of the file",
    "tool read: Denied !",
    "user*: <system-reminder>Hurry.</system-reminder>",
  ]);
  assert.equal(run.steps[1].reasoning, "Both.");
});

Deno.test("without a flag, only a result that opens with an error is one", async () => {
  const texts = ["Error: no such file", "Traceback (most recent call last):", "Errors: 0", "No Error: found"];
  const { steps } = await loadTrajectory(texts.map((content) => ({ role: "tool", content })));
  assert.deepEqual(steps.map(({ error }) => error !== undefined), [true, true, false, false]);
});

Deno.test("a reused id names the nearest call, and invalid arguments stay text", async () => {
  const turn = (name) => [
    { role: "assistant", tool_calls: [{ id: "1", function: { name, arguments: '{"cut' } }] },
    { role: "tool", tool_call_id: "1", content: [{ type: "file", size: 3 }] },
  ];
  const { steps } = await loadTrajectory([
    { role: "developer", content: "Go." },
    ...turn("first"),
    ...turn("second"),
  ]);
  assert.deepEqual(steps.map(({ role, name }) => name ?? role), [
    "system",
    "assistant",
    "first",
    "assistant",
    "second",
  ]);
  assert.deepEqual([steps[1].toolCalls[0].input, steps[2].text], ['{"cut', '[{"type":"file","size":3}]']);
});

Deno.test("a file of conversations keeps their ids, tasks and outcomes, and no label", async () => {
  const messages = [{ role: "user", content: "Hello" }];
  const runs = await loadLines([
    { id: "first", task: "Greet", task_id: 7, reward: 0.5, messages, label: { reason: "The answer key" } },
    { note: "foreign" },
    messages,
  ]);
  assert.deepEqual(
    runs.map(({ id, task, taskId, outcome, warnings }) => [id, task, taskId, outcome, warnings]),
    [
      ["first", "Greet", "7", { success: false, reward: 0.5 }, []],
      ["log-3", "Hello", undefined, undefined, ["line 2: not a run like the others; skipped"]],
    ],
  );
  assert.doesNotMatch(JSON.stringify(runs), /answer key/);
  assert.equal((await loadTrajectories([{ messages }, { messages }])).length, 2);
});

Deno.test("tau2 counts only the agent's calls and tokens, and leaves out the expected actions", async () => {
  const usage = { prompt_tokens: 10, completion_tokens: 2 };
  const call = (id, name, requestor) => ({
    role: requestor,
    usage,
    tool_calls: [{ id, name, arguments: {}, requestor }],
  });
  const run = await loadTrajectory({
    info: { agent_info: { llm: "scripted" }, environment_info: { policy: "Help." } },
    tasks: [{ id: "t", evaluation_criteria: { actions: [{ name: "expected_action" }] } }],
    simulations: [{
      task_id: "t",
      trial: 2,
      reward_info: { reward: 1 },
      messages: [
        { role: "assistant", content: "Hi!" },
        call("1", "reboot", "user"),
        { role: "tool", id: "1", requestor: "user", content: "Done" },
        call("2", "refund", "assistant"),
        { role: "tool", id: "2", requestor: "assistant", content: "Refused", error: true },
      ],
    }],
  });
  assert.deepEqual(outline(run), [
    "system: Help.",
    "assistant*: Hi!",
    "span user's tool call: reboot({})",
    "span user's tool result: Done",
    "assistant: refund({})",
    "tool refund: Refused !",
  ]);
  assert.deepEqual([run.id, run.outcome, usages(run)], ["t/2", { success: true, reward: 1 }, [{
    input: 10,
    output: 2,
  }]]);
});

Deno.test("agent-alibi's steps keep their positions, and an error is the tool's", async () => {
  const run = await loadTrajectory([
    { type: "llm", name: "plan", inputs: { task: "Book it." }, outputs: { text: "Search first." } },
    { type: "tool", name: "book", inputs: { flight: "X1" }, error: "full" },
    { type: "retriever", outputs: { found: 0 } },
  ]);
  assert.deepEqual(outline(run), [
    "assistant: Search first.",
    'assistant: book({"flight":"X1"})',
    "tool book: full !",
    'span retriever: {"found":0}',
  ]);
  assert.deepEqual([run.task, run.steps.map(({ origin }) => origin)], ["Book it.", [0, 1, 1, 2]]);
});

Deno.test("a message list keeps a verdict in words, a reply's error, and calls written as JSON text", async () => {
  const calls = JSON.stringify([{ function: { name: "greet", arguments: "{}" }, id: "1" }]);
  const run = await loadTrajectory({
    outcome: "fail",
    items: [
      { role: "tool", content: calls },
      { role: "tool", content: [{ text: "Hello" }] },
      { role: "assistant", content: "", error: "overloaded" },
    ],
  });
  assert.deepEqual(outline(run), ["assistant: greet({})", "tool greet: Hello", "assistant: !overloaded"]);
  assert.equal(run.outcome.success, false);
});

Deno.test("a run that was saved as JSON loads as it was, and a damaged one says where", async () => {
  const run = await loadTrajectory({ reward: 1, messages: [{ role: "user", content: "Hello" }] });
  const [{ source: _, ...again }] = await loadLines([run]);
  // The saved run lies in another file, so it has a key of its own.
  assert.deepEqual(again, { ...run, key: again.key });
  await assert.rejects(
    loadLines([{ ...run, steps: [{ ...run.steps[0], text: 3 }] }]),
    /line 1: steps\.0\.text/,
  );
  assert.equal(await loadTrajectory(Object.freeze(again)), again);
});

Deno.test("a fork that was saved as JSON stays a fork, and its played replies still cost nothing", async () => {
  const run = await loadTrajectory([{ role: "user", content: "Hello" }, {
    role: "assistant",
    content: "Hi.",
  }]);
  const call = { dialect: "openai-chat", url: "https://api.openai.com/v1/chat/completions", status: 200 };
  Object.assign(run.steps[1], {
    model: "gpt-4o",
    usage: { input: 1000, output: 10 },
    cost: 0,
    call: { ...call, connection: 1, fixes: ["firm"], played: true },
  });
  const forkedFrom = { trajectory: "original", key: "0123456789abcdef0123", step: 1 };
  const [saved] = await loadLines([{ ...run, forkedFrom }]);
  assert.deepEqual([saved.steps, saved.forkedFrom], [run.steps, forkedFrom]);
});
