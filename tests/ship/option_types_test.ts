import assert from "node:assert/strict";
import * as hc from "../../mod.ts";
import { blindEdit, faultyRun } from "../replay/support.ts";
import { root } from "../support/cli.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";
import { succeed } from "./support.ts";

const run = await faultyRun();
const hint = { name: "hint", hint: "Read first." };

/** Each function with its arguments, and options that it must refuse. */
const cases = [
  ["diagnose", [run], { judge: {}, top: "3", stages: { cusum: 1 }, signal: true, apiKey: 5 }],
  ["rateChapters", [run], { judge: true, chapters: "all" }],
  ["lookBack", [run], { judge: ["offline"], alarm: "1" }],
  ["evaluateJudge", [[{ run, cause: 2 }]], { judge: 5, onProgress: true }],
  ["chapterize", [run], { tokens: "100" }],
  ["replay", [run, 2], { model: 5, fetch: "fetch", tools: "read", fix: 3, baseUrl: {} }],
  ["experiment", [run, blindEdit], { judge: {}, fixes: [3], dryRun: "no" }],
  ["improve", [run, blindEdit], { judge: {}, dryRun: "no" }],
  ["testMotif", [blindEdit], { judge: 1, runs: 5 }],
  ["listMotifs", [], { judge: {} }],
  ["annotate", [run, 2, "blind-edit"], { note: 5, hit: "no" }],
  ["record", ["true"], { env: "A=1", endpoints: "LLM_URL", check: true, onNote: "log", ignore: /x/ }],
  ["runSuite", ["suite.yaml"], { repeat: "3", fix: 3, against: 1, maxCost: "5" }],
  ["draftSuite", [run], { out: 1 }],
  ["gridOfRuns", [run], { by: 1 }],
  ["startProxy", [], { port: "80", intercept: "host" }],
  ["watch", [[]], { webhook: 1, judge: {}, alertText: "no" }],
  ["listAlerts", [], { cwd: 1 }],
  ["trends", [run], { by: 1 }],
  ["prune", [], { dryRun: "no" }],
  ["testForks", [run, 2, "true"], { setup: 1 }],
  ["testSuspect", [run, 2, "true"], { signal: {} }],
  ["testHint", [run, hint], { timeLimit: "1s" }],
  ["loadTrajectories", [run], { since: 7, cwd: new URL(import.meta.url) }],
  ["streamTrajectories", [run], { failed: "yes" }],
  ["mineMotifs", [run], { score: 1 }],
  ["scanMotif", [run, blindEdit], { judge: {}, limit: "1", onLog: true }],
  ["listRuns", [run], { where: /cost/, reverse: "no" }],
  ["startSession", [run], { name: 1 }],
  ["trace", [run], { analyze: "no" }],
  ["diffDecisions", [run, run], { budget: 0.2, motifs: 1 }],
  ["saveBaseline", [run], { thresholds: 3 }],
  ["inspectRun", [run], { step: "1" }],
  ["searchRuns", [run, "read"], { top: "1" }],
  ["stepRows", [run], { text: "false" }],
  ["exportRuns", [run], { text: "false", out: 1 }],
  ["show", [run], { text: "false" }],
  ["toHtml", [run], { text: 0, title: 1 }],
  ["writeReport", [run], { text: "no" }],
  ["listSkills", [], { skills: "skills/" }],
  ["listReplays", [], { cwd: 1 }],
];

Deno.test("an option of the wrong type gets a one-line error that names it", async () => {
  using folder = tempFolder();
  for (const [name, given, wrong] of cases) {
    for (const [option, value] of Object.entries(wrong)) {
      const call = async () => await hc[name](...given, { cwd: folder.path, [option]: value });
      const message = new RegExp(`^The option ${option}(\\.\\w+)? must be .*, not .*\\.$`);
      await assert.rejects(call, { name: "HindcastError", message }, `${name} with ${option}`);
    }
  }
  await assert.rejects(hc.diagnose(run, "offline"), /The options must be an object, not this string/);
});

Deno.test("a null option is no option, and neither is the index that map passes", async () => {
  using folder = tempFolder();
  const { judge } = await hc.diagnose(run, { cwd: folder.path, judge: null, top: null, onProgress: null });
  assert.equal(judge, "offline");
  assert.deepEqual((await Promise.all([run].map(hc.loadTrajectory))).map(({ id }) => id), ["run"]);
});

