import assert from "node:assert/strict";
import { continueExperiment, explain, improve, loadExperiment, loadTrajectories, toHtml } from "../../mod.ts";
import { atRates, blindEdit, faultyRun, scripted } from "../replay/support.ts";
import { answerBatch } from "../support/batch.ts";
import { tempFolder } from "../support/folder.ts";
import { CAUSES, deskModel, deskRuns, motifOf, orderOf } from "../support/support_desk.ts";

const CAUSE = "final-sale";
const runs = await loadTrajectories(await deskRuns(CAUSE));
const line = (name, text) => ({
  name,
  why: "",
  target: "system",
  tool: "",
  parameter: "",
  old: "",
  new: text,
});
const cure = line("cure", CAUSES[CAUSE].rule);
const useless = ["Be kind.", "Be brief.", "Be exact."].map((text, at) => line(`useless ${at}`, text));

/** A scripted judge that gives each list of edits in turn, and keeps what it was shown. */
function judgeOf(...rounds) {
  const shown = [];
  const write = ({ data }) => (shown.push(data), { edits: rounds[shown.length - 1] ?? [] });
  return { name: "scripted", shown, ask: () => ({}), write };
}

function search(options, { seed = 1, cause = CAUSE, on = runs } = {}) {
  return improve(on, motifOf(cause), {
    model: "openai:m",
    fetch: deskModel(cause, seed),
    save: false,
    seed,
    ...options,
  });
}

Deno.test("the edit that works wins the race, and is confirmed on tasks that the judge never saw", async () => {
  const [judge, fetch] = [judgeOf([...useless, cure]), deskModel(CAUSE)];
  const result = await search({ judge, fetch });
  const { best, fixes, calls, steps } = result;
  assert.deepEqual([best.fix, best.healthy.harm], [{ name: "cure", appendSystem: cure.new }, "none found"]);
  assert.deepEqual(fixes.map(({ racedOnly }) => racedOnly), [undefined, true, true, true]);
  assert.deepEqual([calls, calls < 90], [fetch.calls + 1, true]);
  const seen = JSON.stringify(judge.shown);
  for (const { trajectory } of steps) assert.ok(!seen.includes(orderOf(Number(trajectory.slice(4)) % 20)));
  assert.ok(judge.shown[0].examples.every(({ failingReply }) => /refund/.test(failingReply.text)));
  assert.ok(judge.shown[0].examples.some(({ passing }) => /open_ticket/.test(passing.reply.text)));
  assert.deepEqual(JSON.parse(JSON.stringify(result)), result);
  const shown = (await toHtml(result)).replace(/<[^>]*>/g, "");
  assert.match(shown, /cure works on[^]*\+ ?Do not refund a final sale[^]*useless-0/);
});

Deno.test("the judge revises from the replies that still fail", async () => {
  const judge = judgeOf(useless, [cure]);
  assert.equal((await search({ judge })).best.name, "cure");
  assert.match(judge.shown[1].tried[0].stillFailing[0], /calls refund/);
});

Deno.test("edits of a tool, a parameter and a schema, and a hint with a trigger, become fixes", async () => {
  const schema = { type: "object", properties: { no_final_sale: { type: "boolean" } } };
  const cases = [
    [{ target: "system", old: "quickly", new: "but refund no final sale" }, { part: "system" }],
    [{ target: "tool", tool: "refund" }, { part: "tool", after: `refund. ${cure.new}` }],
    [{ target: "parameter", tool: "refund", parameter: "order" }, {
      part: "tool",
      before: "The order's id.",
    }],
    [{ target: "schema", tool: "refund", new: JSON.stringify(schema) }, { part: "schema", tool: "refund" }],
    [{ target: "hint", tool: "check_policy" }, { part: "hint", after: cure.new }],
  ];
  for (const [edit, change] of cases) {
    const { best } = await search({ judge: judgeOf([{ ...cure, ...edit }]) });
    assert.partialDeepStrictEqual(best.changes, [change]);
  }
});

