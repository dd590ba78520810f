import assert from "node:assert/strict";
import * as hc from "../../mod.ts";
import { blindEdit, faultyRun } from "../replay/support.ts";
import { tempFolder } from "../support/folder.ts";

const run = await faultyRun();
const hint = { name: "hint", hint: "Read first." };

/** Each function with its arguments, and options that it must refuse. */
const cases = [
  ["diagnose", [run], { judge: {}, top: "3", stages: { pick: 1 }, signal: true, apiKey: 5 }],
  ["rateChapters", [run], { judge: true, chapters: "all" }],
  ["lookBack", [run], { judge: ["offline"], alarm: "1" }],
  ["evaluateJudge", [[{ run, cause: 2 }]], { judge: 5, onProgress: true }],
  ["chapterize", [run], { tokens: "100" }],
  ["replay", [run, 2], { model: 5, fetch: "fetch", tools: "read", fix: 3, baseUrl: {} }],
  ["experiment", [run, blindEdit], { judge: {}, fixes: [3], dryRun: "no" }],
  ["testMotif", [blindEdit], { judge: 1, runs: 5 }],
  ["listMotifs", [], { judge: {} }],
  ["annotate", [run, 2, "blind-edit"], { note: 5, hit: "no" }],
  ["record", ["true"], { env: "A=1", endpoints: "LLM_URL", check: true, onNote: "log", ignore: /x/ }],
  ["startProxy", [], { port: "80", intercept: "host" }],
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
  ["init", [], { agents: "claude", judge: {} }],
  ["uninstall", [], { remove: "runs" }],
  ["auth", [run], { check: "yes" }],
  ["listReplays", [], { cwd: 1 }],
];

Deno.test("an option of the wrong type gets a one-line error that names it", async () => {
  using folder = tempFolder();
  for (const [name, given, wrong] of cases) {
    for (const [option, value] of Object.entries(wrong)) {
      const call = async () => await hc[name](...given, { cwd: folder.path, [option]: value });
      const message = new RegExp(`^The option ${option} must be .*, not .*\\.$`);
      await assert.rejects(call, { name: "HindcastError", message }, `${name} with ${option}`);
    }
  }
  await assert.rejects(hc.diagnose(run, "offline"), /The options must be an object, not a string/);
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
