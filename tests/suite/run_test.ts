import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { diffDecisions, gridOfRuns, listRuns, loadTrajectories, query, scanMotif } from "../../mod.ts";
import { runTexts } from "../capture/support.ts";
import { agentCommand, project, test } from "./support.ts";

const passes = ({ grid }) => grid.tasks.map(({ cells }) => cells.map(({ passed }) => passed));
const reasons = ({ tries }) => tries.map(({ outcome }) => outcome.success || outcome.reason);

test("variants change an unchanged agent, and the result is runs for any other function", async () => {
  await using at = await project(
    {},
    ({ model, messages: [system, user] }) =>
      model === "large" || /capitals/.test(system.content) ? user.content.toUpperCase() : user.content,
  );
  const suite = {
    command: agentCommand,
    tasks: [{ id: "one", input: "hello", expected: "HELLO" }, { id: "two", input: "42", expected: 42 }],
    check: { equals: "{{expected}}" },
    variants: { plain: null, large: { model: "large" }, told: { fix: { appendSystem: "Use capitals." } } },
  };
  const result = await at.run(suite);
  assert.deepEqual(passes(result), [[0, 1, 1], [1, 1, 1]]);
  assert.deepEqual([result.calls, result.notes, result.grid.variants[0].costPerSuccess], [6, [], 0.2]);
  assert.equal(result.grid.tasks[0].cells[0].reason, 'The answer is not "HELLO": "hello".');

  const { cwd } = at;
  const loaded = await loadTrajectories(JSON.parse(JSON.stringify(result)), { cwd });
  const facts = (runs) =>
    runs.map(({ key, taskId, outcome, metadata }) => [key, taskId, outcome, metadata.variant]);
  assert.deepEqual(facts(loaded), facts(result.runs));
  assert.equal((await scanMotif(result, undefined, { cwd })).runs.length, 6);
  const { rows } = await query(result, "select task_id, sum(success) n from runs group by 1 order by 1", {
    cwd,
  });
  assert.deepEqual(rows.map(({ n }) => n), [2, 3]);
  const firstOf = async (first) => (await gridOfRuns(result, { cwd, first })).variants[0].name;
  assert.deepEqual([await firstOf(), await firstOf("told")], ["plain", "told"]);

  const fix = { name: "capitals", system: (prompt) => `${prompt} Use capitals.` };
  const fixed = await at.run(suite, { fix, variant: "plain" });
  assert.deepEqual(passes(fixed), [[1], [1]]);
  const diff = await diffDecisions(result, fixed, { cwd });
  assert.deepEqual([diff.before.compared, diff.measures[0].effect.value], [2, 0.5]);
});

test("a task reaches the agent whole and through no shell, and only checks see what is expected", async () => {
  await using at = await project({ "evals/here.txt": "" });
  const input = `$(touch made) "; touch made; \`touch made\` 'é\n{{expected}}`;
  at.write("evals/suite.yaml", {
    command: 'test -f here.txt && printf %s "$HINDCAST_INPUT$HINDCAST_EXPECTED$HINDCAST_VAR_REPO$MODE"',
    env: { MODE: 7 },
    tasks: [{ id: "odd", input, expected: "!", vars: { repo: "r" } }],
    check: 'test "$(cat "$HINDCAST_OUTPUT")$HINDCAST_EXPECTED" = "${HINDCAST_INPUT}r7!"',
  });
  assert.deepEqual(reasons(await at.run("evals/suite.yaml")), [true]);
  assert.equal(existsSync(at.at("evals/made")), false);
});

test("tries run at once, each in a scratch folder that its set-up and check share", async () => {
  await using at = await project();
  const result = await at.run({
    setup: 'test -z "$(ls "$HINDCAST_SCRATCH")" && echo $HINDCAST_TRY > "$HINDCAST_SCRATCH/n"',
    command:
      "touch up-$HINDCAST_TRY; until [ -f up-1 -a -f up-2 -a -f up-3 ]; do sleep 0.02; done; echo $HINDCAST_SCRATCH",
    check: 'test $(cat "$HINDCAST_SCRATCH/n") = $HINDCAST_TRY',
    tasks: ["meet"],
    repeat: 3,
    timeout: 60,
  });
  assert.deepEqual(passes(result), [[3]]);
  assert.deepEqual(result.tries.map(({ answer }) => existsSync(answer)), [false, false, false]);
  assert.match(result.notes[0], /No model calls were recorded/);
});

