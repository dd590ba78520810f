import assert from "node:assert/strict";
import { assert as holds, asyncProperty, string } from "fast-check";
import { parseHTML } from "linkedom";
import * as hc from "../../mod.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";
import { display, KEY, looping, planted, runWith } from "./support.ts";

// deno-lint-ignore no-control-regex
const OBEYED = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/;

async function everyView(run) {
  const other = { ...run, id: "other" };
  const scripted = () => Response.json({ choices: [{ message: { content: run.steps[1].text } }] });
  const sending = {
    model: "openai:scripted",
    fetch: scripted,
    system: "Help.",
    tools: [{ name: "search" }],
    save: false,
    maxCalls: 4,
  };
  const always = { name: "always", description: "Any reply", detect: ({ role }) => role === "assistant" };
  const steps = run.steps.map((step) => ({
    ...step,
    toolCalls: step.toolCalls.map((call) => ({ ...call, input: { ...call.input, also: run.task } })),
  }));
  const diff = await hc.diffDecisions(run, { ...other, task: "Another.", steps });
  const diagnosis = await hc.diagnose(run, { judge: "offline" });
  return [
    diff,
    diff.changes,
    diagnosis.suspects,
    await hc.lookBack(run, { judge: "offline" }),
    await hc.extractRun(run),
    await hc.replay(run, 3, sending),
    await hc.experiment(run, always, { fixes: [{ name: "hint", hint: "Stop." }], ...sending }),
    await hc.testHint(run, { name: "hint", hint: "Stop.", when: () => true }),
    await hc.callRows(run),
    run,
    run.steps,
    run.steps[1],
    [run, other],
    await hc.scanMotif(run),
    await hc.scanMotif([run, other]),
    diagnosis,
    await hc.diffDecisions(run, { ...other, steps: run.steps.slice(0, 3) }),
    await hc.diffDecisions([run, other], [run, other]),
    await hc.runStats(run),
    await hc.trace(run),
    await hc.stepRows(run),
    await hc.searchRuns(run, "e"),
  ];
}

Deno.test("a run shows a timeline, its hits and a folded transcript, in both forms", async () => {
  const bundle = await display(await hc.loadTrajectory(looping()));
  const { document } = parseHTML(bundle["text/html"]);
  assert.ok(document.querySelector("svg[aria-label=Timeline]"));
  assert.equal(document.querySelectorAll("details.hc-step:not([open])").length, 5);
  assert.match(document.querySelectorAll("summary .hc-line")[5].textContent, /repeated-call/);
  assert.match(bundle["text/plain"], /repeated-call +5 /);
});

Deno.test("a display stays out of a result's JSON, and show gives it back to a copy", async () => {
  const scan = await hc.scanMotif(looping());
  const copy = JSON.parse(JSON.stringify(scan));
  assert.deepEqual({ ...scan }, copy);
  assert.deepEqual(await display(hc.show(copy)), await display(scan));
});

Deno.test("filtered steps keep their numbers", async () => {
  const { steps } = await hc.loadTrajectory(looping());
  const bundle = await display(hc.show(steps.filter(({ role }) => role === "tool")));
  assert.deepEqual(bundle["text/plain"].split("\n").map((line) => parseInt(line)), [2, 4, 6]);
});

Deno.test("hits and flat rows show as a table", async () => {
  const { hits } = await hc.scanMotif(looping());
  assert.match((await display(hc.show(hits)))["text/plain"], / 5 +repeated-call/);
  assert.match((await display(hc.show(await hc.callRows(looping()))))["text/html"], /zebra crossing/);
});

Deno.test("a filtered scan counts only what is left", async () => {
  const runs = await hc.loadTrajectories([await hc.loadTrajectory(looping()), runWith(String)]);
  const scan = await hc.scanMotif(runs);
  const hits = scan.hits.filter(({ trajectory }) => trajectory === runs[0].id);
  const text = async (part) => (await display(hc.show({ ...scan, ...part })))["text/plain"];
  for (const part of [{ hits }, { runs: scan.runs.slice(0, 1) }]) {
    assert.match(await text(part), /^▌ 1 hit of repeated-call in 1 /);
  }
  assert.match(await text({ hits: [] }), /^▌ Nothing found/);
});

