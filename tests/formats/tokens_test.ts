import assert from "node:assert/strict";
import { estimateTokens } from "../../lib/model/text.ts";
import { seededRandom } from "../../lib/stats/random.ts";
import { captured } from "../wire/support.ts";
import { loadCase, loadFiles, loadLines, usages } from "./support.ts";

const user = { role: "user", content: "Go." };
const spent = ({ steps }) => steps.findLast(({ usage }) => usage);
const dollars = (cost) => cost && Number(cost.toFixed(6));
const counts = ({ input, output }) => [input, output];

/** A reply with these fields, in a message list. */
async function listed(fields) {
  return (await loadLines([user, { role: "assistant", content: "Done.", ...fields }]))[0];
}

function recorded(path, body, reply) {
  return captured({ url: `http://127.0.0.1:9${path}`, body, reply });
}

async function traced(attributes) {
  const span = {
    traceId: "ab".repeat(16),
    spanId: "01".repeat(8),
    name: "chat",
    attributes: Object.entries({ "gen_ai.operation.name": "chat", ...attributes }).map(([key, value]) => ({
      key,
      value: typeof value === "number" ? { intValue: String(value) } : { stringValue: value },
    })),
  };
  return (await loadLines([{ resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] }]))[0];
}

Deno.test("tokens and cost are those that the provider billed", async () => {
  const right = {
    "gemini-tool-use-prompt": [30_040, 160, 0.009412],
    "langchain-cache-write-ttl": [20_010, 100, 0.02551],
    "media-token-prices": [10, 1120, 0.13442],
    "openrouter-byok-cost": [10_000, 1000, 0.045],
    "server-compaction-tokens": [154_000, 3500, 0.8575],
    "service-tier-price": [10_000, 1000, 0.045],
    "thinking-only-in-total": [200, 2300, 0.02325],
    "vercel-anthropic-cache": [40_300, 200, 0.1539],
  };
  for (const [name, expected] of Object.entries(right)) {
    const [run] = await loadCase(name);
    const { usage, cost } = spent(run);
    assert.deepEqual([...counts(usage), dollars(cost), ...run.warnings], expected, name);
  }
  assert.match(spent((await loadCase("server-compaction-tokens"))[0]).reasoning, /ten ledgers were checked/);
});

Deno.test("counts under any sender's names agree with its total", async () => {
  const random = seededRandom(5);
  const some = () => 1 + Math.floor(random() * 5000);
  for (let round = 0; round < 20; round++) {
    const [fresh, read, written, said, thought] = [some(), some(), some(), some(), some()];
    const [input, output] = [fresh + read + written, said + thought];
    const total = input + output;
    const details = { cached_tokens: read, cache_write_tokens: written };
    const shapes = [
      { prompt_tokens: input, completion_tokens: said, total_tokens: total, prompt_tokens_details: details },
      {
        prompt_tokens: fresh,
        completion_tokens: output,
        total_tokens: total,
        prompt_tokens_details: details,
      },
      {
        input_tokens: input,
        output_tokens: said,
        total_tokens: total,
        reasoning_tokens: thought,
        ...details,
      },
      {
        input_tokens: fresh,
        output_tokens: output,
        cache_read_input_tokens: read,
        cache_creation_input_tokens: written,
      },
      {
        inputTokens: fresh,
        outputTokens: output,
        cacheReadInputTokens: read,
        cacheWriteInputTokens: written,
      },
      {
        inputTokens: input,
        outputTokens: output,
        inputTokenDetails: { cacheReadTokens: read, cacheWriteTokens: written },
      },
    ];
    const runs = await loadLines(
      shapes.map((usage) => [user, { role: "assistant", content: "Done.", usage }]),
    );
    for (const [at, usage] of runs.flatMap(usages).entries()) {
      const found = [...counts(usage), usage.cacheRead, usage.cacheWrite];
      assert.deepEqual(found, [input, output, read, written], JSON.stringify(shapes[at]));
    }
    assert.equal(runs.flatMap(usages).length, shapes.length);
  }
});

