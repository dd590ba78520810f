// What scripts save around a list of messages: the provider's answer, totals, or a framework's own history.

import assert from "node:assert/strict";
import { listRuns } from "../../mod.ts";
import { loadLines, outline, usages } from "./support.ts";

const user = { role: "user", content: "Go." }, said = { role: "assistant", content: "Done." };
const load = async (log) => (await loadLines([log]))[0];

/** Input, output and cost, as a list gives them. */
async function spent(run) {
  const { usage, cost } = (await listRuns([run])).totals;
  return [usage?.input, usage?.output, cost && Number(cost.toFixed(6))];
}

Deno.test("any provider's answer beside its request is a reply with its tokens", async () => {
  const logs = [
    [{
      modelId: "global.anthropic.claude-sonnet-4-5-20250929-v1:0",
      response: {
        output: { message: { role: "assistant", content: [{ text: "Done." }] } },
        usage: { inputTokens: 400, outputTokens: 100, cacheReadInputTokens: 600, totalTokens: 1100 },
      },
    }, 0.00288],
    [{ response: { model: "mine", message: said, done: true, prompt_eval_count: 1000, eval_count: 100 } }],
    [{
      model: "command-a-03-2025",
      response: { message: said, usage: { billed_units: { input_tokens: 1000, output_tokens: 100 } } },
    }, 0.0035],
    [{
      response: {
        model_version: "gemini-2.5-pro",
        candidates: [{ content: { role: "model", parts: [{ text: "Done." }] } }],
        usage_metadata: { prompt_token_count: 1000, candidates_token_count: 100 },
      },
    }, 0.00225],
    [{
      response: {
        choices: [{ message: said }],
        usage: { prompt_tokens: 1000, completion_tokens: 100, estimated_cost: 0.5 },
      },
    }, 0.5],
    [{ model: "a/b:free", response: { ...said, usage: { input_tokens: 1000, output_tokens: 100 } } }, 0],
    [{ model: "gpt-5", response: "Done.", usage: { prompt_tokens: 1000, completion_tokens: 100 } }, 0.00225],
  ];
  for (const [log, cost] of logs) {
    const run = await load({ messages: [user], ...log });
    assert.deepEqual([outline(run), run.warnings], [["user: Go.", "assistant: Done."], []]);
    assert.deepEqual(await spent(run), [1000, 100, cost], JSON.stringify(log));
  }
});

Deno.test("an error beside a request is a failed reply, and an unknown answer is a warning", async () => {
  const failed = await load({ messages: [user], response: { error: { message: "Overloaded" } } });
  assert.match(failed.steps[1].error, /Overloaded/);
  const unknown = await load({ messages: [user], response: { verdict: 3 } });
  assert.deepEqual(unknown.warnings, ['the conversation: unknown field "response"; skipped']);
});

Deno.test("tokens and cost beside the messages are the run's, unless its replies have their own", async () => {
  const usage = { prompt_tokens: 1000, completion_tokens: 100 };
  const list = { model: "gpt-5", messages: [user, said] };
  assert.deepEqual(await spent(await load({ ...list, usage, service_tier: "flex" })), [1000, 100, 0.001125]);
  assert.deepEqual(await spent(await load({ ...list, usage, cost: 2 })), [1000, 100, 2]);
  const turn = [user, { ...said, usage }];
  assert.deepEqual(await spent(await load({ ...list, messages: [...turn, ...turn], usage })), [
    2000,
    200,
    0.0045,
  ]);
});

Deno.test("a reply with no input tokens is never free or cheap without a warning", async () => {
  const counted = (completion_tokens) =>
    load({ model: "gpt-5", messages: [user, { ...said, usage: { prompt_tokens: 0, completion_tokens } }] });
  const [none, half] = [await counted(0), await counted(100)];
  assert.deepEqual([none.steps[1].cost, half.steps[1].cost], [undefined, 0.001]);
  for (const { warnings } of [none, half]) assert.match(warnings.join(), /tokens and cost are too low/);
});

Deno.test("Pydantic AI's stored messages load with their retries and tokens", async () => {
  const request = (...parts) => ({ kind: "request", instructions: "Be brief.", parts });
  const response = (...parts) => ({
    kind: "response",
    model_name: "claude-sonnet-4-5",
    parts,
    usage: {
      input_tokens: 10000,
      cache_read_tokens: 6000,
      cache_write_tokens: 3000,
      cache_write_1h_tokens: 2000,
      output_tokens: 500,
      details: { input_tokens: 1000, cache_read_input_tokens: 6000 },
    },
  });
  const tool = (part_kind, tool_call_id, more) => ({ part_kind, tool_name: "sky", tool_call_id, ...more });
  const run = await load([
    request({ part_kind: "user-prompt", content: ["Here?", { kind: "image-url", url: "a.png" }] }),
    response(
      { part_kind: "thinking", content: "Hm." },
      tool("tool-call", "a", { args: '{"at":1}' }),
      tool("tool-call", "b", { args: { at: 2 } }),
    ),
    request(tool("tool-return", "a", { content: "sun" }), tool("retry-prompt", "b", { content: "Where?" })),
    response({ part_kind: "text", content: "Sun" }, { part_kind: "hologram" }),
    request({ part_kind: "retry-prompt", tool_name: null, content: "Give JSON." }),
  ]);
  assert.deepEqual(outline(run), [
    "system: Be brief.",
    "user: Here?\n[image]",
    'assistant: sky({"at":1}) sky({"at":2})',
    "tool sky: sun",
    "tool sky: Where? !",
    "assistant: Sun",
    "user*: Give JSON.",
  ]);
  assert.deepEqual([run.steps[2].reasoning, usages(run)[0].cacheWriteHour], ["Hm.", 2000]);
  assert.deepEqual(await spent(run), [20000, 1000, 0.0561]);
  assert.deepEqual(run.warnings, ['step 5: unknown part of type "hologram"; skipped']);
});