test("a check's last output is the reason, with its scores and without secrets", async () => {
  await using at = await project();
  const key = "sk-ant-api03-" + "aB3dE5fG7h".repeat(9);
  const result = await at.run({
    command: "true",
    tasks: [
      { id: "long", check: `seq 5000; printf '\\033[31mwrong %s\\033[0m\\n' "${key}" >&2; exit 1` },
      { id: "scored", check: `echo 2 of 4; echo '{"recall": 0.5, "note": "x"}'; exit 3` },
      { id: "stated", check: `printf '{\\n "reason": "fine",\\n "scores": {"f1": 1}\\n}\\n'` },
    ],
  });
  const [long, scored, stated] = (await loadTrajectories(result, { cwd: at.cwd })).map(({ outcome }) =>
    outcome
  );
  assert.match(long.reason, /^4990\n.*5000\nwrong \[REDACTED:[\w-]+\]$/s);
  assert.deepEqual(scored, { success: false, reason: "2 of 4", scores: { recall: 0.5 } });
  assert.deepEqual(stated, { success: true, reason: "fine", scores: { f1: 1 } });
  assert.ok(!(runTexts(at) + JSON.stringify(result)).includes(key));
  assert.match((await at.cli("ls")).stdout, /scored .* fail .*2 of 4/);
});

test("simple checks need no script, and a script can read the run", async () => {
  const call = { id: "1", type: "function", function: { name: "search", arguments: "{}" } };
  await using at = await project({
    "sorry.yaml": "description: Apologises\nmatch:\n  text: Sorry\n",
  }, () => ({ content: "Sorry, it is 4.5 (I think).", tool_calls: [call] }));
  const asked = [];
  const judge = {
    name: "scripted",
    ask: (data, { check }) => (asked.push(data.answer), { check: +/polite/.test(check.ask) }),
  };
  const result = await at.run({
    command: agentCommand,
    tasks: [
      {
        id: "all hold",
        expected: "4.5 (I",
        check: [
          { contains: ["Sorry", 4.5], notContains: "never", matches: "/^sorry.*{{expected}}/i" },
          { called: "search", notCalled: "delete", noMotif: "blind-edit", judge: "Is it polite?" },
          `grep -q '"name":"search"' "$HINDCAST_RUN"`,
        ],
      },
      {
        id: "none holds",
        check: { contains: "5.4", called: "add", notCalled: "search", noMotif: "sorry.yaml", judge: "?" },
      },
      { id: "judged", check: { judge: "Is it sure?" } },
    ],
  }, { judge });
  const [first, second, third] = reasons(result);
  assert.equal(first, true);
  assert.match(
    second,
    /^The answer lacks "5.4": .*\nThe tool add was never called.\nThe tool search was called.*\nsorry fired/,
  );
  assert.equal(third, "The judge said no to: Is it sure?");
  assert.deepEqual([asked.length, result.calls], [2, 5]);
});

test("a crash fails a try that no command checks, and calls that were never seen decide nothing", async () => {
  await using at = await project();
  const result = await at.run({
    command: 'test $HINDCAST_TASK = quiet || { echo "KeyError: x" >&2; exit 3; }',
    tasks: [{ id: "crash", check: { notContains: "x" } }, { id: "done", check: "true" }, {
      id: "quiet",
      check: { notCalled: "rm" },
    }],
  });
  assert.deepEqual(result.tries.map(({ outcome }) => outcome), [
    { success: false, reason: "KeyError: x\nThe agent exited with status 3." },
    { success: true },
    undefined,
  ]);
});

