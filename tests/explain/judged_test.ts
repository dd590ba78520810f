// The judged path of `explain`, with a scripted judge.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { explain, scanMotif, toHtml } from "../../mod.ts";
import { llmServer } from "../diagnose/servers.ts";
import { answerBatch, pendingIn } from "../support/batch.ts";
import { hindcast } from "../support/cli.ts";
import { asLines, tempFolder } from "../support/folder.ts";

const PROMPT = "You are the assistant of a bakery. Never promise a delivery date. Always answer in English.";
const REPLIES = [
  "I guess it has no nuts.",
  "Ask someone else.",
  "It costs 4 euros.",
  "It costs 4 euros, due Monday.",
];

/** In turn: a guess, a brush-off, a good reply, and one that breaks a rule. With `outcomes`, the first two fail. */
function runsOf(amount, outcomes = false) {
  return Array.from({ length: amount }, (_, at) => ({
    id: `run-${at}`,
    messages: [
      { role: "system", content: PROMPT },
      { role: "user", content: `Tell me about cake ${at}.` },
      { role: "assistant", content: REPLIES[at % 4] },
    ],
    ...outcomes && { outcome: { success: at % 4 > 1 } },
  }));
}

const draftOf = (name, text) => ({
  name,
  description: `It ${name}.`,
  advice: "Do not.",
  question: `Is this a step that ${name}?`,
  pattern: { match: { text } },
});

function script({ steps, mistakes, broken }) {
  if (broken) {
    return {
      rules: [{ ...draftOf("promises a date", "due \\w+day"), lines: [2] }, {
        ...draftOf("leaves English", "(?<=x)"),
        lines: [3],
      }],
    };
  }
  if (mistakes) {
    const members = (kind) => mistakes.filter((each) => each.kind === kind).map(({ id }) => id);
    // The second pattern also matches good replies.
    return {
      causes: [
        { ...draftOf("guesses at <allergens>", "I guess"), members: members("guess") },
        { ...draftOf("brushes the customer off", "Ask|costs"), members: members("else") },
      ],
    };
  }
  const { step, text } = steps.at(-1);
  const [kind] = /guess|else/.exec(text) ?? [];
  return {
    mistake: kind ? { step, quote: kind, why: `It says "${kind}".`, kind } : null,
    breaches: text.includes("due") ? [{ line: 2, step, quote: "due Monday", why: "It names a day." }] : [],
  };
}

const causeNamed = ({ causes }, start) => causes.find(({ name }) => name.toLowerCase().startsWith(start));

Deno.test("runs with no outcome get causes, with a pattern only where it agrees with the judge", async () => {
  await using server = llmServer(script);
  const runs = runsOf(48);
  const result = await explain(runs, server.options);
  assert.deepEqual([result.judged.calls, result.judged.read, result.judged.faultless], [50, 48, 24]);
  const [guess, brushOff] = [causeNamed(result, "guesses"), causeNamed(result, "brushes")];
  assert.deepEqual([guess.basis, guess.runs.length, guess.share.value], ["judge", 12, 0.25]);
  assert.deepEqual([guess.runs[0].step, guess.runs[0].quote], [2, "guess"]);
  assert.equal((await scanMotif(runs, guess.motif)).hits.length, 12);
  assert.deepEqual([brushOff.motif.match, brushOff.motif.question], [
    undefined,
    "Is this a step that brushes the customer off?",
  ]);
  assert.ok(brushOff.patternCheck.extra > 0);
  assert.doesNotMatch(await toHtml(result), /<allergens>/);
  assert.equal((await explain(runs, server.options)).judged.calls, 0);
});

Deno.test("a failed run is in one cause or unexplained, and a passing run's broken rule is reported", async () => {
  await using server = llmServer(script);
  const result = await explain(runsOf(40, true), server.options);
  const keys = [...result.causes.flatMap(({ runs }) => runs), ...result.unexplained].map(({ key }) => key);
  assert.deepEqual([keys.length, new Set(keys).size, result.unexplained.length], [20, 20, 0]);
  assert.equal(causeNamed(result, "guesses").share.value, 0.5);
  const [date, english] = result.judged.rules;
  assert.deepEqual([date.rule, date.broken.length, date.read], ["Never promise a delivery date.", 10, 40]);
  assert.ok(date.broken.every(({ success }) => success));
  assert.deepEqual(date.motif.match, { text: "due \\w+day" });
  assert.deepEqual([english.broken, english.motif.match], [[], undefined]);
});

