import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { loadTrajectory, record, testForks, testSuspect, toHtml } from "../../mod.ts";
import { chatReply } from "../capture/support.ts";
import { hindcast } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { afterError, agent, example, project } from "./support.ts";

/** Steps 1, 3 and 5 are replies. It writes them to a file, and the second decides the task. */
const CONVERSE = `const messages = [];
for (const question of ["Plan", "Choose", "Report"]) {
  messages.push(user(question));
  const reply = await ask(messages);
  if (!reply.ok) Deno.exit(5);
  messages.push((await reply.json()).choices[0].message);
}
Deno.writeTextFileSync("said", JSON.stringify(messages));`;
const command = agent(CONVERSE);
const check = "grep -q right said";
const careful = { name: "careful", hint: "Take care." };

/** A failed run of a scripted model, which then chooses rightly if `isRight(request)`. */
async function failedRun(isRight) {
  const script = { isRight: () => false, status: 200 };
  const at = await project((body, response) => {
    response.statusCode = script.status;
    const isChoice = body.messages.filter(({ role }) => role === "assistant").length === 1;
    return chatReply(!isChoice ? "Fine" : script.isRight(JSON.stringify(body)) ? "right" : "wrong");
  });
  const run = await at.record(command, { task: "choose" });
  script.isRight = isRight;
  at.model.seen.length = 0;
  return { ...at, run, script, options: { ...at.options, check } };
}

Deno.test("a fork plays back to its step, goes live with the fix, and names its parent", async () => {
  await using at = await failedRun((text) => text.includes("Rule."));
  const flags = ["--fork", "last:3", "--append-system", "Rule.", "--setup", "echo reset > world"];
  const { code, stderr } = await hindcast(["run", ...flags, "--", ...command], at.options);
  const fork = await loadTrajectory("last", { cwd: at.options.cwd });
  assert.deepEqual([code, fork.forkedFrom, fork.taskId], [0, {
    trajectory: at.run.id,
    key: at.run.key,
    step: 3,
  }, "choose"]);
  assert.deepEqual(
    fork.steps.filter(({ call }) => call).map(({ call, text }) => [call.played, call.fixes, text]),
    [
      [true, undefined, "Fine"],
      [undefined, ['append-system "Rule."'], "right"],
      [undefined, ['append-system "Rule."'], "Fine"],
    ],
  );
  assert.deepEqual([fork.threads.length, at.model.seen.length, existsSync(at.folder.at("world"))], [
    1,
    2,
    true,
  ]);
  assert.match(stderr, /^hindcast: Forking .* at most 200 live .* tools run again/);
});

Deno.test("a fork of a hinted run keeps the hints from before its step", async () => {
  await using at = await failedRun(() => false);
  const run = await at.record(command, { hints: careful });
  await at.record(command, { fork: { run, step: 6 } });
  assert.deepEqual(at.model.seen[3].body, at.model.seen[2].body);
});

Deno.test("a hint rescues the example agent from just after its blind edit", async () => {
  await using at = example();
  const options = { cwd: at.cwd, env: at.env, check: at.check, onNote() {}, onOutput() {} };
  const run = await record(at.command, options);
  const { index } = run.steps.find(({ error }) => error);
  const fork = await record(at.command, { ...options, fork: { run, step: index }, hints: afterError });
  assert.deepEqual([fork.steps[index + 2].toolCalls[0].name, fork.outcome.success], ["read_file", true]);
});

testNeeding("grep", "forks find the fix that works, and not the one that does nothing", async () => {
  await using at = await failedRun((text) => text.includes(careful.hint));
  const fixes = [careful, { name: "useless", hint: "Smile." }];
  const result = await testForks(at.run, 3, command, { ...at.options, fixes, repeat: 9 });
  assert.deepEqual(result.fixes.map(({ verdict }) => verdict), ["improved", "inconclusive"]);
  assert.deepEqual([result.control.passed, result.fixes[0].success.value], [0, 1]);
  assert.ok(result.fixes[0].tries < 9 && result.fixes[1].moreCalls > 0);
  assert.deepEqual([result.calls, JSON.parse(JSON.stringify(result))], [at.model.seen.length, { ...result }]);
  assert.match(await toHtml(result), /careful works on this task/);
});

testNeeding(
  "grep",
  "forks confirm the step that lost the run, and clear those before and after it",
  async () => {
    const verdicts = await Promise.all([1, 3, 5].map(async (step) => {
      await using at = await failedRun(() => true);
      const { verdict, before, after } = await testSuspect(at.run, step, command, at.options);
      return [verdict, before.success.value, after.success.value];
    }));
    assert.deepEqual(verdicts, [["cleared", 1, 1], ["confirmed", 1, 0], ["cleared", 0, 0]]);
  },
);

testNeeding("grep", "the cap ends the forks, and the try that it cut is in no rate", async () => {
  await using at = await failedRun(() => true);
  const flags = ["--fork", "last:3", "--repeat", "9", "--check", check, "--max-calls", "5", "--json"];
  const { code, stdout } = await hindcast(["run", ...flags, "--", ...command], at.options);
  const { calls, stopped, control } = JSON.parse(stdout);
  assert.deepEqual([code, calls, stopped, at.model.seen.length], [0, 5, "cap", 5]);
  assert.deepEqual([control.tries, control.passed, control.spoiled], [2, 2, 0]);
});

testNeeding("grep", "an interruption gives what was learned, and failed calls count for no arm", async () => {
  await using at = await failedRun(() => true);
  const controller = new AbortController();
  const onProgress = ({ done }) => {
    at.script.status = done === 1 ? 503 : 200;
    if (done === 3) controller.abort();
  };
  const { control, stopped } = await testForks(at.run, 3, command, {
    ...at.options,
    signal: controller.signal,
    onProgress,
  });
  assert.deepEqual([stopped, control.tries, control.passed, control.spoiled], ["aborted", 2, 2, 1]);
  assert.match(control.errors[0], /last call failed: HTTP 503/);
});

Deno.test("a dry run, an idle fix and an agent that strays before the fork all spend nothing", async () => {
  await using at = await failedRun(() => true);
  const options = { ...at.options, fixes: careful, repeat: 10 };
  const { estimate } = await testForks(at.run, 3, "exit 9", { ...options, dryRun: true });
  assert.equal(estimate.calls, 40);
  const idle = { name: "idle", messages: (text) => text };
  await assert.rejects(testForks(at.run, 3, command, { ...options, fixes: idle }), /changes nothing/);
  const strayed = await testForks(at.run, 3, agent(CONVERSE.replace("Plan", "Think")), options);
  assert.equal(strayed.control.spoiled + strayed.fixes[0].spoiled, 1);
  assert.match(at.notes.join(), /recorded: Plan\n.*Think/);
  assert.equal(at.model.seen.length, 0);
});