Deno.test("a total that is smaller than its parts is a warning", async () => {
  const { warnings } = await listed({
    usage: { prompt_tokens: 100, completion_tokens: 50, total_tokens: 120 },
  });
  assert.deepEqual(warnings, ["step 1: its tokens add up to 150, but its log's total is 120"]);
});

Deno.test("thoughts that only the total has, and tool prompts, count in every format", async () => {
  const gemini = (tokens) =>
    loadLines([{ sessionId: "s", projectHash: "p" }, { type: "gemini", content: "Hi", tokens }]);
  const generation = (usageDetails) =>
    loadLines([{
      id: "o",
      traceId: "t",
      type: "GENERATION",
      startTime: "2026-01-01T00:00:00Z",
      usageDetails,
    }]);
  const runs = [
    await recorded("/v1/responses", { input: "Go." }, {
      usage: { input_tokens: 20, output_tokens: 3, total_tokens: 50 },
    }),
    await traced({
      "llm.token_count.prompt": 20,
      "llm.token_count.completion": 3,
      "llm.token_count.total": 50,
    }),
    await listed({ usage_metadata: { input_tokens: 20, output_tokens: 3, total_tokens: 50 } }),
    ...await generation({ input: 20, output: 3, total: 50 }),
    ...await gemini({ input: 5, tool: 15, output: 3, thoughts: 27, total: 50 }),
    ...await gemini({ input: 20, output: 30, thoughts: 27, total: 50 }),
  ];
  assert.deepEqual(runs.flatMap(usages).map(counts), runs.map(() => [20, 30]));
});

Deno.test("a provider's compaction counts in streams, logs and OpenAI's own endpoint, at its own prompt's rate", async () => {
  const iterations = [
    { type: "compaction", input_tokens: 190_000, output_tokens: 1000 },
    { type: "message", input_tokens: 20_000, output_tokens: 100 },
  ];
  const usage = { input_tokens: 20_000, output_tokens: 100, iterations };
  const model = "claude-sonnet-4-5";
  const events = [{ type: "message_start", message: { model } }, { type: "message_delta", usage }];
  const message = { id: "m", model, content: "Done.", usage };
  const runs = [
    await recorded(
      "/v1/messages",
      { messages: [user] },
      events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""),
    ),
    ...await loadLines([{ type: "assistant", uuid: "a", sessionId: "s", message }]),
    await listed(message),
  ];
  for (const step of runs.map(spent)) {
    assert.deepEqual([...counts(step.usage), dollars(step.cost)], [210_000, 1100, 0.6465]);
  }
  const compacted = await recorded("/v1/responses/compact", { model: "gpt-5", input: [] }, {
    usage: { input_tokens: 8000, output_tokens: 1000 },
  });
  assert.equal(dollars(spent(compacted).cost), 0.02);
});

Deno.test("media, searches and hour-long cache writes have their own rates", async () => {
  const audio = await listed({
    model: "gpt-audio",
    usage: {
      prompt_tokens: 1100,
      completion_tokens: 500,
      prompt_tokens_details: { audio_tokens: 1000 },
      completion_tokens_details: { audio_tokens: 500 },
    },
  });
  const heard = await listed({
    model: "gemini-2.5-flash",
    usage: { promptTokenCount: 2000, promptTokensDetails: [{ modality: "AUDIO", tokenCount: 1000 }] },
  });
  const kept = await listed({
    model: "claude-haiku-4-5",
    usage_metadata: {
      input_tokens: 1000,
      output_tokens: 0,
      input_token_details: { ephemeral_1h_input_tokens: 1000 },
    },
  });
  const searched = await listed({
    model: "claude-haiku-4-5",
    usage: { input_tokens: 1000, output_tokens: 0, server_tool_use: { web_search_requests: 2 } },
  });
  assert.deepEqual([audio, heard, kept, searched].map((run) => dollars(spent(run).cost)), [
    0.06425,
    0.0013,
    0.002,
    0.021,
  ]);
});

