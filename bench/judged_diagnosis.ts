// Scores `diagnose` with an LLM judge on a sample of the labelled runs, beside the offline ranker.
//
//   deno run -A bench/judged_diagnosis.ts <first|second> <judge>
//
// With `batch:<folder>`, repeat it until no request is pending. The offline ranker is trained afresh without the
// sample's tasks, as its shipped weights have seen their labels.

import { hash } from "node:crypto";
import { readLabelled } from "../lib/features/diagnose/labels/read.ts";
import { featureRows, features } from "../lib/features/diagnose/offline/features/all.ts";
import { readRun, SHAPES } from "../lib/features/diagnose/offline/reading.ts";
import weights from "../lib/features/diagnose/offline/weights.json" with { type: "json" };
import { quotedTokens } from "../lib/send/judge/quote.ts";
import { sum } from "../lib/stats/mean.ts";
import { evaluateJudge } from "../mod.ts";
import { printTable, shared } from "./measure.ts";
import { fit } from "./ranker/fit.ts";

const SAMPLE_SIZES: Record<string, number> = { first: 66, second: 42 };
/** Longer runs are left out, to bound the cost. */
const MOST_TOKENS = 22_000;

const [half, judge] = Deno.args;
const digest = (text = "") => hash("sha1", text);
const failed = (await Array.fromAsync(readLabelled(`${shared}/root-cause`, [])))
  .filter(({ cause }) => cause !== null);
const eligible = failed.filter(({ run, group }) =>
  (digest(group) < "66" ? "second" : "first") === half && sum(run.steps.map(quotedTokens)) <= MOST_TOKENS
).sort((a, b) => digest(a.run.id).localeCompare(digest(b.run.id)));
// The sets take turns, so that none fills the sample.
const sample = [...Map.groupBy(eligible, ({ set }) => set).values()]
  .flatMap((runs) => runs.map((run, turn) => ({ run, turn })))
  .sort((a, b) => a.turn - b.turn).slice(0, SAMPLE_SIZES[half]).map(({ run }) => run);

const sampled = new Set(sample.map(({ group }) => group));
const examples = failed.filter(({ group }) => !sampled.has(group)).map(({ run, cause }) => {
  const reading = readRun(run);
  const blame = reading.moves.map(({ step }) => Number(step.index === cause));
  return { shape: reading.shape, rows: featureRows(reading), blame };
});
const fitted = fit(examples, features.map(({ prior = 0 }) => prior));
for (const [at, { name }] of features.entries()) {
  Object.assign(weights, { [name]: Object.fromEntries(SHAPES.map((shape) => [shape, fitted[shape][at]])) });
}

const offline = await evaluateJudge(sample, { judge: "offline" });
const judged = await evaluateJudge(sample, { judge, maxCalls: 500, cache: !judge.startsWith("batch:") });
printTable(
  `Root causes in the ${half} sample`,
  ["judge", "runs", "exact, %", "top three, %", "calls", "pending", "problems"],
  [offline, judged].map((
    { judge, runs, exact, topThree, calls, cached, pending = 0, problems },
  ) => [judge, runs, exact.value * 100, topThree.value * 100, calls + cached, pending, problems.length]),
);
