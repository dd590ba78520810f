// Nothing vanishes: what a reader does not understand is a warning, and a log that is mostly so is refused.

import assert from "node:assert/strict";
import { captured } from "../wire/support.ts";
import { loadCase, loadLines, outline } from "./support.ts";

const user = { role: "user", content: "Go." };
const odd = { type: "hologram", beam: 1 };
const said = [{ type: "text", text: "Done." }, odd];
const claude = (type, message) => ({ type, uuid: crypto.randomUUID(), sessionId: "s", message });
const codex = (payload, type = "response_item") => ({ type, payload });

Deno.test("the AI SDK's tool parts are calls and results, in every state and version", async () => {
  assert.deepEqual(outline((await loadCase("vercel-ui-messages"))[0]), [
    "user: Where is order 7?",
    'assistant: findOrder({"id":7})',
    "tool findOrder: The order service timed out. !",
    'assistant: findOrder({"id":7})',
    'tool findOrder: {"status":"shipped"}',
    "assistant: It has shipped.",
  ]);
  const [call, done] = [{ toolCallId: "c", toolName: "f", args: {} }, { type: "text", text: "Done." }];
  const invocation = { ...call, state: "result", result: "ok" };
  const answered = [
    {
      parts: [{ type: "dynamic-tool", ...call, state: "output-available", output: "ok" }, done, {
        type: "data-x",
      }],
    },
    { content: "Done.", parts: [{ type: "tool-invocation", toolInvocation: invocation }, done] },
    { content: "Done.", toolInvocations: [invocation] },
    { content: [{ type: "tool-call", ...call, result: "ok" }, done] },
  ];
  for (const fields of answered) {
    const [run] = await loadLines([user, { role: "assistant", ...fields }]);
    assert.deepEqual([outline(run).slice(1), run.warnings], [[
      "assistant: f({})",
      "tool f: ok",
      "assistant: Done.",
    ], []]);
  }
  const parts = ["approval-requested", "output-denied"].map((state) => ({
    type: "tool-f",
    toolCallId: state,
    state,
  }));
  const [waiting] = await loadLines([user, { role: "assistant", parts }]);
  assert.deepEqual(outline(waiting).slice(1), [
    "assistant: f({}) f({})",
    "tool f: The user denied the call. !",
  ]);
});

Deno.test("a part that is not understood is a warning, in every format and dialect", async () => {
  const recorded = (path, reply) =>
    captured({
      url: `http://127.0.0.1:9/${path}`,
      body: { messages: [user], input: "Go.", contents: [] },
      reply,
    });
  const logs = [
    [user, { role: "assistant", content: said }],
    [user, { role: "assistant", parts: [{ text: "Done." }, { hologram: {} }] }],
    [user, { role: "assistant", content: [{ text: "Done." }, { hologram: {} }] }],
    [user, { role: "user", content: [{ type: "tool_result", tool_use_id: "c", content: said }] }],
    [user, { role: "tool", content: [{ type: "tool-result", output: "ok" }, odd] }],
    [claude("user", user), claude("assistant", { content: said })],
    [claude("user", user), claude("hologram", user)],
    [codex(user), codex(odd)],
    [codex(user), codex({}, "hologram")],
    [{ sessionId: "s", projectHash: "p" }, { type: "user", content: "Go." }, odd],
    [{ kind: "MessageEvent", source: "user", llm_message: user }, { kind: "hologramEvent", source: "agent" }],
  ];
  const runs = [
    await recorded("v1/messages", { content: said }),
    await recorded("v1/chat/completions", { choices: [{ message: { content: said } }] }),
    await recorded("v1/responses", { output: [odd] }),
    await recorded("m:generateContent", { candidates: [{ content: { parts: [{ hologram: {} }] } }] }),
    await recorded("model/m/converse", { output: { message: { content: [{ hologram: {} }] } } }),
  ];
  for (const log of logs) runs.push(...await loadLines(log));
  for (const [at, { warnings }] of runs.entries()) {
    assert.match(
      warnings.join(),
      /^\w+ \d: unknown \w+ of type "hologram\w*"; skipped$/,
      `run ${at}: ${warnings}`,
    );
  }
});

Deno.test("calls or content in a field that is not known are a warning", async () => {
  const [{ warnings }] = await loadLines([{
    messages: [user, { role: "assistant", content: "On it.", toolUses: [{}] }, {
      role: "user",
      body: "More.",
    }],
  }]);
  assert.deepEqual(warnings, [
    'step 1: unknown field "toolUses"; skipped',
    'step 2: unknown field "body"; skipped',
  ]);
});