test("an agent that crashes before any call is shown by its own error, without the stack", async () => {
  await using at = await project({
    "broken.js": 'throw new TypeError("The client has no key")',
    "suite.yaml": {
      command: [Deno.execPath(), "run", "--no-config", "broken.js"],
      check: "echo No refund was made; false",
      tasks: ["a", "b", "c"],
    },
  });
  const { stdout } = await at.cli("eval", "suite.yaml");
  assert.match(stdout, /The client has no key/);
  assert.doesNotMatch(stdout, /No refund|at file:|endpoints/);
});

test("a check or an agent that cannot start is an error with no outcome, in run too", async () => {
  await using at = await project({ "check.sh": "exit 0\n" });
  for (const check of ["./chek.sh", "./check.sh", "sh chek.sh", "if true", ["no-such-program"]]) {
    await assert.rejects(at.run({ command: "true", tasks: ["a"], check }), /could not start|Cannot start/);
  }
  await assert.rejects(at.run({ command: "./agnet", tasks: ["a"] }), /The agent could not start: .*agnet/);
  await assert.rejects(
    at.run({ command: "true", setup: "echo full; false", tasks: ["a"] }),
    /set-up .* status 1:\nfull/,
  );
  const { code, stderr } = await at.cli(
    "run",
    "--repeat",
    "3",
    "--check",
    "./chek.sh",
    "--",
    ...agentCommand,
  );
  assert.equal(code, 2);
  assert.match(stderr, /The check could not start.*chek\.sh/);
  assert.deepEqual((await listRuns(undefined, { cwd: at.cwd })).runs.map(({ outcome }) => outcome), [
    undefined,
  ]);
});

test("a provider's failure is not the agent's, but a bad request is", async () => {
  let blips = 0;
  const statuses = { down: () => 503, blip: () => blips++ ? "fine" : 429, long: () => 400 };
  await using at = await project({}, ({ messages }) => statuses[messages[1].content]());
  at.write("suite.yaml", {
    command: agentCommand,
    tasks: Object.keys(statuses).map((id) => ({ id, input: id })),
  });
  const { code, stdout } = await at.cli("eval", "--json");
  const { tries, runs, notes } = JSON.parse(stdout);
  assert.deepEqual(tries.map(({ outcome }) => outcome?.success), [undefined, true, false]);
  assert.deepEqual([code, runs.length], [2, 2]);
  assert.match(notes[0], /No outcome for 1 try, such as of down. The provider failed: HTTP 503/);
});

test("one cap in calls or dollars covers all tries, and the next start goes on", async () => {
  await using at = await project();
  const suite = { command: [...agentCommand, "2"], tasks: ["a", "b", "c"], concurrency: 1 };
  const first = await at.run(suite, { maxCalls: 3 });
  assert.deepEqual([first.stopped, at.model.seen.length], ["cap", 3]);
  assert.deepEqual(first.tries.map(({ outcome }) => outcome?.success), [true, undefined]);

  const { estimate } = await at.run(suite, { dryRun: true });
  assert.deepEqual([estimate.tries, estimate.calls, estimate.cost, at.model.seen.length], [2, 4, 0.4, 3]);
  const second = await at.run(suite);
  assert.deepEqual([second.resumed, second.id, passes(second), at.model.seen.length], [1, first.id, [
    [1],
    [1],
    [1],
  ], 7]);

  const third = await at.run({ ...suite, maxCost: 0.35 }, { concurrency: 3 });
  assert.deepEqual([third.resumed, third.stopped, at.model.seen.length], [0, "cost", 10]);
});

test("a stopped start is not continued once the agent has been edited", async () => {
  await using at = await project({ "agent.sh": "echo old" });
  const suite = { command: "sh agent.sh", tasks: ["a", "b"], concurrency: 1 };
  const stop = new AbortController();
  const first = await at.run(suite, { signal: stop.signal, onProgress: ({ done }) => done && stop.abort() });
  assert.deepEqual([first.stopped, first.runs.length], ["aborted", 1]);
  at.write("agent.sh", "echo new");
  const { tries, notes } = await at.run(suite);
  assert.deepEqual(tries.map(({ answer }) => answer), ["new", "new"]);
  assert.match(notes.at(-1), /starts over/);
});