Deno.test("the parts of a result show, and so do results under names", async () => {
  const run = await hc.loadTrajectory(looping());
  const [scan, diagnosis] = [await hc.scanMotif(run), await hc.diagnose(run, { judge: "offline" })];
  assert.match(await hc.toHtml([...hc.chapterize(run)]), /aria-label="Tokens per chapter"/);
  assert.match(await hc.toHtml([...diagnosis.chapters]), /aria-label="Health"/);
  assert.match(await hc.toHtml(scan.hits[0]), /repeated-call/);
  assert.match(await hc.toHtml(scan.motifs), /Nested fields were left out: share/);
  assert.equal(await hc.toHtml({ scan, run }), await hc.toHtml([scan, run]));
});

Deno.test("a diff gives its verdict once: first on a page, and last in text", async () => {
  const [before, after] = [
    await hc.loadTrajectory(looping()),
    await hc.loadTrajectory(conversation("Done.")),
  ];
  const { "text/plain": text, "text/html": html } = await display(await hc.diffDecisions(before, after));
  assert.match(text.split("\n").at(-1), /changed materially/);
  assert.match(parseHTML(html).document.querySelector(".hc > *").textContent, /changed materially/);
  for (const form of [text, html]) assert.equal(form.match(/materially/g).length, 1);
});

