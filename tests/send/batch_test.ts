import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { diagnose, evaluateJudge, loadTrajectory, scanMotif } from "../../mod.ts";
import { candidate } from "../diagnose/servers.ts";
import { answerBatch, outputLine, pendingIn } from "../support/batch.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";

const runOf = (city) => [
  { role: "user", content: "What is the capital of Australia?" },
  { role: "assistant", content: "Let me think." },
  { role: "assistant", content: `It is ${city}.` },
];
const blame = () => ({ candidates: [candidate(2, "It is")] });

Deno.test("batch: writes OpenAI's format, and goes on when the answers are there", async () => {
  using project = tempFolder({ "run.json": runOf("Sydney, says sk-proj-abcdefghijklmnopqrstuvwxyz012345") });
  const command = () =>
    hindcast(["diagnose", "run.json", "--judge", "batch:b#gpt-4o"], { cwd: project.path });
  const first = await command();
  assert.match(first.stdout, /no answer yet to 1 request[\s\S]+requests\.jsonl/);
  await command();
  const [request, ...others] = pendingIn(project.at("b"));
  assert.deepEqual([request.method, request.url, request.body.model], [
    "POST",
    "/v1/chat/completions",
    "gpt-4o",
  ]);
  assert.deepEqual(others, []);
  assert.doesNotMatch(JSON.stringify(request), /abcdefghijklmnop/);

  answerBatch(project.at("b"), blame);
  const done = await diagnose("run.json", { judge: "batch:b#gpt-4o", cwd: project.path });
  assert.deepEqual([done.suspects[0].quote, done.calls, done.pending], ["It is", 1, undefined]);
  assert.equal(done.cost, (1000 * 2.5 + 100 * 10) / 1e6 / 2);
  assert.ok(!existsSync(project.at("b", "requests.jsonl")));
});

Deno.test("all runs share a round, up to the cap, and a dry run writes nothing", async () => {
  using project = tempFolder();
  const labelled = await Promise.all(
    ["A", "B", "C", "D", "E", "F", "G"].map(async (city) => ({
      run: await loadTrajectory(runOf(city)),
      cause: 2,
    })),
  );
  const options = { judge: "batch:b", cwd: project.path };
  assert.equal((await evaluateJudge(labelled, { ...options, dryRun: true })).plan.calls, 7);
  assert.ok(!existsSync(project.at("b")));
  assert.equal((await evaluateJudge(labelled, { ...options, maxCalls: 2 })).pending, 2);
  assert.equal(pendingIn(project.at("b")).length, 2);
  const afforded = await evaluateJudge(labelled, { ...options, judge: "batch:cheap", maxCost: 0.01 });
  assert.ok(afforded.pending > 0 && afforded.pending < 7, `${afforded.pending}`);
  const waiting = await evaluateJudge(labelled, options);
  assert.deepEqual([waiting.pending, waiting.runs], [7, 0]);
  answerBatch(project.at("b"), blame);
  assert.equal((await evaluateJudge(labelled, options)).exact.value, 1);
});

Deno.test("a motif asked in words is an error row until its batch is answered", async () => {
  using project = tempFolder();
  const motif = { name: "wrong", description: "Is wrong", question: "Is it wrong?" };
  const scan = () => scanMotif(runOf("Perth"), motif, { judge: "batch:b", cwd: project.path });
  const waiting = await scan();
  assert.equal(waiting.judge.pending, 1);
  assert.match(waiting.errors[0].message, /requests\.jsonl/);
  answerBatch(project.at("b"), () => ({ step_1: 0, step_2: 1 }));
  assert.deepEqual((await scan()).hits.map(({ step }) => step), [2]);
});

Deno.test("an expired request waits on, and a faulty answer is asked for once more", async () => {
  using project = tempFolder();
  const ask = () => diagnose(runOf("Perth"), { judge: "batch:b", cwd: project.path, cache: false });
  await ask();
  const [{ custom_id }] = pendingIn(project.at("b"));
  project.write("b/errors.jsonl", { custom_id, response: null, error: { code: "batch_expired" } });
  assert.equal((await ask()).pending, 1);
  assert.equal(pendingIn(project.at("b"))[0].custom_id, custom_id);

  // Each round's output overwrites the last, as a Windows editor would save it.
  project.write("b/output.jsonl", `\uFEFF${outputLine(custom_id, "no JSON")}\r\n\r\n`);
  await ask();
  const [retry] = pendingIn(project.at("b"));
  assert.match(retry.body.messages.at(-1).content, /rejected/);
  project.write("b/output.jsonl", outputLine(retry.custom_id, blame()));
  assert.equal((await ask()).suspects[0].quote, "It is");
  assert.equal((await ask()).pending, undefined);
});

Deno.test("a refused request is a problem, and a broken line is an error with its place", async () => {
  using project = tempFolder();
  const ask = () => diagnose(runOf("Perth"), { judge: "batch:b", cwd: project.path });
  await ask();
  const [{ custom_id }] = pendingIn(project.at("b"));
  const response = { status_code: 400, body: { error: { message: "Flagged." } } };
  project.write("b/output.jsonl", { custom_id, response });
  assert.match((await ask()).problems[0], /400: Flagged/);
  project.write("b/output.jsonl", '\n{"custom_id": "cut');
  await assert.rejects(ask, /output\.jsonl, line 2/);
  await assert.rejects(() => diagnose(runOf("Perth"), { judge: "batch:" }), /Name the batch's folder/);
});

Deno.test("a config cannot name a batch's folder", async () => {
  using project = tempFolder({ ".hindcast/config.yaml": "judge: batch:b\n" });
  const { notes } = await diagnose(runOf("Perth"), { cwd: project.path, apiKey: "key" });
  assert.match(notes[0], /config can never/);
  assert.ok(!existsSync(project.at("b")));
});