Deno.test("an edit that quotes a task, or that fits nothing, is dropped and never sent", async () => {
  const judge = judgeOf();
  judge.write = ({ data }) => ({
    edits: [
      line("id", `No final sale such as ${/W\d+/.exec(data.examples[0].task)[0].toLowerCase()}.`),
      { ...line("absent", "x"), old: "Not in the prompt" },
      { ...line("stranger", "x"), target: "tool", tool: "cancel" },
      line("long", "x".repeat(2000)),
      cure,
    ],
  });
  const { fixes, search: { dropped } } = await search({ judge });
  assert.deepEqual([fixes.map(({ name }) => name), dropped.length], [["cure"], 4]);
  assert.match(dropped[0].reason, /quotes "w\d+" from a task/);
});

Deno.test("an answer is a quotation too, but a value that most tasks share is not", async () => {
  const run = (country, capital) => ({
    messages: [
      { role: "user", content: `In HTTP 404 style: the capital of ${country}?` },
      {
        role: "assistant",
        content: `I think that it is ${capital}.${capital === "Rome" ? " The short form: Short." : ""}`,
      },
    ],
  });
  const capitals = [run("France", "Paris"), run("Peru", "Lima"), run("Italy", "Rome")];
  const motif = { name: "wordy", description: "Is wordy", match: { text: "I think" } };
  const judge = judgeOf([
    line("answer", "Just say paris."),
    line("shared", "Use HTTP 404 style, and be short."),
    line("task", "To 'In HTTP 404 style: the capital of Peru', be short."),
  ]);
  const fetch = scripted(() => ({ content: "I think so." }));
  const result = await improve(capitals, motif, { judge, fetch, model: "openai:m", save: false });
  assert.deepEqual(result.search.dropped, [{ name: "answer", reason: 'it quotes "Paris" from a task' }, {
    name: "task",
    reason: 'it quotes "In HTTP 404 style: the capital of Peru" from a task',
  }]);
});

Deno.test("an edit may not quote the answer that a check wanted", async () => {
  const run = (country, capital) => ({
    messages: [{ role: "user", content: `Capital of ${country}?` }, {
      role: "assistant",
      content: "No idea.",
    }],
    outcome: { success: false, reason: `The answer is not "${capital}": "No idea.".` },
  });
  const motif = { name: "shrug", description: "Shrugs", match: { text: "No idea" } };
  const judge = judgeOf([line("told", "If unsure, say Lima."), line("fair", "Never say 'No idea'.")]);
  const options = { judge, fetch: scripted(() => ({ content: "No idea." })), model: "openai:m", save: false };
  const { search } = await improve([run("Peru", "Lima"), run("Italy", "Rome")], motif, options);
  assert.deepEqual(search.dropped, [{ name: "told", reason: 'it quotes "Lima" from a task' }]);
});

Deno.test("with no judge, what passing runs did becomes the edit", async () => {
  const cause = "unchecked-refund";
  const { best } = await search({}, { cause, on: await deskRuns(cause) });
  assert.equal(best.fix.appendSystem, "Call check_policy before you call refund.");
});

Deno.test("a winner that spoils healthy steps is not the best, and the search goes on", async () => {
  const model = deskModel(CAUSE);
  // The edit cures the refund, and stalls the agent at every other step.
  const fetch = (url, { body }) =>
    model(url, {
      body: /"name":"check_policy","arguments"/.test(body)
        ? body
        : body.replace("Hurry.", "Never use a tool"),
    });
  const { best, fixes } = await search({
    fetch,
    judge: judgeOf([line("rash", `${cure.new} Hurry.`)], [cure]),
  });
  assert.deepEqual([fixes[1].name, fixes[1].healthy.harm, fixes[1].racedOnly], ["rash", "shown", true]);
  assert.deepEqual([best.name, best.threshold.toFixed(1)], ["cure", "28.6"]);
});

Deno.test("a winner by luck is put aside soon, and leaves the cap to the next edit", async () => {
  const [model, judge] = [deskModel(CAUSE), judgeOf([line("lucky", "Be lucky.")], [cure])];
  const isSeen = (body) => JSON.stringify(judge.shown).includes(/W\d+/.exec(body)[0]);
  const cured = (body) => body.replace("Be lucky.", cure.new);
  const fetch = (url, { body }) => model(url, { body: isSeen(body) ? cured(body) : body });
  const on = runs.filter(({ taskId }) => Number(taskId.slice(5)) < 8);
  const { best, fixes: [lucky] } = await search({ judge, fetch, maxCalls: 120 }, { on });
  assert.deepEqual([lucky.name, lucky.verdict, lucky.racedOnly], ["lucky", "inconclusive", undefined]);
  assert.deepEqual([best.name, best.threshold, lucky.pairs < 20], ["cure", 100, true]);
});