Deno.test("a log that is mostly not understood is refused", async () => {
  const logs = [
    [user, ...Array(3).fill({ role: "assistant", content: [odd] })],
    [user, odd, odd],
    [claude("user", { words: "Go." }), claude("assistant", { words: "Done." })],
    [codex({ id: "s" }, "session_meta"), codex(odd)],
  ];
  for (const log of logs) {
    await assert.rejects(loadLines(log), /most of it was not understood/, JSON.stringify(log));
  }
  const runs = await loadLines([{ messages: logs[0] }, { messages: [user] }]);
  assert.match(
    runs[0].warnings[0],
    /^line 1: it looks like openai-messages, but most of it was not understood/,
  );
  const span = { traceId: "ab", spanId: "cd", name: "GET /" };
  await assert.rejects(
    loadLines([{ resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] }]),
    /no span is a model call/,
  );
});

Deno.test("an unknown role is never taken for the assistant unannounced", async () => {
  const speaks = (role) => ({ role, content: "Hm." });
  const [mixed] = await loadLines([user, speaks("assistant"), speaks("moderator"), speaks("Tool_Result")]);
  assert.deepEqual(outline(mixed).slice(2), ["span moderator: Hm.", "tool ?: Hm."]);
  assert.deepEqual(mixed.warnings, ['step 2: unknown role "moderator"; kept as a span']);
  const [team] = await loadLines([user, speaks("Planner")]);
  assert.deepEqual([team.steps[1].role, team.steps[1].name], ["assistant", "Planner"]);
  assert.deepEqual(team.warnings, ['step 1: unknown role "Planner"; read as the name of an agent']);
});

Deno.test("a call and its result are read in the shape of each framework's store", async () => {
  const [id, name, input, json] = ["c", "f", { a: 1 }, '{"a":1}'];
  const says = (fields) => ({ role: "assistant", ...fields });
  const parts = [{ type: "tool-f", toolCallId: id, state: "output-available", input, output: "ok" }];
  const call = says({ content: [{ type: "tool_use", id, name, input }] });
  const stores = {
    "Mastra": [says({ content: { format: 2, parts } })],
    "a database's row": [says({ parts: JSON.stringify(parts) })],
    "parts beside an empty content": [says({ content: "", parts })],
    "TanStack AI": [says({
      parts: [{ type: "tool-call", id, name, arguments: json }, {
        type: "tool-result",
        toolCallId: id,
        content: "ok",
        state: "complete",
      }],
    })],
    "OpenAI's Agents SDK": [
      { type: "function_call", callId: id, name, arguments: json },
      { type: "function_call_result", callId: id, output: { type: "text", text: "ok" } },
    ],
    "Gemini's interactions": [
      { role: "model", content: [{ type: "function_call", id, name, arguments: input }] },
      { role: "user", content: [{ type: "function_result", call_id: id, result: "ok" }] },
    ],
    "LangChain's functions": [
      { type: "ai", content: "", additional_kwargs: { function_call: { name, arguments: json } } },
      { type: "function", name, content: "ok" },
    ],
    "ShareGPT": [
      { from: "function_call", value: JSON.stringify({ name, arguments: input }) },
      { from: "observation", value: "ok" },
    ],
    "a result in plain text": [call, { role: "user", content: "Observation: ok" }],
  };
  for (const [store, messages] of Object.entries(stores)) {
    const [run] = await loadLines([user, ...messages]);
    const read = outline(run).map((line) => line.replace("Observation: ", ""));
    assert.deepEqual([read, run.warnings], [["user: Go.", 'assistant: f({"a":1})', "tool f: ok"], []], store);
  }
});

Deno.test("another agent's log in a familiar envelope does not load as if it were empty", async () => {
  const calls = [{ id: "c", function: { name: "f", arguments: "{}" } }];
  const logs = [
    [claude("user", user), claude("assistant", { content: "On it.", tool_calls: calls })],
    [user, { role: "assistant", content: "", items: [{ name: "f" }] }],
    [user, { role: "user", content: [{ type: "tool_result", toolUseID: "c", run: { status: "error" } }] }],
  ];
  for (const lines of logs) {
    assert.match((await loadLines(lines))[0].warnings.join(), /unknown (field|shape)/);
  }
  const shown = [
    codex({ id: "s" }, "session_meta"),
    codex({ type: "user_message", message: "Go." }, "event_msg"),
  ];
  await assert.rejects(loadLines(shown), /only the events for the screen/);
});

Deno.test("a stream's images, speech and unknown parts are accounted for", async () => {
  const deltas = [{ audio: { transcript: "Hi" } }, { images: [{}] }, { content: [odd] }];
  const reply = deltas.map((delta) => `data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`).join("");
  const run = await captured({ body: { messages: [user] }, reply: `${reply}data: [DONE]\n\n` });
  assert.equal(run.steps[1].text, "Hi[image]");
  assert.match(run.warnings.join(), /unknown part of type "hologram"/);
});
