import assert from "node:assert/strict";
import { continueExperiment, loadExperiment } from "../../mod.ts";
import { tempFolder } from "../support/folder.ts";
import { atRates, blindEdit, edit, faultyRun, promptFix, read, scripted, tryFixes } from "./support.ts";

const seeds = (count) => Array.from({ length: count }, (_, at) => at + 1);
const runsNamed = (ids) => Promise.all(ids.map((id) => faultyRun(id)));
const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

async function repeat(times, runs, fixes, answer, options) {
  const results = [];
  for (const seed of seeds(times)) {
    results.push(await tryFixes(runs, fixes, scripted(answer, seed), { seed, maxCalls: 1000, ...options }));
  }
  return results;
}

Deno.test("a perfect fix of a 5% mistake is proved, and a useless one is still given up", async () => {
  const results = await repeat(12, await faultyRun(), ["fix"], atRates({ control: 0.05, fix: 0 }));
  assert.ok(results.filter(({ best }) => best).length >= 11);
  const useless = await repeat(5, await faultyRun(), ["fix"], atRates({ control: 0.2 }));
  assert.ok(median(useless.map(({ calls }) => calls)) < 600);
});

Deno.test("samples go to the one step in twenty where the mistake comes back", async () => {
  const runs = await runsNamed(seeds(20).map((at) => `run${at}x`));
  const answer = (text) => text.includes("Fix run7x") && !text.includes("[fix]") ? edit : read;
  const { best, steps, calls, notes } = await tryFixes(runs, ["fix"], scripted(answer));
  assert.equal(best.name, "fix");
  assert.ok(calls < 170);
  assert.ok(steps.find(({ trajectory }) => trajectory === "run7x").samples >= 6);
  assert.match(notes.join(), /Extra samples/);
});

Deno.test("extra samples do not hide a fix that only moves a rare mistake to other steps", async () => {
  const runs = await runsNamed(seeds(10).map((at) => `run${at}x`));
  const answer = (text) => text.includes(text.includes("[fix]") ? "Fix run3x" : "Fix run7x") ? edit : read;
  assert.ok((await repeat(4, runs, ["fix"], answer, { maxCalls: 200 })).every(({ best }) => !best));
});

Deno.test("extra samples do not pass a fix that spreads one step's mistake thinly over all", async () => {
  const runs = await runsNamed(seeds(10).map((at) => `run${at}x`));
  const answer = (text, chance) =>
    chance < (text.includes("[fix]") ? 0.1 : Number(text.includes("Fix run7x"))) ? edit : read;
  const results = await repeat(40, runs, ["fix"], answer, { maxCalls: 100 });
  assert.ok(results.filter(({ best }) => best).length <= 3);
});

Deno.test("of twenty fixes, the one that works is found in a median of at most 250 calls", async () => {
  const names = seeds(20).map((at) => `fix${at}`);
  const results = await repeat(11, await faultyRun(), names, atRates({ control: 0.6, fix13: 0.1 }));
  assert.ok(results.filter(({ best }) => best?.name === "fix13").length >= 10);
  assert.ok(median(results.map(({ calls }) => calls)) <= 250);
  assert.equal(results[0].best.threshold, 400);
});

Deno.test("a continued experiment counts its earlier pairs, and keeps its id", async () => {
  using folder = tempFolder();
  const [runs, fetch] = [
    await faultyRun("run", { healthy: true }),
    scripted(atRates({ control: 1, fix: 0 })),
  ];
  const options = { runs, motif: blindEdit, fixes: promptFix("fix"), fetch, cwd: folder.path };
  const first = await tryFixes(runs, ["fix"], fetch, { maxCalls: 6, save: true, cwd: folder.path });
  const cut = await continueExperiment("last", { ...options, maxCalls: 7 });
  assert.deepEqual([cut.fixes[0].pairs, cut.fixes[0].healthy.harm, cut.best], [6, "unchecked", undefined]);
  const done = await continueExperiment("last", options);
  assert.deepEqual([done.id, done.best.pairs, done.control.samples, done.stopped], [
    first.id,
    6,
    6,
    undefined,
  ]);
  assert.deepEqual([done.calls, done.steps[0].samples], [fetch.requests.length, 6]);
  assert.deepEqual(loadExperiment(first.id, { cwd: folder.path }), done);
  await assert.rejects(continueExperiment("last", options), /nothing to continue/);
});

Deno.test("an experiment is not continued with another fix, model or motif", async () => {
  const [runs, fetch] = [await faultyRun(), scripted(() => edit)];
  const first = await tryFixes(runs, ["fix"], fetch, { maxCalls: 4 });
  const options = { runs, motif: blindEdit, fixes: promptFix("fix"), fetch, save: false };
  const refusals = [
    [{ fixes: { name: "fix", hint: "Other." } }, /not those that it was tested on/],
    [{ model: "openai:other" }, /not those that it was tested on/],
    [{ fixes: promptFix("new") }, /takes no new fix/],
    [{ fixes: undefined }, /given as code/],
    [{ motif: undefined }, /given as code/],
    [{ motif: { ...blindEdit, name: "other" } }, /not on other/],
    [{ runs: await faultyRun("another") }, /has changed or is gone/],
  ];
  for (const [change, message] of refusals) {
    await assert.rejects(continueExperiment(first, { ...options, ...change }), message);
  }
  assert.equal(fetch.requests.length, 4);
});