Deno.test("with only useless edits, no fix is found, within the cap and with what was tried", async () => {
  const run = await faultyRun();
  const results = [];
  for (let seed = 1; seed <= 20; seed++) {
    const [judge, fetch] = [
      judgeOf(useless, [line("a", "A."), line("b", "B.")]),
      scripted(atRates({ control: 0.5 }), seed),
    ];
    results.push(
      await improve(run, blindEdit, { judge, fetch, model: "openai:m", save: false, seed, maxCalls: 150 }),
    );
  }
  assert.ok(results.filter(({ best }) => best).length <= 1);
  assert.ok(results.every(({ calls, fixes }) => calls <= 150 && fixes.length >= 3));
  assert.match(await toHtml(results.find(({ best }) => !best)), /No fix found[^]*Be kind/);
});

Deno.test("a dry run sends nothing, asks no judge and gives no verdict", async () => {
  const [judge, fetch] = [judgeOf([cure]), deskModel(CAUSE)];
  const { estimate, fixes, calls } = await search({ judge, fetch, dryRun: true, maxCalls: 70 });
  assert.deepEqual([estimate.calls, calls, fetch.calls, judge.shown.length], [70, 0, 0, 0]);
  assert.ok(fixes.length && fixes.every((fix) => !("verdict" in fix)));
});

Deno.test("a batch is asked once, and a confirmation that the cap cut short can be continued", async () => {
  using folder = tempFolder();
  const [cwd, fetch] = [folder.path, deskModel(CAUSE)];
  const options = {
    judge: "batch:asked",
    cwd,
    fetch,
    save: true,
    seed: undefined,
    maxCalls: 16,
    concurrency: 1,
  };
  assert.match((await search(options)).search.pending, /requests.jsonl/);
  assert.deepEqual([fetch.calls, answerBatch(folder.at("asked"), () => ({ edits: [cure] }))], [0, 1]);
  const cut = await search({ ...options, seed: 1 });
  assert.deepEqual([cut.stopped, cut.best, cut.search.pending], ["cap", undefined, undefined]);
  assert.deepEqual(loadExperiment("last", { cwd }), cut);
  assert.equal((await continueExperiment("last", { runs, cwd, fetch })).best.name, "cure");
});

Deno.test("each planted cause goes from explain to a confirmed fix, as a value or as the top cause", async () => {
  for (const planted of Object.keys(CAUSES)) {
    const recorded = await loadTrajectories(await deskRuns(planted, { tries: 4 }));
    const { causes: [cause] } = await explain(recorded);
    const judge = judgeOf([...useless, line("cure", CAUSES[planted].rule)]);
    const options = { model: "openai:m", fetch: deskModel(planted), save: false, seed: 1 };
    const result = await improve(recorded, JSON.parse(JSON.stringify(cause)), { ...options, judge });
    assert.deepEqual([result.best?.name, result.cause.runs], ["cure", cause.runs.length], planted);
    assert.ok(judge.shown[0].examples.every(({ evidence, passing }) => evidence && passing));
    for (
      const { failingReply, passing } of judge.shown[0].examples.filter(({ passing }) => !passing.otherTask)
    ) {
      assert.equal(passing.reply.step, failingReply.step, planted);
      assert.match(passing.reply.text, /open_ticket|check_policy/);
    }
    const stream = recorded.values();
    assert.equal((await improve(stream, { ...options, dryRun: true })).cause.name, cause.name);
  }
});

Deno.test("a cause that no replay can test, and runs with no cause, are refused with the reason", async () => {
  const { causes: [cause] } = await explain(runs);
  await assert.rejects(improve(runs, { ...cause, basis: "outside" }), /outside the agent's model/);
  await assert.rejects(improve(runs, { cause: 9 }), /No cause has the number/);
  await assert.rejects(improve(await faultyRun()), /known to have failed.*--motif/);
});