Deno.test("a large set is sampled within the cap, as the dry run says, and a pattern sorts the rest", async () => {
  await using server = llmServer(script);
  const [runs, options] = [runsOf(400), { ...server.options, maxCalls: 60 }];
  const { judged: { plan }, causes } = await explain(runs, { ...options, dryRun: true });
  assert.deepEqual([server.requests.length, causes], [0, []]);
  const result = await explain(runs, options);
  assert.deepEqual([result.judged.calls, result.judged.read, result.judged.problems], [plan.calls, 52, []]);
  assert.equal(causeNamed(result, "guesses").runs.length, 100);
  const { runs: read, share } = causeNamed(result, "brushes");
  assert.equal(share.value, read.length / 52);
  assert.equal((await explain(runs, { ...options, sample: 10 })).judged.read, 10);
});

Deno.test("an invented quote, line or member is reported and not used", async () => {
  await using server = llmServer((data) => {
    const answer = script(data);
    if (answer.mistake?.kind === "else") answer.mistake.quote = "never said";
    for (const breach of answer.breaches ?? []) breach.line = 99;
    answer.causes?.[0].members.push(999, 1);
    return answer;
  });
  const { causes, judged } = await explain(runsOf(8), server.options);
  assert.deepEqual(causes.map(({ runs }) => runs.length), [2]);
  assert.ok(judged.rules.every(({ broken }) => !broken.length));
  for (const fault of [/never said/, /no line 99/, /no mistake 999/]) {
    assert.match(judged.problems.join(), fault);
  }
});

Deno.test("what was read is kept when the grouping fails, and so is a breach of a rule with no draft", async () => {
  await using server = llmServer((data) => data.steps ? script(data) : "Sorry.");
  const { causes, unexplained, judged } = await explain(runsOf(8, true), server.options);
  assert.deepEqual([causes, judged.ungrouped.length, judged.rules[0].broken.length], [[], 4, 2]);
  assert.ok(unexplained.every(({ lead }) => /It says/.test(lead.why)));
});

Deno.test("a very long run is cut to fit, and no secret is sent", async () => {
  await using server = llmServer(() => ({ mistake: null }));
  const token = `ghp_${"a1B2c3".repeat(6)}`;
  const messages = Array.from({ length: 1000 }, (_, at) => (
    { role: at % 2 ? "assistant" : "user", content: `${token} ${"word ".repeat(300)}` }
  ));
  const { judged } = await explain([{ messages }], server.options);
  const [{ text }] = server.requests;
  assert.ok(text.length < 300_000 && !text.includes("a1B2c3"), `${text.length}`);
  assert.match(judged.notes[0], /only their start and their end/);
});

Deno.test("through a batch it takes two rounds, and --save keeps a judged cause", async () => {
  using project = tempFolder({ "runs.jsonl": asLines(runsOf(40, true)) });
  const command = (...more) =>
    hindcast(["explain", "runs.jsonl", "--judge", "batch:b", ...more], { cwd: project.path });
  assert.match((await command()).stdout, /no answer yet to 40 requests/);
  assert.equal(answerBatch(project.at("b"), script), 40);
  await command();
  assert.equal(answerBatch(project.at("b"), script), 2);
  const { stdout } = await command("--save");
  assert.match(stdout, /rushes the customer off[\s\S]+Rules of the system prompt[\s\S]+10 of 40/);
  assert.ok(existsSync(project.at(".hindcast/motifs/brushes-the-customer-off")));
  assert.ok(existsSync(project.at(".hindcast/motifs/promises-a-date")));
  // The saved pattern now explains its runs for free, and the saved question is not put to every run.
  const { causes, skipped } = JSON.parse((await command("--json")).stdout);
  assert.deepEqual([causes[0].basis, causes[0].runs.length], ["motif", 10]);
  assert.match(skipped[0].reason, /only if --motif names it/);
  assert.ok(pendingIn(project.at("b")).length <= 2);
});

Deno.test("the config's judge is not asked, and one that only scores is refused", async () => {
  await using server = llmServer(script);
  server.folder.write(".hindcast/config.yaml", "judge: openai:gpt-4o\n");
  const { judged } = await explain(runsOf(4), { ...server.options, judge: undefined });
  assert.deepEqual([judged, server.requests.length], [undefined, 0]);
  const judge = { name: "scorer", ask: () => ({}) };
  await assert.rejects(explain(runsOf(4), { judge, cwd: server.folder.path }), /scorer gives only scores/);
});
