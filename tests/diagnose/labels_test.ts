import assert from "node:assert/strict";
import { evaluateJudge } from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { asLines, tempFolder } from "../support/folder.ts";
import { shared, testNeeding } from "../support/needs.ts";
import { wrongRefund } from "./runs.ts";
import { candidate, llmServer } from "./servers.ts";

const lines = (...rows) => asLines(rows);
const refund = (id, step) => ({
  id,
  set: "shop",
  task: `Refund ${id}.`,
  messages: wrongRefund,
  label: step && { step },
});
const values = ({ exact, topThree, withinThree }) => [exact.value, topThree.value, withinThree.value];

/** Three messages numbered from `from`; the last is the cause. */
const history = (from) => [
  { step: from, role: "user", content: "Add 2 and 2." },
  { step: from + 1, role: "user", name: "Computer_terminal", content: "ready" },
  { step: from + 2, role: "assistant", name: "Adder", content: "The answer is 55." },
];

const agentRxRun = {
  trajectory_id: "tau_retail_7",
  steps: history(1).map(({ step, content }, at) => ({
    index: step,
    substeps: [{ sub_index: 1, role: ["human", "tool", "Orchestrator (thought)"][at], content }],
  })).reverse(),
};
const agentRxLabel = {
  trajectory_id: "7",
  root_cause_failure_id: 2,
  failures: [{ failure_id: 1, step_number: 1 }, { failure_id: 2, step_number: 3 }],
};

const benchmarks = {
  TrajErrBench: ["en", "tau2bench", {
    "en/tau2bench/a.json": { messages: history(10), metadata: { annotation: { critical_error_step: 12 } } },
  }],
  LongRCA: ["longrca-full.jsonl", "vitabench", {
    "longrca-full.jsonl": lines({ question_ID: "vitabench__3", history: history(0), mistake_step: 2 }),
  }],
  AgenTracer: ["agentic/test.jsonl", "agentic", {
    "agentic/test.jsonl": lines({ question: "Add.", history: history(1), mistake_step: "3" }),
  }],
  AgentRx: ["agentrx", "tau_retail", {
    "agentrx/tau_retail.jsonl": lines(agentRxLabel),
    "agentrx/tau_retail_dataset.jsonl": lines(agentRxRun),
  }],
};

for (const [name, [path, set, files]] of Object.entries(benchmarks)) {
  Deno.test(`${name}'s labels name the right step`, async () => {
    using folder = tempFolder(files);
    const { results, skipped } = await evaluateJudge(path, { cwd: folder.path });
    assert.deepEqual([results.map(({ set, cause, picks }) => [set, cause, picks]), skipped], [
      [[set, 2, [2]]],
      [],
    ]);
  });
}

Deno.test("the measures and baselines are those of a hand calculation", async () => {
  using folder = tempFolder({
    "labels.jsonl": lines(refund("a", 5), refund("b", 3), refund("c", 9), refund("d", 1), refund("ok", null)),
  });
  const leads = [5, 9, 7].map((step, rank) => ({ step, score: 0.5 ** rank, why: "" }));
  const result = await evaluateJudge("labels.jsonl", {
    cwd: folder.path,
    stages: { lookBack: () => ({ leads }) },
  });
  assert.deepEqual([result.runs, result.successes, values(result)], [4, 1, [0.25, 0.5, 0.5]]);
  assert.deepEqual([result.exact.low.toFixed(3), result.exact.high.toFixed(3)], ["0.046", "0.699"]);
  // The agent's steps are 1, 3, 5, 7 and 9, and 9 is the longest.
  assert.deepEqual(values(result.baselines.random).map((value) => value.toFixed(2)), [
    "0.20",
    "0.60",
    "0.50",
  ]);
  assert.equal(result.baselines.longest.exact.value, 0.25);
});

Deno.test("a bad row is reported with its line, and the rest is scored", async () => {
  using folder = tempFolder({
    "labels.jsonl": `${lines(refund("a", 5), refund("b", 99))}\n{"torn`,
    "other.json": { a: 1 },
  });
  const { runs, skipped } = await evaluateJudge("labels.jsonl", { cwd: folder.path });
  assert.equal(runs, 1);
  assert.match(
    skipped.map(({ reason }) => reason).join("\n"),
    /line 2: its label names message 99.*\nline 3/,
  );
  await assert.rejects(evaluateJudge("other.json", { cwd: folder.path }), /line 1: not a labelled run/);
  await assert.rejects(evaluateJudge("missing.jsonl", { cwd: folder.path }), /no such file/);
});

Deno.test("a paid judge is scored under one cap, and never sees a label", async () => {
  await using server = llmServer(() => ({ candidates: [candidate(3, "C-301")] }));
  const rows = ["a", "b", "c", "d"].map((id) => ({
    ...refund(id),
    label: { step: 3, reason: "the giveaway" },
  }));
  server.folder.write("labels.jsonl", lines(...rows));
  const result = await evaluateJudge("labels.jsonl", { ...server.options, maxCalls: 2, concurrency: 1 });
  assert.deepEqual([result.runs, result.exact.value, result.calls], [2, 1, 2]);
  assert.match(result.problems[0], /cap of 2 calls/);
  assert.ok(server.requests.every(({ text }) => !text.includes("giveaway")));
});

Deno.test("figures that rest on the offline answer say so", async () => {
  await using server = llmServer(() => "No idea.");
  server.folder.write("labels.jsonl", lines(refund("a", 5)));
  const result = await evaluateJudge("labels.jsonl", server.options);
  assert.equal(result.results[0].judge, "offline");
  assert.match(
    (await result[Symbol.for("Jupyter.display")]())["text/plain"],
    /In 1 of 1 run openai:gpt-4o was not used/,
  );
});

Deno.test("the command prints the judge beside both baselines", async () => {
  using folder = tempFolder({ "labels.jsonl": lines(refund("a", 5)) });
  const { code, stdout } = await hindcast(["diagnose", "--labels", "labels.jsonl"], { cwd: folder.path });
  assert.equal(code, 0);
  assert.match(stdout, /offline +100% \(21% to 100%\)[^]*longest step[^]*random step +20%/);
});

testNeeding("shared", "the bundled weights still fit the runs that they were trained on", async () => {
  const { runs, exact, topThree, skipped } = await evaluateJudge(`${shared}/root-cause`, {
    judge: "offline",
  });
  assert.deepEqual([runs, skipped], [273, []]);
  assert.ok(exact.value > 0.48 && topThree.value > 0.75, "run bench/train_ranker.ts --write");
});
