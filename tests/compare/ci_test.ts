import assert, { AssertionError } from "node:assert/strict";
import { marked } from "marked";
import { DOMParser } from "linkedom";
import * as hc from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";
import { python, testNeeding } from "../support/needs.ts";
import { chat, decided, KEY, picks, withOutcomes, zenTrace } from "./support.ts";

const HOSTILE =
  `<img src=x> ]]> [a](https://a.example) ![b](c) \`d\` **e** _f_ | @team #12 www.a.example \x1b[31m \x00 \uffff ${KEY}`;
const hostileScan = async () =>
  hc.scanMotif(await chat("Hi."), {
    name: "odd",
    description: "Odd",
    severity: "error",
    detect: () => HOSTILE,
  });

Deno.test("a baseline holds no text, and gives the same diff as its runs", async () => {
  using folder = tempFolder();
  const run = {
    ...await chat(["search", { q: "private query" }, "private result"], "private answer"),
    task: "private task",
  };
  const [before, after] = ["111111111111", "100000000001"].map((marks) =>
    withOutcomes(run, marks, (at) => `private ${at}`)
  );
  for (const [old, now] of [[before, after], [before[1], after[1]]]) {
    const { path } = await hc.saveBaseline(old, { cwd: folder.path });
    assert.equal(path, folder.at(".hindcast", "baselines", "main.json"));
    assert.doesNotMatch(Deno.readTextFileSync(path), /private/);
    const { changes, regression } = await hc.diffDecisions("main", now, { cwd: folder.path });
    assert.deepEqual([changes, regression], [(await hc.diffDecisions(old, now)).changes, true]);
  }
});