Deno.test("a recorder names an option of the wrong type, and lets the agent go on", async () => {
  using folder = tempFolder();
  const warnings = [];
  const onWarning = (message) => warnings.push(message);
  await using recorder = hc.openRecorder({ cwd: folder.path, secretPatterns: "acme_\\d+", onWarning });
  assert.equal(recorder.decision({ name: "route", options: ["a"], chosen: "a" }), "a");
  assert.match(warnings[0], /The option secretPatterns must be a list/);
});

/** The arguments before the options, for the functions that need some. */
const before = {
  ...Object.fromEntries(cases.map(([name, given]) => [name, given])),
  ...Object.fromEntries(
    "loadTrajectory assertHealthyDecisions extractRun runStats runRows callRows hitRows scanSkills toJunit toMarkdown chart saveMinedMotif explain saveCause"
      .split(" ").map((name) => [name, [run]]),
  ),
  assertNoMistakes: [run, undefined],
  assertNoRegression: [run, run],
  assertSameDecisions: [run, run],
  labelRuns: [run, null],
  motifRate: [run, "blind-edit"],
  query: [run, "select 1"],
  removeAnnotation: [run, 1, "blind-edit"],
  cusum: [[1]],
  pickSuspects: [[]],
  importLabels: ["labels.csv"],
  loadExperiment: ["last"],
  continueExperiment: ["last"],
  applyFix: ["last"],
  verifyFix: ["last", run],
  loadReplay: ["last"],
  showSession: ["last"],
  showSkill: ["pdf"],
};
const withNoOptions = ["HindcastError", "builtinMotifs", "decisionsOf", "requestAt"];

Deno.test("every public function refuses an option that it does not have", async () => {
  for (const name of Object.keys(hc).filter((name) => !withNoOptions.includes(name))) {
    const call = async () => await hc[name](...before[name] ?? [], { nonsense: "sk-private" });
    const message = /^There is no option "nonsense"\. The options are [\w, ]+\.$/;
    await assert.rejects(call, { name: "HindcastError", message }, name);
  }
});

Deno.test("a misspelt option suggests the right name, at any depth", async () => {
  const calls = [
    ["dryRun", () => hc.replay(run, 2, { dryrun: true })],
    ["failed", () => hc.loadTrajectories(run, { faild: true })],
    ["text: false", () => hc.writeReport(run, { noText: true })],
    ["maxCalls", () => hc.experiment(run, blindEdit, { max_calls: 5 })],
    ["lowConfidence", () => hc.trace(run, { thresholds: { low_confidence: 0.2 } })],
    ["tokens", () => hc.diffDecisions(run, run, { budget: { token: 0.2 } })],
    ["lookBack", () => hc.diagnose(run, { stages: { lookback() {} } })],
    ["step", () => hc.record("true", { fork: { run, step: 2, stpe: 3 } })],
    ["taskId", () => hc.labelRuns(run, { success: true, task: "a" })],
    ["secretPatterns", () => hc.openRecorder({ secretPattern: ["acme"] })],
  ];
  for (const [meant, call] of calls) {
    await assert.rejects(async () => await call(), { message: new RegExp(` Did you mean ${meant}\\?$`) });
  }
});

Deno.test("no error quotes the value of an option", async () => {
  const key = "sk-private";
  for (const options of [{ apikey: key }, { maxCalls: key }, { apiKey: [key] }, { tools: [key] }, key]) {
    await assert.rejects(
      hc.replay(run, 2, options),
      ({ name, message }) => name === "HindcastError" && !message.includes(key),
    );
  }
  await assert.rejects(
    hc.exportRuns(run, { format: key }),
    ({ message }) => /"csv"/.test(message) && !message.includes(key),
  );
});

Deno.test("a function that calls another passes on none of its own options", async () => {
  using folder = tempFolder({ "log.json": conversation("Hello.") });
  const options = { cwd: folder.path, motifs: [], text: false };
  assert.equal((await hc.hitRows("log.json", options)).length, 0);
  assert.ok((await hc.writeReport("log.json", { ...options, out: "a.html", title: "A", code: false })).bytes);
  const session = await hc.startSession("log.json", { cwd: folder.path, name: "a", new: true, timeLimit: 9 });
  assert.equal(session.list.runs.length, 1);
  assert.equal((await hc.scanSkills("log.json", { cwd: folder.path, limit: 1, skills: [] })).runs, 1);
});

Deno.test("right uses of the public types compile, and wrong ones do not", async () => {
  await succeed([Deno.execPath(), "check", "tests/ship/public_types.ts"], { cwd: root, clearEnv: false });
});
