import assert from "node:assert/strict";
import { experiment, loadTrajectory, replay, scanMotif } from "../../mod.ts";
import { upstream } from "../capture/support.ts";
import { refusalOf, signatureAfter } from "../support/provider_rules.ts";
import { calls, captured, chat, completion, result, says, system, user } from "../wire/support.ts";
import { blindEdit, edit, faultyRun, promptFix, tools } from "./support.ts";

const HOST = "http://127.0.0.1:9";
/** A reply in every dialect at once. */
const fine = { ...completion(says("Fine.")), content: [], output: [] };

/** Replays a run's last reply to a server that refuses what providers do, and gives what that server got. */
async function accepted(run, options = {}) {
  await using provider = await upstream((response, { url, body }) => {
    const message = refusalOf(url, body.toString());
    response.writeHead(message ? 400 : 200).end(JSON.stringify(message ? { error: { message } } : fine));
  });
  const { index } = run.steps.findLast(({ role }) => role === "assistant");
  const settings = { baseUrl: `${provider.url}/v1`, apiKey: "none", save: false, ...options };
  const { samples, notes } = await replay(run, index, settings);
  assert.equal(samples[0].error, undefined);
  const [{ url, body, headers }] = provider.seen;
  return { url, headers, notes, body: JSON.parse(body) };
}

const use = { type: "tool_use", id: "t1", name: "query", input: { table: "orders" } };
const answer = (content) => user([{ type: "tool_result", tool_use_id: "t1", content }]);

function claudeRun(model, { task = "Go", said = "3 rows", settings = {}, headers = {} } = {}) {
  const opening = { model, max_tokens: 8000, system: "Rules", ...settings };
  const thinking = { type: "thinking", thinking: "Hm", signature: signatureAfter(opening, [user(task)]) };
  const body = { ...opening, messages: [user(task), says([thinking, use]), answer(said)] };
  const recorded = JSON.stringify(body).replace("s3cr3t-Passw0rd", "[REDACTED:password]");
  return captured({ url: `${HOST}/v1/messages`, headers, body: recorded, reply: { content: [] } });
}

const thinks = ({ body }) => body.messages[1].content[0].type === "thinking";

Deno.test("thinking is left out only where a model would refuse it", async () => {
  const secret = "postgres://app:s3cr3t-Passw0rd@db.internal/shop";
  const fix = promptFix("a");
  assert.equal(thinks(await accepted(await claudeRun("claude-opus-5-5", { task: `Use ${secret}` }))), false);
  assert.equal(thinks(await accepted(await claudeRun("claude-opus-5-5", { said: secret }))), true);
  assert.equal(thinks(await accepted(await claudeRun("claude-opus-5-5"), { fix })), false);
  for (
    const older of [
      "claude-sonnet-4-5-20250929",
      "claude-sonnet-4-20250514",
      "claude-3-7-sonnet",
      "claude-opus-5",
    ]
  ) {
    assert.equal(thinks(await accepted(await claudeRun(older, { task: secret }), { fix })), true, older);
  }
  const swap = { ...fix, model: "claude-fable-5-1" };
  assert.equal(thinks(await accepted(await claudeRun("claude-opus-4-5"), { fix: swap })), false);
});

Deno.test("a message thread loads as one conversation, and is replayed whole", async () => {
  const opening = { model: "claude-opus-5-5", system: "Rules", tools: [{ name: "query", input_schema: {} }] };
  const signature = signatureAfter(opening, [user("Go")]);
  const events = [
    { type: "message_start", message: { id: "msg_1", content: [] } },
    { type: "content_block_start", index: 0, content_block: { type: "thinking", thinking: "Hm" } },
    { type: "content_block_delta", index: 0, delta: { signature } },
    { type: "content_block_start", index: 1, content_block: { ...use, input: {} } },
    { type: "content_block_delta", index: 1, delta: { partial_json: '{"table":"orders"}' } },
    { type: "message_stop" },
  ];
  const next = (previous_message_id, message, id) => ({
    url: `${HOST}/v1/messages`,
    body: { model: opening.model, thread: { type: "continue", previous_message_id }, messages: [message] },
    reply: { id, content: [{ type: "text", text: `Said in ${id}` }] },
  });
  const run = await captured(
    {
      url: `${HOST}/v1/messages`,
      body: { ...opening, thread: { type: "create" }, messages: [user("Go")] },
      reply: events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""),
    },
    next("msg_1", answer("3 rows"), "msg_2"),
    next("msg_2", user("Thanks"), "msg_3"),
  );
  assert.deepEqual([run.threads.length, run.steps.some(({ changed }) => changed)], [1, false]);
  assert.deepEqual((await scanMotif(run, "unanswered-call")).hits, []);
  const { body } = await accepted(run);
  assert.deepEqual([body.system, body.tools, body.thread, body.messages.length], [
    "Rules",
    opening.tools,
    undefined,
    5,
  ]);
  assert.deepEqual(body.messages[1].content, [{ type: "thinking", thinking: "Hm", signature }, use]);
});

