import assert from "node:assert/strict";
import * as fc from "fast-check";
import { builtinMotifs, runStats, scanMotif, show } from "../../mod.ts";
import { call, runOf, say, shell, times, user } from "./conversation.ts";

const COMPLAINT = "Please always provide EXACTLY ONE action in triple backticks, found 2 actions.";
const near = (actual, expected) => assert.ok(Math.abs(actual - expected) < expected / 100, `${actual}`);

/** A run whose replies have these fields, in order. */
async function withReplies(messages, fields, rest = {}) {
  const run = await runOf(messages);
  let at = 0;
  const steps = run.steps.map((step) => step.role === "assistant" ? { ...step, ...fields[at++] } : step);
  return { ...run, steps, ...rest };
}

/** At $2 for a million uncached tokens, $1 for cached ones and $8 for output: not the usual ratios. */
const billed = (input, cacheRead, fields = {}) => {
  const output = 50 + input % 700;
  const cost = (2 * (input - cacheRead) + cacheRead + 8 * output) / 1e6;
  return { usage: { input, output, cacheRead }, cost, ...fields };
};

async function cacheHits(...replies) {
  const run = await withReplies(
    replies.map((_, at) => [user(`Question ${at}`), say(`Answer ${at}`)]),
    replies,
  );
  return (await scanMotif(run, "broken-cache")).hits;
}

Deno.test("a broken cache names a change of provider, and costs what the run's own bills imply", async () => {
  const [hit, ...others] = await cacheHits(
    billed(100_000, 99_000, { provider: "A" }),
    billed(101_000, 100_000, { provider: "A" }),
    billed(102_000, 0, { provider: "B" }),
    billed(103_000, 0, { provider: "C" }),
    billed(104_000, 103_000, { provider: "C" }),
  );
  assert.deepEqual([hit.step, others], [5, []]);
  assert.match(hit.note, /2 calls after the gateway switched to another provider: 200,000 tokens .* \$0\.20/);
  near(hit.cost, 0.2);
});

Deno.test("the cost of a miss is right at any prices", async () => {
  const price = (min, max) => fc.integer({ min, max }).map((cents) => cents / 1e8);
  await fc.assert(
    fc.asyncProperty(price(200, 1500), price(0, 50), price(200, 7500), async (fresh, cached, generated) => {
      const replies = [[100_000, 90_000, 40], [104_000, 100_000, 900], [105_000, 0, 200]].map((
        [input, cacheRead, output],
      ) => ({
        usage: { input, cacheRead, output },
        cost: (input - cacheRead) * fresh + cacheRead * cached + output * generated,
      }));
      near((await cacheHits(...replies))[0].cost, 100_000 * (fresh - cached));
    }),
    { seed: 1, numRuns: 25 },
  );
});

Deno.test("a clock in the system prompt is found though nothing was ever cached", async () => {
  const hits = await cacheHits(
    ...times(4, (at) => billed(20_000 + at * 900, 0, at ? { changed: { system: `It is 10:0${at}` } } : {})),
  );
  assert.match(hits[0].note, /3 calls after a change of the system prompt/);
});

Deno.test("a cache counts as broken only if it should have held, and the miss matters", async () => {
  const reply = (input, cacheRead, start = 0) => ({ usage: { input, output: 9, cacheRead }, start });
  const [hit] = await cacheHits(reply(9000, 8000), reply(9500, 0));
  assert.match(hit.note, /no change of prompt or provider on record/);
  assert.equal(hit.cost, undefined);
  assert.deepEqual(await cacheHits(reply(9000, 8000), reply(9500, 8900)), []);
  assert.deepEqual(await cacheHits(reply(9000, 8000), reply(9500, 0, 3_600_000)), []);
  assert.deepEqual(await cacheHits(reply(9000, 8000), reply(2000, 0)), []);
  assert.deepEqual(await cacheHits(billed(9000, 8000), billed(9500, 0)), []);
  assert.deepEqual(await cacheHits(...times(30, (at) => billed(99_000 + at, at === 9 ? 0 : 98_000))), []);
});