Deno.test("what is neither a run nor a result is refused by name", async () => {
  await assert.rejects(hc.toHtml({ kind: "constructor" }), /Only runs, steps and Hindcast's results/);
});

Deno.test("markup and escapes in every field stay text in every view", async () => {
  for (const value of await everyView(runWith(planted))) {
    const bundle = await display(hc.show(value));
    for (const html of [bundle["text/html"], await hc.toHtml(value, { title: planted("title") })]) {
      assert.equal(parseHTML(html).document.querySelectorAll("script, .planted, [onerror]").length, 0);
      assert.doesNotMatch(html, OBEYED);
    }
    assert.doesNotMatch(bundle["text/plain"], OBEYED);
  }
});

Deno.test("any text reads back from a step's HTML as it was", async () => {
  const text = string({ unit: "grapheme-ascii", minLength: 1 }).filter((text) => text.trim());
  const readsBack = async (text) => {
    const bundle = await display(hc.show({ index: 0, thread: 0, role: "user", text, toolCalls: [] }));
    assert.equal(parseHTML(bundle["text/html"]).document.querySelector("pre").textContent, text);
  };
  await holds(asyncProperty(text, readsBack), { seed: 1, numRuns: 60 });
});

Deno.test("no view shows any part of a secret, wherever a cut falls", async () => {
  for (const padding of [0, 20, 60, 110, 140, 220, 300]) {
    const run = runWith((field) => `${field} ${"x ".repeat(padding / 2)}${KEY}`);
    for (const value of await everyView(run)) {
      assert.doesNotMatch(JSON.stringify(await display(hc.show(value))), /Zq7Lw/);
    }
  }
});

Deno.test("a cut never leaves part of a password with punctuation, or of a URL's", async () => {
  const password = "Xk9!mQ2#vL7$pR4%wT8&nB5";
  using folder = tempFolder({ ".env": `DB_PASSWORD='${password}'` });
  const secrets = `${password} postgres://admin:hunter2hunter2@db.example.com/x`;
  const replies = Array.from({ length: 50 }, (_, at) => `${"x ".repeat(75 + at)}${secrets}`);
  const bundle = await display(await hc.loadTrajectory(conversation(...replies), { cwd: folder.path }));
  assert.doesNotMatch(JSON.stringify(bundle), /Xk9!|hunter2/);
});

Deno.test("the project's own secrets and patterns are removed too", async () => {
  using folder = tempFolder({
    ".env": "DB_PASSWORD=correct-horse-battery-staple",
    ".hindcast/config.yaml": "secretPatterns: ['ACME-\\d+']",
  });
  const run = await hc.loadTrajectory(conversation("Use correct-horse-battery-staple for ACME-1234."));
  const page = await hc.toHtml(run, { cwd: folder.path });
  assert.doesNotMatch(page, /horse|ACME-1234/);
  assert.match(page, /Use \[REDACTED/);
});

Deno.test("without text, no view holds a prompt, an argument or an output", async () => {
  const texts = /(question|task|reply|reasoning|key|argument|result|error|system|warning)-private/;
  for (const value of await everyView(runWith((field) => `${field}-private`))) {
    assert.doesNotMatch(await hc.toHtml(value, { text: false }), texts);
  }
});

Deno.test("a huge run stays under 1 MB, keeps its hits and says what it left out", async () => {
  const turns = Array.from({ length: 5000 }, (_, at) => ["read", { at }, `${at} ${"界<".repeat(400)}`]);
  turns.splice(2500, 0, ...Array(3).fill(["search", { query: "needle" }, "nothing"]));
  const run = await hc.loadTrajectory(conversation(...turns));
  const bundle = await display(run);
  for (const text of [JSON.stringify(bundle), await hc.toHtml(run)]) assert.ok(new Blob([text]).size < 1e6);
  assert.match(bundle["text/html"], /[\d,]+ steps left out/);
  assert.match(bundle["text/plain"], /[\d,]+ more lines left out$/);
  const lines = [...parseHTML(bundle["text/html"]).document.querySelectorAll("summary .hc-line")];
  assert.ok(lines.some(({ textContent }) => /^5005 .*repeated-call/.test(textContent)));
});

Deno.test("what is filtered, sorted or sliced from runs shows as they do, with no secret", async () => {
  const runs = await hc.loadTrajectories([{ task: `Use ${KEY}`, messages: looping() }, {
    messages: conversation("Hi"),
  }]);
  const some = runs.filter(({ steps }) => steps.length > 2).toReversed().slice(0);
  assert.deepEqual(some, [runs[0]]);
  const bundle = await display(some);
  assert.match(bundle["text/plain"], /^run 1 +steps 8/);
  assert.doesNotMatch(JSON.stringify(bundle), /Zq7Lw/);
});

Deno.test("a map, a set and a tally show, with numbers as they are", async () => {
  const text = async (value) => (await display(hc.show(value)))["text/plain"];
  const tally = { year: 2025, recall: 0.99951, nearly: 0.99999991 };
  for (const value of [tally, new Map(Object.entries(tally)), Object.entries(tally)]) {
    assert.match(await text(value), /year +2025\nrecall +0\.99951\nnearly +0\.99999991/);
  }
  assert.match(await text([tally]), /2025 +0\.99951/);
  assert.match(await text(new Set(["a", "b"])), /a\nb/);
  assert.match(
    await text(new Map([["looping", [await hc.loadTrajectory(looping())]]])),
    /looping 1 item\n +run 1/,
  );
});

Deno.test("a motif that throws is a scan's headline, and nothing is green", async () => {
  const broken = { name: "broken", detect: (step) => step.missing.field };
  const quiet = { name: "quiet", detect: () => false };
  for (const motifs of [[broken], [broken, quiet]]) {
    const bundle = await display(await hc.scanMotif(looping(), motifs));
    assert.match(bundle["text/plain"], /^▌ broken failed on 1 of 1 run: .*field/);
    assert.equal(/Nothing found by 1 other motif/.test(bundle["text/plain"]), motifs.length > 1);
    assert.equal(parseHTML(bundle["text/html"]).document.querySelector(".hc-callout.hc-good"), null);
  }
});
