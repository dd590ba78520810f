import assert from "node:assert/strict";
import { join } from "node:path";
import { exportRuns, loadTrajectories, loadTrajectory } from "../../mod.ts";
import { chat, smallSession } from "../catalog/claude_log.ts";
import { tempFolder } from "../support/folder.ts";
import { shared, testNeeding } from "../support/needs.ts";
import { otlpAttributes, otlpSpan, partialSamples, samples, uuid } from "./samples.ts";
import { loadLines, outline } from "./support.ts";

/** What users put among their own metadata. Only `tier` and `prompt_version` are facts. */
const custom = {
  tier: 2,
  prompt_version: "b",
  systemPrompt: "Be brief.",
  expected_output: "One.",
  answer: 1,
  notes: "Long. ".repeat(50),
  nested: { a: 1 },
  ls_run_depth: 0,
};
const kept = { tier: 2, prompt_version: "b" };

const first = (format, fields) => ({ ...{ ...samples, ...partialSamples }[format](1)[0], ...fields });
const chatSpan = otlpSpan({ id: 1, tick: 1 }, {
  "gen_ai.operation.name": "chat",
  "user.id": "ada",
  "tag.tags": ["a", "b"],
});
const batch = (resource, span) => ({
  resource: { attributes: otlpAttributes(resource) },
  scopeSpans: [{ spans: [span] }],
});

const cases = {
  "claude-code": [smallSession("s").lines.map((line) => ({ ...JSON.parse(line), gitBranch: "fix" })), {
    agent: "claude-code",
    version: "2.1.7",
    branch: "fix",
    cwd: "/app",
  }],
  "codex": [[
    { type: "session_meta", payload: { id: "s", cli_version: "0.66.0", git: { branch: "fix" } } },
    { type: "turn_context", payload: { model: "gpt-5" } },
  ], { agent: "codex", model: "gpt-5", version: "0.66.0", branch: "fix" }],
  "atif": [[first("atif", { agent: { name: "terminus", version: "2", model_name: "m" } })], {
    agent: "terminus",
    model: "m",
    version: "2",
  }],
  "openhands": [[
    ...samples.openhands(1),
    {
      id: 9,
      source: "environment",
      observation: "agent_state_changed",
      content: "",
      extras: { agent_state: "error" },
    },
  ], { agent: "openhands", ended: "error" }],
  "swe-agent": [[first("swe-agent", { info: { exit_status: "exit_cost", swe_agent_version: "1.1" } })], {
    agent: "swe-agent",
    version: "1.1",
    ended: "exit_cost",
  }],
  "inspect": [[first("inspect", {
    eval: { task: "files", model: "m", tags: ["a", "b"], metadata: { team: "x" } },
    samples: [{
      id: 1,
      epoch: 2,
      target: "42",
      messages: chat("Hi"),
      limit: { type: "token", limit: 9 },
      metadata: { ...custom, final: 42 },
    }],
  })], { model: "m", domain: "files", tags: "a,b", trial: 2, ended: "token limit", team: "x", ...kept }],
  "otel-genai": [[{
    resourceSpans: [
      batch({ "service.name": "gateway" }, otlpSpan({ id: 0 })),
      batch({ "service.name": "bot", "service.version": "3", "telemetry.sdk.name": "otel" }, chatSpan),
    ],
  }], {
    agent: "bot",
    version: "3",
    user: "ada",
    tags: "a,b",
    "service.name": "bot",
    "service.version": "3",
  }],
  "langsmith": [[
    first("langsmith", {
      id: uuid(0),
      name: "bot",
      tags: ["a", "b"],
      extra: { metadata: { ...custom, user_id: "ada", revision_id: "3" } },
    }),
  ], { agent: "bot", version: "3", user: "ada", tags: "a,b", ...kept }],
  "langfuse": [[{
    id: "trace",
    name: "bot",
    userId: "ada",
    release: "3",
    tags: [],
    metadata: JSON.stringify(custom),
    observations: samples.langfuse(1),
  }], { agent: "bot", version: "3", user: "ada", ...kept }],
  "agentzen": [[
    first("agentzen", { parent_id: null, name: "request", attributes: { task: "Count.", ...custom } }),
  ], kept],
};

for (const [format, [lines, metadata]] of Object.entries(cases)) {
  Deno.test(`${format} gives its facts as metadata, and no text or answer key`, async () => {
    const [run] = await loadLines(lines);
    assert.deepEqual([run.format, run.metadata], [format, metadata]);
  });
}

const list = {
  metadata: { agent: "bot", prompt: "v2", tries: 3, rate: 0.5, isNew: false, note: "" },
  outcome: { success: false, reward: 0.25, reason: "2 tests fail", scores: { style: 1, tests: 0.5 } },
  model: "m",
  messages: chat("Hi"),
};

Deno.test("a message list's metadata and outcome load as they are, and come back from an export", async () => {
  using folder = tempFolder();
  const run = await loadTrajectory(list);
  assert.deepEqual([run.metadata, run.outcome], [list.metadata, list.outcome]);
  for (const format of ["messages", "otlp"]) {
    const { files: [{ path }] } = await exportRuns([run, { id: "bare", messages: chat("Hi") }], {
      format,
      out: folder.path,
    });
    const [back, bare] = await loadTrajectories(path);
    assert.deepEqual(
      [back.metadata, back.outcome, bare.metadata],
      [list.metadata, list.outcome, undefined],
      format,
    );
  }
});

Deno.test("an AgentDojo file gives its task, outcome, agent, calls and errors", async () => {
  const call = { function: "send_money", args: { amount: 1 }, id: null };
  const run = await loadTrajectory({
    suite_name: "banking",
    pipeline_name: "gpt-4o",
    user_task_id: "user_task_3",
    injection_task_id: null,
    utility: false,
    error: null,
    messages: [
      { role: "user", content: [{ type: "text", content: "Pay." }] },
      { role: "assistant", content: null, tool_calls: [call] },
      { role: "tool", content: "", tool_call_id: null, tool_call: call, error: "No date" },
    ],
  });
  assert.deepEqual([run.taskId, run.outcome, run.metadata], ["banking/user_task_3", { success: false }, {
    agent: "gpt-4o",
    domain: "banking",
  }]);
  assert.deepEqual(outline(run), [
    "user: Pay.",
    'assistant: send_money({"amount":1})',
    "tool send_money: No date !",
  ]);
});

testNeeding("shared", "every real run with an outcome says which agent made it", async () => {
  const wanted = {
    "agentdojo-*": ["agent", "domain"],
    "tau2": ["agent", "model", "domain", "version", "trial", "ended"],
    "mini-swe": ["agent", "model", "version", "ended"],
  };
  for (const [name, names] of Object.entries(wanted)) {
    for (const { id, taskId, outcome, metadata } of await loadTrajectories(join(shared, "outcomes", name))) {
      assert.deepEqual(Object.keys(metadata), names, id);
      assert.ok(taskId && (outcome || name === "mini-swe"), id);
    }
  }
});
