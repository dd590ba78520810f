import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import * as fc from "fast-check";
import { SequentialTest } from "../../lib/features/suite/against/next_tries.ts";
import { boschlooFall } from "../../lib/stats/boschloo.ts";
import { seededRandom } from "../../lib/stats/random.ts";
import * as hc from "../../mod.ts";
import { chat } from "../compare/support.ts";
import { agentCommand, project, test } from "./support.ts";

const run = await chat("Hello.");

/** Ten runs of each task, of which so many pass. */
const setOf = (passes, more = {}) =>
  passes.flatMap((passed, task) =>
    Array.from({ length: 10 }, (_, at) => ({
      ...run,
      id: `${more.metadata?.variant ?? "run"}-${task}-${at}`,
      taskId: `task-${task}`,
      outcome: at < passed ? { success: true } : { success: false, reason: "no refund was made" },
      ...more,
    }))
  );

const [steady, oneDead] = [[10, ...Array(11).fill(8)], [0, ...Array(11).fill(8)]];

Deno.test("one dead task among twelve is a regression, and every output names it", async () => {
  const diff = await hc.diffDecisions(setOf(steady), setOf(oneDead));
  assert.deepEqual(diff.changes.map(({ summary }) => summary), ["Task task-0 fell from 10 of 10 to 0 of 10"]);
  assert.ok(diff.failed && !diff.measures[0].significant);
  for (const text of await Promise.all([hc.toHtml(diff), hc.toMarkdown(diff), hc.toJunit(diff)])) {
    assert.match(text, /task-0[^]*no refund was made/);
  }
  await assert.rejects(
    hc.assertNoRegression(setOf(steady), setOf(oneDead)),
    /task-0 fell from 10\/10 to 0\/10/,
  );

  const noise = await hc.diffDecisions(setOf(steady), setOf(steady.with(3, 5)));
  assert.deepEqual([noise.failed, noise.worseTasks.map(({ name }) => name)], [false, ["task-3"]]);
});

Deno.test("a variant is compared with itself, so that its dead task is not hidden by another's", async () => {
  const both = (
    a,
    b,
  ) => [...setOf(a, { metadata: { variant: "a" } }), ...setOf(b, { metadata: { variant: "b" } })];
  const { changes } = await hc.diffDecisions(both([10, 8], [0, 8]), both([0, 8], [10, 8]));
  assert.deepEqual(changes.map(({ name }) => name), ["task-0 (a)"]);
});

Deno.test("Boschloo's test has the p-values of its definition", () => {
  const p = (a, b, trials) => boschlooFall({ hits: a, trials }, { hits: b, trials });
  assert.ok(Math.abs(p(5, 0, 5) - 2 ** -10) < 1e-12);
  // SciPy's boschloo_exact([[9, 3], [1, 7]], alternative="greater").
  assert.ok(Math.abs(p(9, 3, 10) - 0.0039778) < 1e-5);
});

function playOut(test, before, passes) {
  const cells = before.map((before) => ({ before, outcomes: [] }));
  while (true) {
    const standing = test.standing(cells);
    if (cells.every(({ outcomes }, at) => outcomes.length === standing.wanted[at])) return standing;
    cells.forEach(({ outcomes }, at) => {
      while (outcomes.length < standing.wanted[at]) outcomes.push(passes(at));
    });
  }
}

Deno.test("the sequential test always ends within its repeats, and uses only whole rounds", () => {
  const rate = fc.tuple(fc.integer({ min: 1, max: 12 }), fc.double({ min: 0, max: 1, noNaN: true }))
    .map(([trials, share]) => ({ trials, hits: Math.round(trials * share) }));
  const scene = [fc.array(rate, { minLength: 1, maxLength: 6 }), fc.integer({ min: 1, max: 12 }), fc.nat()];
  fc.assert(
    fc.property(...scene, (before, repeat, seed) => {
      const random = seededRandom(seed);
      const passes = () => random() < 0.1 ? undefined : random() < 0.6;
      const { wanted, rounds } = playOut(
        new SequentialTest(repeat, before.length),
        [...before, undefined],
        passes,
      );
      assert.ok(rounds > 0 && wanted.every((tries) => tries >= rounds && tries <= repeat));
    }),
    { seed: 19, numRuns: 60 },
  );
});

