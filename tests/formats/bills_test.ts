// A provider's answer gives the same tokens and cost in every log that keeps it.

import assert from "node:assert/strict";
import { captured } from "../wire/support.ts";
import { loadLines } from "./support.ts";

const user = { role: "user", content: "Go." }, said = { role: "assistant", content: "Done." };
const chat = (model, usage, more = {}) => ({
  path: "/v1/chat/completions",
  reply: {
    model,
    object: "chat.completion",
    choices: [{ message: said, finish_reason: "stop" }],
    usage,
    ...more,
  },
});
const response = (model, usage, more = {}) => ({
  path: "/v1/responses",
  reply: {
    model,
    object: "response",
    output: [{ type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] }],
    usage,
    ...more,
  },
});
const claude = (model, usage) => ({
  path: "/v1/messages",
  reply: { model, type: "message", role: "assistant", content: [{ type: "text", text: "Done." }], usage },
});
const gemini = (model, usageMetadata) => ({
  path: `/v1beta/models/${model}:generateContent`,
  reply: {
    modelVersion: model,
    candidates: [{ content: { role: "model", parts: [{ text: "Done." }] } }],
    usageMetadata,
  },
});

/** Each answer, with its input, output and cost. */
const bodies = {
  "a provider's compaction": [
    claude("claude-opus-4-6", {
      input_tokens: 4000,
      output_tokens: 500,
      iterations: [{ type: "compaction", input_tokens: 150000, output_tokens: 3000 }, {
        type: "message",
        input_tokens: 4000,
        output_tokens: 500,
      }],
    }),
    [154000, 3500, 0.8575],
  ],
  "a compaction that a gateway has added up": [
    chat("claude-opus-4-6", {
      prompt_tokens: 154000,
      completion_tokens: 3500,
      total_tokens: 157500,
      iterations: [{ type: "compaction", input_tokens: 150000, output_tokens: 3000 }, {
        type: "message",
        input_tokens: 4000,
        output_tokens: 500,
      }],
    }),
    [154000, 3500, 0.8575],
  ],
  "a cache write for an hour": [
    claude("claude-sonnet-4-5", {
      input_tokens: 10,
      output_tokens: 100,
      cache_creation_input_tokens: 20000,
      cache_creation: { ephemeral_1h_input_tokens: 20000, ephemeral_5m_input_tokens: 0 },
    }),
    [20010, 100, 0.12153],
  ],
  "the batch tier": [
    claude("claude-sonnet-4-5", { input_tokens: 10000, output_tokens: 1000, service_tier: "batch" }),
    [10000, 1000, 0.0225],
  ],
  "the flex tier": [
    response("gpt-5", { input_tokens: 10000, output_tokens: 1000, total_tokens: 11000 }, {
      service_tier: "flex",
    }),
    [10000, 1000, 0.01125],
  ],
  "the priority tier": [
    chat("gpt-5", { prompt_tokens: 10000, completion_tokens: 1000, total_tokens: 11000 }, {
      service_tier: "priority",
    }),
    [10000, 1000, 0.045],
  ],
  "a gateway with the user's key": [
    chat("anthropic/claude-sonnet-4.5", {
      prompt_tokens: 10000,
      completion_tokens: 1000,
      total_tokens: 11000,
      cost: 0.003,
      is_byok: true,
      cost_details: { upstream_inference_cost: 0.06 },
    }),
    [10000, 1000, 0.063],
  ],
  "xAI's stated cost": [
    chat("grok-4", {
      prompt_tokens: 200,
      completion_tokens: 300,
      total_tokens: 2500,
      completion_tokens_details: { reasoning_tokens: 2000 },
      cost_in_usd_ticks: 400000000,
    }),
    [200, 2300, 0.04],
  ],
  "thoughts in the total alone": [
    chat("gemini-2.5-pro", { prompt_tokens: 200, completion_tokens: 300, total_tokens: 2500 }),
    [200, 2300, 0.02325],
  ],
  "a tool's prompt": [
    gemini("gemini-2.5-flash", {
      promptTokenCount: 40,
      candidatesTokenCount: 60,
      thoughtsTokenCount: 100,
      toolUsePromptTokenCount: 30000,
      totalTokenCount: 30200,
    }),
    [30040, 160, 0.009412],
  ],
  "an image": [
    gemini("gemini-3-pro-image-preview", {
      promptTokenCount: 10,
      candidatesTokenCount: 1120,
      totalTokenCount: 1130,
      candidatesTokensDetails: [{ modality: "IMAGE", tokenCount: 1120 }],
    }),
    [10, 1120, 0.13442],
  ],
  "a cache write among the details": [
    chat("claude-sonnet-4-5", {
      prompt_tokens: 20010,
      completion_tokens: 100,
      total_tokens: 20110,
      prompt_tokens_details: { cache_creation_input_tokens: 20000 },
    }),
    [20010, 100, 0.07653],
  ],
};

