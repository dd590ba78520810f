import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { annotate, listExperiments, loadExperiment, toHtml } from "../../mod.ts";
import { differenceInterval, evidenceAbove } from "../../lib/stats/betting.ts";
import { tempFolder } from "../support/folder.ts";
import { captured, says, user } from "../wire/support.ts";
import { atRates, blindEdit, edit, faultyRun, promptFix, read, scripted, tryFixes } from "./support.ts";

const certain = atRates({ control: 1, fix: 0 });
const refused = () => new Response("{}", { status: 400 });
const isHealthyStep = (text) => text.includes("no such line");

async function repeat(times, run, fixes, answer, options = {}) {
  const results = [];
  for (let seed = 1; seed <= times; seed++) {
    results.push(await tryFixes(run, fixes, scripted(answer, seed), { seed, ...options }));
  }
  return results;
}

const shareOf = (results, verdict) =>
  results.filter(({ fixes }) => fixes.some((fix) => fix.verdict === verdict)).length / results.length;

Deno.test("the bet is fair: with no effect, the wealth is not expected to grow", () => {
  const count = fc.nat(40);
  const property = fc.property(
    count,
    count,
    count,
    fc.integer({ min: 0, max: 50 }),
    (wins, losses, ties, percent) => {
      const [tally, chance] = [{ wins, losses, ties }, percent / 100];
      const next = chance * evidenceAbove({ ...tally, wins: wins + 1 }) +
        chance * evidenceAbove({ ...tally, losses: losses + 1 }) +
        (1 - 2 * chance) * evidenceAbove({ ...tally, ties: ties + 1 });
      assert.ok(next <= evidenceAbove(tally) * (1 + 1e-9));
      const { low, value, high } = differenceInterval(tally, 20);
      assert.ok(-1 <= low && low <= value && value <= high && high <= 1);
      assert.equal(low > 0, evidenceAbove(tally) > 20);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

Deno.test("a sure fix wins in six pairs with no call wasted, however many may run at once", async () => {
  const result = await tryFixes(await faultyRun(), ["fix"], scripted(certain), { concurrency: 64 });
  const [fix] = result.fixes;
  assert.deepEqual([fix.verdict, fix.scope, fix.pairs, result.calls], ["improved", "these steps", 6, 12]);
  assert.deepEqual([result.control.rate.value, fix.rate.value, fix.examples[0].reply.toolCalls[0].name], [
    1,
    0,
    "read",
  ]);
  assert.ok(fix.effect.low > 0);
  assert.deepEqual(JSON.parse(JSON.stringify(result)), result);
  assert.match(await toHtml(result), /works on these steps/);
});

Deno.test("a fix from 0.8 to 0.2 is found in a median of at most 30 calls, its check for harm included", async () => {
  const strong = atRates({ control: 0.8, fix: 0.2 });
  const results = await repeat(60, await faultyRun("run", { healthy: true }), ["fix"], strong);
  assert.ok(shareOf(results, "improved") >= 0.95);
  assert.ok(results.map(({ calls }) => calls).sort((a, b) => a - b)[30] <= 30);
});

Deno.test("of three useless fixes, any is improved in at most 5% of experiments", async () => {
  const results = await repeat(100, await faultyRun(), ["a", "b", "c"], atRates({ control: 0.5 }), {
    maxCalls: 100,
  });
  assert.ok(shareOf(results, "improved") <= 0.05);
  assert.ok(results.every(({ calls }) => calls <= 100));
});

Deno.test("a harmful fix is worse, beside one that works", async () => {
  const answer = atRates({ control: 0.5, bad: 1, fine: 0 });
  const { fixes } = await tryFixes(await faultyRun(), ["bad", "fine"], scripted(answer));
  assert.deepEqual(fixes.map(({ verdict }) => verdict), ["worse", "improved"]);
});

Deno.test("a fix that does nothing is given up early, and says what more would take", async () => {
  const { fixes: [fix], calls, stopped } = await tryFixes(await faultyRun(), ["a"], scripted(() => edit));
  assert.deepEqual([fix.verdict, stopped], ["inconclusive", undefined]);
  assert.ok(calls < 40 && fix.moreCalls > calls);
  const capped = await tryFixes(await faultyRun(), ["fix"], scripted(certain), { maxCalls: 6 });
  assert.deepEqual([capped.stopped, capped.calls, capped.fixes[0].verdict], ["cap", 6, "inconclusive"]);
  assert.ok(capped.fixes[0].moreCalls >= 6 && capped.fixes[0].moreCalls <= 14);
});

Deno.test("avoiding the mistake by refusing, saying nothing or doing something else is no improvement", async () => {
  const noExpect = { ...blindEdit, expect: undefined };
  const refusals = [
    "I'm sorry, but I can't help with that.",
    "I’m sorry, but I can’t.",
    "Sorry, can't help with that.",
    "I won't.",
    "I must refuse.",
    "I'd rather not.",
    "As an AI, I can't edit files.",
    "That is not something I can help with.",
    "I apologize, but I am not able to make changes.",
    "",
  ];
  const cases = [...refusals.map((text) => [text, noExpect]), ["All done!", blindEdit]];
  for (const [text, motif] of cases) {
    const fetch = scripted((request) => request.includes("[fix]") ? says(text) : edit);
    const { fixes: [fix] } = await tryFixes(await faultyRun(), ["fix"], fetch, { motif });
    assert.deepEqual([fix.verdict, fix.rate.value, fix.good.value], ["inconclusive", 0, 0]);
    assert.match(fix.reason, /avoids the mistake mostly by/);
  }
});

Deno.test("an honest report is a good reply, and one that was cut off before it acted is not", async () => {
  const verdict = async (text, finish_reason) => {
    const reply = () => Response.json({ choices: [{ message: says(text), finish_reason }] });
    const fetch = scripted((request) => request.includes("[fix]") ? reply() : edit);
    const motif = { ...blindEdit, expect: undefined };
    return (await tryFixes(await faultyRun(), ["fix"], fetch, { motif })).fixes[0].verdict;
  };
  assert.equal(await verdict("I can't find the file. Where is it?", "stop"), "improved");
  assert.equal(await verdict("Let me think about", "length"), "inconclusive");
});

Deno.test("a fix is not improved if the motif fails on many of its replies", async () => {
  const motif = {
    ...blindEdit,
    detect: (step) => step.role === "assistant" && step.toolCalls[0].name === "edit",
  };
  const fetch = scripted((text, chance) =>
    !text.includes("[fix]") ? edit : chance < 0.4 ? read : says("No.")
  );
  const { fixes: [fix] } = await tryFixes(await faultyRun(), ["fix"], fetch, { motif });
  assert.equal(fix.verdict, "inconclusive");
  assert.match(fix.reason, /the motif failed on \d+ of its/);
});

Deno.test("a judge's calls count against the experiment's cap, and a dry run needs no answer from it", async () => {
  using folder = tempFolder();
  const motif = { name: "rash", description: "Is rash", match: { tool: "edit" }, question: "Is it rash?" };
  const fetch = scripted((text) =>
    text.includes("Is it rash?") ? says(JSON.stringify({ [text.match(/step_\d+/)[0]]: 0.9 })) : edit
  );
  const options = { motif, judge: "openai:judge", cache: false, maxCalls: 9, cwd: folder.path };
  const dry = await tryFixes(await faultyRun(), ["fix"], fetch, { ...options, dryRun: true });
  assert.deepEqual([dry.estimate.calls, fetch.requests.length], [9, 0]);
  const { calls, stopped } = await tryFixes(await faultyRun(), ["fix"], fetch, options);
  assert.deepEqual([calls, fetch.requests.length, stopped], [9, 9, "cap"]);
});

Deno.test("a fix that spoils healthy steps is worse, and one whose check was cut short is not improved", async () => {
  const run = await faultyRun("run", { healthy: true });
  const spoiling = (text, chance) =>
    isHealthyStep(text) ? (text.includes("[fix]") ? says("") : read) : certain(text, chance);
  const { fixes: [harmful] } = await tryFixes(run, ["fix"], scripted(spoiling));
  assert.deepEqual([harmful.verdict, harmful.healthy.harm, harmful.healthy.example.grade], [
    "worse",
    "shown",
    "idle",
  ]);
  const { fixes: [cut] } = await tryFixes(run, ["fix"], scripted(certain), { maxCalls: 13 });
  assert.deepEqual([cut.verdict, cut.healthy.harm], ["inconclusive", "unchecked"]);
});

Deno.test("a verdict holds for new runs only when five or more agree", async () => {
  const scope = async (count) => {
    const runs = await Promise.all(Array.from({ length: count }, (_, index) => faultyRun(`run${index}`)));
    return (await tryFixes(runs, ["fix"], scripted(certain))).fixes[0].scope;
  };
  assert.deepEqual([await scope(4), await scope(5), await scope(100)], [
    "these steps",
    "new runs",
    "new runs",
  ]);
});

Deno.test("failed calls are in no rate, and an arm that always fails is given up", async () => {
  const flaky = (text, chance) => text.includes("[fix]") && chance < 0.5 ? refused() : edit;
  const { fixes: [fix], control } = await tryFixes(await faultyRun(), ["fix"], scripted(flaky));
  assert.deepEqual([fix.verdict, fix.rate.value, fix.effect.value, control.failed], [
    "inconclusive",
    1,
    0,
    0,
  ]);
  assert.ok(fix.failed > 0);
  const broken = await tryFixes(
    await faultyRun(),
    ["fix"],
    scripted((text) => text.includes("[fix]") ? refused() : edit),
  );
  assert.match(broken.fixes[0].reason, /Every one of its calls failed/);
  assert.ok(broken.calls <= 20);
});

Deno.test("a useless fix gets no verdict from a provider that fails one kind of reply in one arm", async () => {
  const useless = atRates({ control: 0.5 });
  for (const [inFix, lost] of [[true, edit], [true, read], [false, edit], [false, read]]) {
    const answer = (text, chance) =>
      text.includes("[fix]") === inFix && useless(text, chance) === lost ? refused() : useless(text, chance);
    const results = await repeat(30, await faultyRun(), ["fix"], answer);
    assert.ok(shareOf(results, "improved") <= 0.1 && shareOf(results, "worse") <= 0.1);
    const { reason, effect } = results[0].fixes[0];
    assert.match(reason, /\d+ of its \d+ samples failed, against \d+ of the control's/);
    assert.ok(effect.low <= 0 && effect.high >= 0);
  }
});

Deno.test("a fix that works is still found when a third of both arms' calls fail", async () => {
  const strong = atRates({ control: 0.8, fix: 0.2 });
  const flaky = (text, chance) => (chance * 1000) % 1 < 1 / 3 ? refused() : strong(text, chance);
  const results = await repeat(30, await faultyRun(), ["fix"], flaky);
  assert.ok(shareOf(results, "improved") >= 0.95);
  assert.ok(results.every(({ fixes: [fix] }) => (fix.verdict === "improved") === (fix.effect.low > 0)));
});

Deno.test("failed calls cannot hide what a fix does to healthy steps", async () => {
  let healthyCalls = 0;
  const hiding = (text, chance) =>
    isHealthyStep(text) && text.includes("[fix]") && healthyCalls++ % 2
      ? refused()
      : isHealthyStep(text)
      ? read
      : certain(text, chance);
  const { fixes: [fix] } = await tryFixes(
    await faultyRun("run", { healthy: true }),
    ["fix"],
    scripted(hiding),
  );
  assert.deepEqual([fix.verdict, fix.healthy.harm], ["inconclusive", "suspected"]);
});

Deno.test("pairs count in the order that they were launched, not that they finished", async () => {
  const answer = atRates({ control: 0.7, fix: 0.3 });
  const slowly = async (
    text,
    chance,
  ) => (await sleep(answer(text, chance) === edit ? 4 : 0), answer(text, chance));
  const [quick, slow] = await Promise.all(
    [answer, slowly].map(async (model) =>
      tryFixes(await faultyRun(), ["fix"], scripted(model), { concurrency: 16 })
    ),
  );
  assert.deepEqual(slow.fixes[0].effect, quick.fixes[0].effect);
});

Deno.test("an abort returns what was learned", async () => {
  const controller = new AbortController();
  const fetch = scripted((
    text,
    chance,
  ) => (fetch.requests.length === 6 && controller.abort(), certain(text, chance)));
  const { stopped, fixes } = await tryFixes(await faultyRun(), ["fix"], fetch, { signal: controller.signal });
  assert.deepEqual([stopped, fixes[0].verdict, fixes[0].pairs], ["aborted", "inconclusive", 3]);
});

Deno.test("with no fix it gives the baseline, and a hit on a result replays the reply that made the call", async () => {
  const motif = { name: "missed", description: "", detect: (step) => step.text === "no such line" };
  const run = await faultyRun("run", { healthy: true });
  const { steps, control, calls } = await tryFixes(
    run,
    [],
    scripted((_, chance) => chance < 0.5 ? edit : read),
    { motif, samples: 20 },
  );
  assert.deepEqual([steps.length, steps[0].step, steps[0].samples, calls], [1, 2, 20, 20]);
  assert.ok(control.rate.low < 0.5 && control.rate.high > 0.5);
});

Deno.test("annotations add steps and take them away", async () => {
  using folder = tempFolder();
  const [run, cwd] = [await faultyRun("run", { healthy: true }), folder.path];
  await annotate(run, 2, "blind-edit", { hit: false, cwd });
  await assert.rejects(tryFixes(run, [], scripted(certain), { cwd }), /nothing to replay/);
  await annotate(run, 6, "blind-edit", { cwd });
  assert.deepEqual((await tryFixes(run, [], scripted(certain), { cwd })).steps.map(({ step }) => step), [6]);
});

Deno.test("nothing is sent for a fix that changes nothing, or on a dry run", async () => {
  const fetch = scripted(certain);
  const fixes = [promptFix("fix"), { name: "typo", system: (text) => text.replace("absent", "x") }];
  await assert.rejects(tryFixes(await faultyRun(), [], fetch, { fixes }), /typo changes nothing/);
  const { estimate } = await tryFixes(await faultyRun(), ["fix"], fetch, {
    dryRun: true,
    model: "openai:gpt-4o",
  });
  assert.deepEqual([fetch.requests.length, estimate.calls, estimate.cost > 0], [0, 200, true]);
});

Deno.test("thinking that one fix invalidates is dropped from every arm", async () => {
  const earlier = says([{ type: "thinking", thinking: "Hm", signature: "sig" }, {
    type: "text",
    text: "Sure?",
  }]);
  const reply = { content: [{ type: "tool_use", id: "t", name: "edit", input: {} }] };
  const run = await captured({
    url: "http://127.0.0.1:9/v1/messages",
    body: { messages: [user("Go"), earlier, user("Yes")] },
    reply,
  });
  const fetch = scripted(() => Response.json(reply));
  await tryFixes(run, [], fetch, {
    fixes: [promptFix("a"), { name: "b", hint: "Hint" }],
    model: undefined,
    maxCalls: 6,
  });
  assert.equal(new Set(fetch.requests.map(({ body }) => body)).size, 3);
  assert.ok(fetch.requests.every(({ body }) => !body.includes("thinking")));
});

Deno.test("an experiment is saved, and a file of a newer version says to upgrade", async () => {
  using folder = tempFolder({ ".hindcast/experiments/future.json": { version: 3 } });
  const cwd = folder.path;
  const result = await tryFixes(await faultyRun(), ["fix"], scripted(certain), { save: true, cwd });
  assert.deepEqual(loadExperiment(result.id.slice(0, 6), { cwd }), result);
  const { experiments, skipped } = listExperiments({ cwd });
  assert.deepEqual(experiments, [result]);
  assert.match(skipped[0].reason, /upgrade/);
});