Deno.test("a baseline of one run still tells changed arguments, and one that was reformatted still opens", async () => {
  using folder = tempFolder();
  const { path } = await hc.saveBaseline(await chat(["pay", { amount: 1 }]), {
    out: "saved",
    cwd: folder.path,
  });
  const saved = JSON.parse(Deno.readTextFileSync(path));
  const reordered = Object.fromEntries(Object.entries(saved).reverse());
  folder.write("saved", `\ufeff${JSON.stringify(reordered, null, 4).replaceAll("\n", "\r\n")}`);
  const { changes } = await hc.diffDecisions(path, await chat(["pay", { amount: 2 }]));
  assert.deepEqual(changes.map(({ type, after }) => [type, after.input]), [["arguments", "amount: 2"]]);

  const opening = (content) => hc.diffDecisions(folder.write("bad.json", content), path);
  await assert.rejects(opening({ ...saved, version: 3 }), /upgrade/);
  await assert.rejects(opening({ ...saved, runs: [{}] }), /bad.json: the baseline is damaged \(runs.0/);
  await assert.rejects(opening(`<<<<<<< ours\n${JSON.stringify(saved)}`), /merge conflict/);
});

Deno.test("a motif that the baseline never ran is left out, and one that throws cannot pass", async () => {
  using folder = tempFolder();
  const run = await chat("Hi.");
  const baseline = await hc.saveBaseline(run, { cwd: folder.path, motifs: [] });
  const motif = { name: "always", description: "", severity: "error", detect: () => true };
  const diff = await hc.diffDecisions(baseline, run, { motifs: motif });
  assert.equal(diff.regression, false);
  assert.match(diff.notes[0], /always/);
  const motifs = { ...motif, detect: () => assert.fail("broken") };
  await assert.rejects(hc.assertNoRegression(run, run, { motifs }), /motif always failed: broken/);
});

Deno.test("gates exit 0, 1 or 2, and their reports agree", async () => {
  using folder = tempFolder({
    "old.jsonl": zenTrace(picks("ab")),
    "new.jsonl": zenTrace(picks("ac")),
    "loop.jsonl": zenTrace(picks("aaaa")),
    "spans.jsonl": zenTrace([]),
    "a.json": conversation(["search"], "Found."),
    "b.json": conversation(["guess"], "Found."),
  });
  const run = (line) => hindcast(line.split(" "), { cwd: folder.path });
  assert.equal((await run("baseline save old.jsonl --name v1")).code, 0);
  const cases = {
    "trace diff v1 old.jsonl --strict": 0,
    "trace diff v1 new.jsonl --fail --junit out/failed.xml --markdown out/failed.md": 1,
    "trace --fail diff old.jsonl new.jsonl": 1,
    "trace diff a.json b.json --fail --junit out/passed.xml": 0,
    "trace diff a.json b.json --strict": 1,
    "trace diff a.json b.json old.jsonl": 2,
    "scan loop.jsonl --fail --junit out/scan.xml": 1,
    "trace loop.jsonl --markdown out/trace.md": 0,
    "trace diff spans.jsonl spans.jsonl --fail --junit out/error.xml": 2,
    "trace diff a.json b.json --fail --budget cost=10%": 2,
  };
  const results = await Promise.all(Object.keys(cases).map(run));
  assert.deepEqual(results.map(({ code }) => code), Object.values(cases));
  const report = (name) => Deno.readTextFileSync(folder.at("out", name));
  assert.match(report("failed.xml"), /failures="1" errors="0"[^]*choice changed from b to c/);
  assert.match(report("scan.xml"), /<failure type="decision-loop"[^]*step 4/);
  assert.match(report("trace.md"), /decision-loop \(failed\)[^]*step 4/);
  assert.match(report("passed.xml"), /failures="0" errors="0"/);
  assert.match(report("error.xml"), /failures="0" errors="1"/);
  assert.match(report("failed.md"), /^## hindcast trace diff: failed[^]*choice changed from b to c/);
});

Deno.test("a set whose outcomes went missing cannot pass", async () => {
  const run = await chat("Hi.");
  await assert.rejects(hc.assertNoRegression(withOutcomes(run, "11"), [run, run]), /new side has none/);
});

Deno.test("a run's text stays text in Markdown, without its secrets", async () => {
  const markdown = await hc.toMarkdown(await hostileScan());
  const page = new DOMParser().parseFromString(`<html>${marked.parse(markdown)}</html>`, "text/html");
  assert.equal(page.querySelector("a, img, code, strong, em"), null);
  const shown = page.querySelector("li").textContent;
  assert.doesNotMatch(shown, /@team|#12/);
  assert.ok(shown.replaceAll("\u200b", "").includes(HOSTILE.slice(0, HOSTILE.indexOf("\x1b"))));
  assert.ok(!markdown.includes(KEY) && markdown.includes("REDACTED"));
});

testNeeding("python", "a strict XML parser reads the JUnit report of hostile text", async () => {
  using folder = tempFolder({ "report.xml": await hc.toJunit(await hostileScan()) });
  const script =
    "import xml.etree.ElementTree as T; print(ascii(T.parse('report.xml').find('.//failure').text))";
  const { stdout } = await new Deno.Command(python, { args: ["-c", script], cwd: folder.path }).output();
  assert.match(new TextDecoder().decode(stdout), /<img src=x> \]\]>.*REDACTED/);
});

Deno.test("assertions pass quietly, and fail with their evidence", async () => {
  const [healthy, changed, looping] = await Promise.all(
    ["ab", "ac", "aaaa"].map((letters) => decided(picks(letters))),
  );
  const [searches, guesses] = await Promise.all([chat(["search"], "Sorry."), chat(["guess"], "Sorry.")]);
  await hc.assertHealthyDecisions(healthy);
  await hc.assertNoMistakes(healthy);
  await hc.assertNoRegression(searches, guesses);
  await hc.assertSameDecisions(searches, searches);

  const fails = (asserting, evidence) =>
    assert.rejects(asserting, (error) => error instanceof AssertionError && evidence.test(error.message));
  await fails(hc.assertHealthyDecisions(looping), /step 4: pick chose a 4 times running/);
  await fails(hc.assertNoRegression(healthy, changed), /step 2: pick: choice changed from b to c/);
  await fails(hc.assertSameDecisions(searches, guesses), /from search to guess/);
  const sorry = { name: "sorry", description: "Apologises", detect: ({ text }) => text === "Sorry." && KEY };
  await fails(hc.assertNoMistakes(searches, sorry), /sorry: Apologises.\n.*step 3: \[REDACTED/);
});