const time = "2026-06-01T00:00:00Z";
const otel = (
  a,
) => [{
  resourceSpans: [{
    scopeSpans: [{
      spans: [{
        traceId: "ab".repeat(16),
        spanId: "01".repeat(8),
        name: "chat",
        attributes: Object.entries(a).map(([key, v]) => ({
          key,
          value: typeof v == "number" ? { intValue: "" + v } : { stringValue: v },
        })),
      }],
    }],
  }],
}];
/** All that a framework keeps under its own names. */
const plainFacts = (body) => {
  const u = body.usage ?? body.usageMetadata;
  return [
    u.input_tokens ?? u.prompt_tokens ?? u.promptTokenCount,
    u.output_tokens ?? u.completion_tokens ?? u.candidatesTokenCount,
    body.model ?? body.modelVersion,
  ];
};

const logs = {
  "a message list": (body) => [{
    messages: [user, {
      ...said,
      model: plainFacts(body)[2],
      usage: body.usage,
      usageMetadata: body.usageMetadata,
      service_tier: body.service_tier,
    }],
  }],
  "the whole answer in a list": (body) => [{ messages: [user, body] }],
  "a request with its answer": (body) => [{ messages: [user], response: body }],
  "a list that ends with the answer beside it": (body) => [{ messages: [user, said], response: body }],
  "LangChain under OpenInference": (body) => {
    const [input, output, model] = plainFacts(body);
    return otel({
      "openinference.span.kind": "LLM",
      "llm.model_name": model,
      "llm.token_count.prompt": input,
      "llm.token_count.completion": output,
      "llm.output_messages.0.message.role": "assistant",
      "llm.output_messages.0.message.content": "Done.",
      "output.value": JSON.stringify({ generations: [[{ message: logs.LangChain(body)[0][1] }]] }),
    });
  },
  "LangChain": (body) => {
    const [input, output, model] = plainFacts(body);
    return [[{ type: "human", content: "Go." }, {
      type: "ai",
      content: "Done.",
      usage_metadata: { input_tokens: input, output_tokens: output, total_tokens: input + output },
      response_metadata: {
        model_name: model,
        service_tier: body.service_tier,
        [body.choices ? "token_usage" : body.usage ? "usage" : "usage_metadata"]: body.usage ??
          body.usageMetadata,
      },
    }]];
  },
  "LangSmith": (
    body,
  ) => [{ id: "a", run_type: "llm", name: "x", inputs: { messages: [user] }, outputs: body }],
  "Langfuse": (body) => {
    const [input, output, model] = plainFacts(body);
    return [{
      id: "o",
      traceId: "t",
      type: "GENERATION",
      startTime: time,
      model: model,
      input: [user],
      output: body,
      usageDetails: { input: input, output: output },
    }];
  },
  "OpenInference": (body) => {
    const [input, output, model] = plainFacts(body);
    return otel({
      "openinference.span.kind": "LLM",
      "llm.model_name": model,
      "llm.token_count.prompt": input,
      "llm.token_count.completion": output,
      "llm.output_messages.0.message.role": "assistant",
      "llm.output_messages.0.message.content": "Done.",
      "output.value": JSON.stringify(body),
    });
  },
  "MLflow": (body) => [{
    info: { trace_id: "tr-1" },
    data: {
      spans: [{
        trace_id: "ab".repeat(16),
        span_id: "01".repeat(8),
        name: "c",
        attributes: {
          "mlflow.traceRequestId": '"tr-1"',
          "mlflow.spanType": '"CHAT_MODEL"',
          "mlflow.spanInputs": JSON.stringify({ messages: [user] }),
          "mlflow.spanOutputs": JSON.stringify(body),
        },
      }],
    },
  }],
  "mini-swe-agent": (body) => [{
    trajectory_format: "mini-swe-agent-1",
    messages: [user, { ...said, extra: { response: body } }],
  }],
  tau2: (body) => {
    const [input, output, model] = plainFacts(body);
    return [{
      info: { agent_info: { llm: model } },
      tasks: [],
      simulations: [{
        id: "s",
        task_id: "0",
        messages: [user, {
          ...said,
          usage: { prompt_tokens: input, completion_tokens: output },
          raw_data: body,
        }],
      }],
    }];
  },
  "Inspect": (body) => {
    const [input, output, model] = plainFacts(body);
    const msg = { ...said, id: "m" };
    return [{
      version: 2,
      status: "success",
      eval: { task: "t", model: model, eval_id: "e" },
      samples: [{
        id: 1,
        epoch: 1,
        input: "Go.",
        messages: [user, msg],
        events: [{
          event: "model",
          model: model,
          input: [user],
          output: {
            model: model,
            choices: [{ message: msg }],
            usage: { input_tokens: input, output_tokens: output, total_tokens: input + output },
          },
          call: { request: {}, response: body },
        }],
      }],
    }];
  },
  "OpenHands": (
    body,
  ) => [[{ id: 0, source: "user", action: "message", args: { content: "Go." }, timestamp: time }, {
    id: 1,
    source: "agent",
    action: "run",
    args: { command: "ls" },
    timestamp: time,
    tool_call_metadata: { function_name: "bash", tool_call_id: "c", model_response: { id: "r", ...body } },
  }]],
};