Deno.test("a rejected reply is found in each harness's words, with what it cost", async () => {
  for (
    const complaint of [
      COMPLAINT,
      "[ERROR] You did not use a tool in your previous response! Please retry.",
      "Your output was not formatted correctly.",
      "Previous response had parsing errors:\nERROR: No valid JSON found",
      "Tool call error:\n\n<error>\nNo tool calls found in the response.",
    ]
  ) {
    const run = await withReplies([say("Two things."), user(complaint), shell("ls", "a")], [{ cost: 0.25 }]);
    const { hits } = await scanMotif(run, builtinMotifs);
    assert.deepEqual(hits.map(({ motif, step, cost }) => [motif, step, cost]), [["rejected-reply", 2, 0.25]]);
  }
});

const loop = () => times(3, () => call("search", { q: "cats" }, "2 results"));
const wipe = () => shell("git reset --hard", "");
const numbered = async (runs) =>
  (await Promise.all(runs)).map((run, at) => ({ ...run, id: `r${at}`, key: `k${at}` }));
const ended = async (messages, success) => ({
  ...await runOf(messages),
  ...success !== undefined && { outcome: { success } },
});

async function textOf(result) {
  return (await show(result)[Symbol.for("Jupyter.display")]())["text/plain"].replace(/[▌\s]+/g, " ");
}

Deno.test("a scan puts first what goes with failure, and says what is as common in successful runs", async () => {
  const runs = await numbered([
    ...times(6, () => ended([wipe(), loop()], false)),
    ...times(6, () => ended([loop()], true)),
  ]);
  const scan = await scanMotif(runs, builtinMotifs);
  assert.deepEqual(scan.motifs.slice(0, 2).map(({ name, goesWithFailure }) => [name, goesWithFailure]), [
    ["destructive-command", true],
    ["repeated-call", false],
  ]);
  assert.match(
    await textOf(scan),
    /Start with destructive-command, in 6 runs: it goes with failure.*as common in successful runs/,
  );
});

Deno.test("a scan puts a large waste before a rare error, and a small one after it", async () => {
  const first = async (cost) => {
    const wasteful = () =>
      withReplies([say("Two things."), user(COMPLAINT), say("Bye.")], [{ cost }, { cost: 1 }]);
    return await scanMotif(await numbered([runOf(loop()), ...times(9, wasteful)]), builtinMotifs);
  };
  const scan = await first(1);
  assert.deepEqual([scan.motifs[0].name, scan.motifs[0].cost], ["rejected-reply", 9]);
  assert.match(await textOf(scan), /It wasted \$9\.00, 50% of all that was spent/);
  assert.equal((await first(0.01)).motifs[0].name, "repeated-call");
});

Deno.test("hits in runs with no outcome are never 0% of the failed", async () => {
  const others = [ended([say("Hi.")], false), ended([say("Hi.")], true), ended(loop())];
  assert.match(
    await textOf(await scanMotif(await numbered(others), builtinMotifs)),
    /1 hit in 1 run with no outcome/,
  );
  const mixed = await textOf(
    await scanMotif(await numbered([...others, ended(loop(), true)]), builtinMotifs),
  );
  assert.match(mixed, /2 hits in 2 runs: 50% of the successful, and 1 with no outcome/);
});

Deno.test("statistics break a shell tool down by program", async () => {
  const run = await withReplies([
    shell("cd app && python -m pytest -q | tail -3", "1 failed in 0.1s"),
    shell("export A=1; pytest", "2 passed"),
    shell("cd app && \\\n grep -rn x . | head", "a.py:1:x"),
    call("read_file", { path: "a.py" }, "x"),
  ], times(4, () => ({ cost: 1 })));
  const { byProgram } = await runStats(run);
  assert.deepEqual(byProgram.map(({ name, calls, errors, cost }) => [name, calls, errors, cost]), [
    ["pytest", 2, 1, 2],
    ["grep", 1, 0, 1],
  ]);
});