Deno.test("an imported step goes out in a dialect and with call ids that its model accepts", async () => {
  const id = `call.${"x".repeat(70)}`;
  const turn = [calls(id, "read"), result(id, "text")];
  const run = await loadTrajectory({
    messages: [system("Rules"), user("Go"), ...turn, ...turn, edit],
    tools,
  });
  const paths = {
    "openai:gpt-4o": "chat/completions",
    "openai:gpt-5-mini": "chat/completions",
    "openai:gpt-5.4": "responses",
    "openai:gpt-6-sol": "responses",
    "openai:gpt-5.1-codex": "responses",
    "gemini:gemini-3-pro": "chat/completions",
    "mistral:mistral-large": "chat/completions",
  };
  for (const [model, path] of Object.entries(paths)) {
    const { url, body } = await accepted(run, { model, fix: promptFix("a") });
    assert.deepEqual([url, body.tools.length, (body.input ?? body.messages)[0].content], [
      `/v1/${path}`,
      2,
      "Rules\n[a]",
    ]);
  }
});

Deno.test("Codex's tools are read from its input, and edited there", async () => {
  const offered = ["shell", "search"].map((name) => ({ type: "function", name, parameters: {} }));
  const item = (tools) => ({
    type: "additional_tools",
    role: "developer",
    tools: [{ type: "namespace", name: "f", tools }],
  });
  const body = { model: "gpt-6-luna", input: [item(offered), user("Go")] };
  const run = await captured({ url: `${HOST}/v1/responses`, body, reply: { output: [] } });
  assert.deepEqual(run.tools.map(({ name }) => name), ["shell", "search"]);
  const dropped = await accepted(run, { fix: { name: "drop", dropTools: ["search"] } });
  assert.deepEqual(dropped.body, { ...body, input: [item([offered[0]]), user("Go")] });
});

Deno.test("another model gets the settings in the form that it accepts", async () => {
  const call = chat([user("Go")], edit, { tools });
  const run = await captured({
    ...call,
    body: { ...call.body, model: "gpt-4o", max_tokens: 90, temperature: 0.2 },
  });
  assert.equal((await accepted(run)).body.max_tokens, 90);
  assert.equal((await accepted(run, { model: "o3" })).body.max_completion_tokens, 90);
  assert.equal((await accepted(run, { fix: { name: "new", model: "gpt-5.5" } })).body.max_output_tokens, 90);
  const thinking = { type: "enabled", budget_tokens: 2000 };
  const older = await claudeRun("claude-opus-4-5", { settings: { thinking, temperature: 1 } });
  assert.deepEqual((await accepted(older, { model: "claude-opus-5" })).body.thinking, { type: "adaptive" });
  const newer = await claudeRun("claude-opus-5", { settings: { thinking: { type: "adaptive" } } });
  assert.equal((await accepted(newer, { model: "claude-haiku-4-5" })).body.thinking.budget_tokens, 4000);
});

Deno.test("a replay keeps Anthropic's workspace", async () => {
  const run = await claudeRun("claude-opus-5", { headers: { "anthropic-workspace-id": "wrkspc_1" } });
  assert.equal((await accepted(run)).headers["anthropic-workspace-id"], "wrkspc_1");
});

Deno.test("on Bedrock, Llama gets a hint inside the tool's result, and Claude beside it", async () => {
  const messages = [
    user([{ text: "Go" }]),
    says([{ toolUse: { toolUseId: "t", name: "query", input: {} } }]),
    user([{ toolResult: { toolUseId: "t", content: [{ json: { rows: 3 } }] } }]),
  ];
  const hinted = async (model) => {
    const run = await captured({
      url: `${HOST}/model/${model}/converse`,
      body: { messages },
      reply: { output: {} },
    });
    return (await accepted(run, { fix: { name: "h", hint: "Check." } })).body.messages[2].content;
  };
  assert.deepEqual((await hinted("meta.llama3-3-70b"))[0].toolResult.content, [{
    text: '{"rows":3}\n\nCheck.',
  }]);
  assert.deepEqual((await hinted("anthropic.claude-opus-5"))[1], { text: "Check." });
});

Deno.test("a silent model is waited for once, and the message names the flag", async () => {
  await using silent = await upstream(() => {});
  const options = {
    model: "local:m",
    baseUrl: `${silent.url}/v1`,
    callTimeout: 0.2,
    concurrency: 1,
    save: false,
  };
  const { calls, control, fixes } = await experiment(await faultyRun(), blindEdit, {
    ...options,
    fixes: promptFix("a"),
  });
  assert.deepEqual([calls, fixes[0].verdict], [1, "inconclusive"]);
  assert.match(control.errors[0], /sent nothing for 0.2 s. .*--call-timeout/);
});

Deno.test("a reply without end is cut off at its size limit, and not asked for again", async () => {
  const chunk = new Uint8Array(4e6);
  const fetch = () => new Response(new ReadableStream({ pull: (stream) => stream.enqueue(chunk) }));
  const { calls, samples } = await replay(await faultyRun(), 2, { model: "openai:m", fetch, save: false });
  assert.equal(calls, 1);
  assert.match(samples[0].error, /more than 64 MB/);
});

Deno.test("a judge's error under status 200 is reported in the gateway's words", async () => {
  const motif = { name: "rash", description: "Is rash", match: { tool: "edit" }, question: "Is it rash?" };
  const fetch = () => Response.json({ error: { message: "No provider is free" } });
  const { errors } = await scanMotif(await faultyRun(), motif, { judge: "openai:m", fetch, cache: false });
  assert.match(errors[0].message, /No provider is free/);
});