Deno.test("the sequential test finds a fall of every task in half the runs, and seldom one that is not there", () => {
  const [random, test, trials] = [seededRandom(19), new SequentialTest(10, 12), 200];
  const simulate = (rate) =>
    Array.from({ length: trials }, () => {
      const hits = () => Array.from({ length: 10 }, random).filter((draw) => draw < 0.8).length;
      return playOut(test, Array.from({ length: 12 }, () => ({ hits: hits(), trials: 10 })), () =>
        random() < rate);
    });
  const [fallen, same] = [simulate(0.6), simulate(0.8)];
  assert.ok(fallen.filter(({ fell }) => fell).length >= 0.78 * trials);
  assert.ok(fallen.flatMap(({ wanted }) => wanted).reduce((a, b) => a + b) <= 60 * trials);
  assert.ok(same.filter(({ fell }) => fell).length <= 0.05 * trials);
});

test("eval --against --fail is the whole CI step, and repeats only the task in doubt", async () => {
  await using at = await project({ broken: "" });
  at.write("suite.yaml", {
    command: "true",
    check: '! grep -qx $HINDCAST_TASK broken || { echo "no refund was made"; exit 1; }',
    tasks: ["refund", "cancel", "upgrade", "greet"].map((id) => ({ id })),
    repeat: 10,
  });
  assert.equal((await at.cli("eval", "--save-baseline", "main")).code, 0);
  const same = await at.run("suite.yaml", { against: "main" });
  assert.ok(!same.diff.failed && same.tries.length <= 20);

  at.write("broken", "refund");
  const { code, stdout } = await at.cli(
    "eval",
    "--against",
    "main",
    "--fail",
    "--markdown",
    "out.md",
    "--junit",
    "out.xml",
  );
  assert.equal(code, 1);
  assert.match(stdout, /refund +0\/10[^]*cancel +2\/2[^]*Task refund fell from 10 of 10 to 0 of 10/);
  assert.match(
    at.read("out.md"),
    /^## hindcast eval: failed[^]*\| refund \| 10\/10 \| 0\/10 \| regression \|[^]*no refund was made/,
  );
  assert.match(at.read("out.xml"), /<failure type="task refund"/);

  const capped = await at.cli("eval", "--against", "main", "--fail", "--max-calls", "0");
  assert.deepEqual([capped.code, /Stopped at the cap/.test(capped.stderr)], [2, true]);
  await assert.rejects(
    at.run({ command: "touch ran", tasks: ["other"] }, { against: "main" }),
    /no outcome for any task/,
  );
  assert.equal(existsSync(at.at("ran")), false);
});

test("a motif that was edited since the baseline is reported, and is no regression", async () => {
  const motif = (text, description = "Greets") =>
    `description: ${description}\nseverity: error\nmatch:\n  text: ${text}\n`;
  await using at = await project({ ".hindcast/motifs/greets/motif.yaml": motif("Goodbye") });
  const [{ cwd }, runs] = [at, setOf([5, 5])];
  await hc.saveBaseline(runs, { cwd });
  at.write(".hindcast/motifs/greets/motif.yaml", motif("Goodbye", "Reworded").replaceAll("\n", "\r\n"));
  assert.deepEqual((await hc.diffDecisions("main", runs, { cwd })).editedMotifs, []);
  at.write(".hindcast/motifs/greets/motif.yaml", motif("Hello"));
  const { regression, editedMotifs, notes } = await hc.diffDecisions("main", runs, { cwd });
  assert.deepEqual([regression, editedMotifs], [false, ["greets"]]);
  assert.match(notes.at(-1), /Edited since the baseline.*greets/);
});

test("scan can allow a rate of hits", async () => {
  const log = (at) =>
    JSON.stringify({
      messages: [{ role: "user", content: `Task ${at}` }, {
        role: "assistant",
        content: at < 2 ? "Sorry" : "Done",
      }],
    });
  await using at = await project({
    "runs.jsonl": Array.from({ length: 120 }, (_, at) => log(at)).join("\n"),
    "sorry.yaml": "description: Apologises\nseverity: error\nmatch:\n  text: Sorry\n",
  });
  const codes = [];
  for (const rate of ["2%", "0.01", "1"]) {
    codes.push((await at.cli("scan", "runs.jsonl", "--motif", "sorry.yaml", "--fail", "--allow", rate)).code);
  }
  assert.deepEqual(codes, [0, 1, 2]);
});