Deno.test("a tier has its listed rate, and one with none is marked", async () => {
  const usage = { input_tokens: 10_000, output_tokens: 1000 };
  const flex = await recorded("/v1/responses", { input: "Go." }, {
    model: "gpt-5",
    service_tier: "flex",
    usage,
  });
  const batch = await listed({ model: "claude-haiku-4-5", usage: { ...usage, service_tier: "batch" } });
  assert.deepEqual([flex, batch].map((run) => [dollars(spent(run).cost), ...run.warnings]), [[0.01125], [
    0.0075,
  ]]);
  const fast = await listed({
    model: "claude-opus-4-6",
    usage: { ...usage, service_tier: "standard", speed: "fast" },
  });
  assert.match(fast.warnings[0], /no listed rate for the fast tier/);
  const [again] = await loadFiles({ "saved.json": JSON.stringify(fast) });
  assert.deepEqual([usages(again), again.warnings], [usages(fast), fast.warnings]);
});

Deno.test("a stated cost of 0 is a price that was not known, and a gateway's fee is not the whole cost", async () => {
  const usage = { prompt_tokens: 10_000, completion_tokens: 1000 };
  const ownKey = { is_byok: true, cost: 0.001 };
  const runs = [
    await listed({ model: "gpt-5", usage: { ...usage, cost: 0 } }),
    await listed({ model: "gpt-5", usage: { ...usage, ...ownKey } }),
    await listed({
      model: "gpt-5",
      usage: { ...usage, ...ownKey, cost_details: { upstream_inference_cost: 0.02 } },
    }),
    await listed({ model: "house-model", usage: { ...usage, cost: 0 } }),
    await traced({
      "gen_ai.request.model": "house-model",
      "gen_ai.usage.input_tokens": 9,
      "gen_ai.usage.cost": 0,
    }),
    ...await loadLines([{
      schema_version: "ATIF-v1",
      steps: [{ source: "agent", metrics: { ...usage, cost_usd: 0 } }],
    }]),
  ];
  assert.deepEqual(runs.map((run) => dollars(spent(run).cost)), [
    0.0225,
    0.0225,
    0.021,
    undefined,
    undefined,
    undefined,
  ]);
});

Deno.test("the AI SDK's traces count Bedrock's cache, which they keep beside the usage", async () => {
  const run = await traced({
    "ai.usage.inputTokens": 300,
    "ai.usage.outputTokens": 10,
    "ai.usage.cachedInputTokens": 2000,
    "ai.response.providerMetadata": JSON.stringify({ bedrock: { usage: { cacheWriteInputTokens: 4000 } } }),
  });
  assert.deepEqual(usages(run), [{ input: 6300, output: 10, cacheRead: 2000, cacheWrite: 4000 }]);
});

Deno.test("an estimate of tokens holds for scripts other than Latin", () => {
  // Counted with OpenAI's o200k_base.
  const samples = [
    [
      "请先查看订单的状态，如果已经发货，就告诉客户预计什么时候可以送到；如果还没有发货，请帮他取消订单并退款。",
      32,
    ],
    ["まず注文の状況を確認して、発送済みであれば到着予定日をお客様に伝えてください。", 27],
    ["먼저 주문 상태를 확인하고, 이미 발송되었다면 고객에게 도착 예정일을 알려 주세요.", 24],
    ["Сначала проверьте состояние заказа и сообщите покупателю, когда его доставят.", 18],
    ["تحقق أولا من حالة الطلب ثم أخبر العميل بموعد وصوله.", 17],
    ["กรุณาตรวจสอบสถานะคำสั่งซื้อก่อน แล้วแจ้งลูกค้าว่าสินค้าจะมาถึงเมื่อไร", 27],
  ];
  for (const [text, tokens] of samples) {
    const ratio = estimateTokens(text) / tokens;
    assert.ok(ratio > 0.75 && ratio < 1.35, `${text}: ${ratio}`);
  }
});