function bill({ steps, warnings }) {
  const { usage, cost } = steps.findLast(({ usage }) => usage);
  return [usage.input, usage.output, Number(cost.toFixed(6)), ...warnings];
}

for (const [name, [{ path, reply }, right]] of Object.entries(bodies)) {
  Deno.test(`${name} is billed alike in every format`, async () => {
    const body = {
      model: reply.model,
      messages: [user],
      input: "Go.",
      contents: [{ parts: [{ text: "Go." }] }],
    };
    assert.deepEqual(bill(await captured({ url: `http://127.0.0.1:9${path}`, body, reply })), right);
    for (const [format, linesOf] of Object.entries(logs)) {
      assert.deepEqual(bill((await loadLines(linesOf(reply)))[0]), right, format);
    }
  });
}

Deno.test("a surcharge with no listed rate is marked, and Langfuse's tier is among its parameters", async () => {
  const { reply } = claude("claude-opus-4-6", { input_tokens: 10, output_tokens: 1, inference_geo: "us" });
  assert.match((await loadLines([user, reply]))[0].warnings.join(), /no listed rate for the us-only tier/);
  const [generation] = logs.Langfuse(chat("gpt-5", { prompt_tokens: 10_000, completion_tokens: 1000 }).reply);
  const [run] = await loadLines([{ ...generation, modelParameters: { service_tier: "flex" } }]);
  assert.deepEqual(bill(run), [10_000, 1000, 0.01125]);
});