test("forks and playbacks are marked, and stay out of rates and baselines unless asked for", async () => {
  await using at = await project();
  const { cwd } = at;
  const options = {
    cwd,
    env: { ...at.env, HINDCAST_INPUT: "Hi" },
    task: "greet",
    onNote() {},
    onOutput() {},
  };
  const first = await hc.record(agentCommand, { ...options, check: "false" });
  await hc.record(agentCommand, { ...options, check: "true", playback: first });
  await hc.record(agentCommand, { ...options, check: "true", fork: { run: first, step: 2 } });
  const { runs } = await hc.listRuns(undefined, { cwd, reverse: true });
  assert.deepEqual(runs.map(({ replayed }) => replayed), [undefined, "playback", "fork"]);

  const counted = async (more) => [
    (await hc.saveBaseline("recorded:", { cwd, ...more })).runs.length,
    (await hc.gridOfRuns(undefined, { cwd, ...more })).tasks[0].cells.reduce(
      (all, { tries }) => all + tries,
      0,
    ),
    (await hc.listRuns(undefined, { cwd, by: "task", ...more })).groups[0].runs,
    (await hc.scanMotif("recorded:", undefined, { cwd, ...more })).runs.length,
    (await hc.trends("recorded:", { cwd, ...more })).runs,
  ];
  assert.deepEqual(await counted(), Array(5).fill(1));
  assert.deepEqual(await counted({ withReplays: true }), Array(5).fill(3));
  assert.match((await hc.saveBaseline("recorded:", { cwd })).skipped[0].source, /2 forks or playbacks/);
});

Deno.test("a grid has pass^k, flaky and failing tasks, and paired differences, by any metadata", async () => {
  const agent = (name, passes) => setOf(passes, { metadata: { agent: name, variant: name } });
  const { variants: [old, now] } = await hc.gridOfRuns([
    ...agent("a", [10, 2, 0]),
    ...agent("b", [10, 10, 4, 10]),
  ], { by: "agent" });
  assert.deepEqual([old.flaky, old.failing, old.passK], [["task-1"], ["task-2"], { k: 10, value: 1 / 3 }]);
  assert.deepEqual([now.passRate.value, now.difference.tasks, now.difference.value.toFixed(6)], [
    0.85,
    3,
    "0.400000",
  ]);
  assert.ok(now.difference.p < 0.001 && now.difference.low > 0.2);
  await assert.rejects(hc.gridOfRuns(run), /None of these runs has an outcome/);
});

test("a suite ends with its causes, and the summary says which the baseline did not have", async () => {
  await using at = await project({
    "check.sh": 'grep -x "$HINDCAST_TASK .*" broken | cut -d" " -f2- | grep . && exit 1; exit 0',
  });
  const suite = {
    command: agentCommand,
    check: "sh check.sh",
    tasks: ["a", "b"].map((id) => ({ id, input: id })),
    repeat: 3,
  };
  at.write("broken", "a the ledger is out of balance\n");
  const before = await at.run(suite);
  assert.match(await hc.toHtml(before), /Why they fail[^]*ledger is out of balance/);
  const naming = { ...before, causes: [{ ...before.causes[0], name: "Skips `get_order`" }] };
  assert.match(await hc.toMarkdown(naming), /\| Skips get\\?_order /);
  const { path } = await hc.saveBaseline(before, { cwd: at.cwd });
  assert.doesNotMatch(Deno.readTextFileSync(path), /ledger/);

  at.write("broken", "a the ledger is out of balance\nb no email was sent to anyone\n");
  const after = await at.run(suite, { against: "main", earlyStop: false });
  const known = ({ causes }) => causes.map(({ name, before }) => [/ledger/.test(name), before]).sort();
  assert.deepEqual(known(after.diff), [[false, 0], [true, 3]]);
  assert.match(await hc.toMarkdown(after), /### Causes[^]*no email was sent.*it is new/);
  assert.deepEqual(
    known(await hc.diffDecisions(before.runs, after.runs, { cwd: at.cwd, causes: true })),
    known(after.diff),
  );
});

test("a suite with a cause names the search for a fix on its own runs", async () => {
  const suite = {
    command: agentCommand,
    check: "echo ledger differs; false",
    tasks: [{ id: "a" }],
    repeat: 2,
  };
  await using at = await project({ "suite.yaml": JSON.stringify(suite) });
  const { stdout } = await at.cli("eval", "suite.yaml");
  assert.match(
    stdout,
    /explain --where eval=(\w+)\s+Look for a fix: hindcast improve --where eval=\1 --dry-run/,
  );
});
