// How often the bundled motifs fire in failed and in successful runs, and how often they are right.
// With --unjudged it lists the sampled hits that have no verdict in motif_verdicts.json yet.
//
// The data is 2,503 public runs in $HINDCAST_TEST_DATA. 1,034 are the root-cause sets, results of tau-bench
// and tau2-bench, and sample logs of each format; a hash of the task splits them into a half for tuning and a
// half that was held out. 1,469 are by further agents: mini-swe-agent with Gemini 3 Pro on SWE-bench
// Verified, four agents on tau2-bench's airline tasks, and 28 on two suites of AgentDojo. GPT-4.1 mini on
// tau2-bench and the travel suite were set aside unread until the motifs were finished. The travel suite's
// agents are those of the banking suite, on other tasks.
//
// Precision is sampled from each motif's first hit in up to 20 runs, picked by a hash, from each of three
// sources: the 1,034 runs, the further agents that were tuned to, and those that were not. A model called a
// hit right if the cited steps show the mistake as described; a fault of the log counts as wrong. Hits of one
// motif often come from a few tasks and one model, and one airline run can be in two sources.
//
// Wrong hits in the held-out half were fixed after its first scan, so what this prints for it is no longer a
// clean test.

import { createHash } from "node:crypto";
import { permutationTest } from "../lib/stats/permutation.ts";
import { builtinMotifs, type Hit, scanMotif } from "../mod.ts";
import { recordedDecisionChecks } from "../motifs/decisions/checks.ts";
import { printTable } from "./measure.ts";
import { corpusRuns, labelledRuns, outcomeRuns, type RealRun } from "./motif_data.ts";
import verdictsByMotif from "./motif_verdicts.json" with { type: "json" };

const SAMPLE_SIZE = 20;
const BANDS: [name: string, longest: number][] = [["up to 10", 10], ["11 to 30", 30], ["31 to 60", 60], [
  "over 60",
  Infinity,
]];

const [labelled, corpus, further] = [await labelledRuns(), await corpusRuns(), await outcomeRuns()];
const runs = [...labelled, ...corpus, ...further];
const isFurther = new Set(further.map(({ id }) => id));
const { hits } = await scanMotif(runs, builtinMotifs);
const withError = new Set(
  hits.filter(({ severity }) => severity === "error").map(({ trajectory }) => trajectory),
);
const heldOut = new Set(runs.filter(({ half }) => half === "held-out").map(({ id }) => id));

function flags(some: RealRun[], success: boolean): number[] {
  return some.filter(({ outcome }) => outcome?.success === success).map(({ id }) =>
    Number(withError.has(id))
  );
}

function rates(some: RealRun[]): string[] {
  return [false, true].map((success) => {
    const all = flags(some, success);
    const hit = all.filter(Boolean).length;
    return all.length ? `${hit} of ${all.length} (${(100 * hit / all.length).toFixed(1)}%)` : "none";
  });
}

function bandOf({ steps }: RealRun): string {
  return BANDS.find(([, longest]) => steps.length <= longest)![0];
}

function printRates(): void {
  const sources = {
    "root-cause sets": labelled,
    "tau-bench results": corpus.filter(({ set }) => set === "tau-bench"),
  };
  const rows = Object.entries(sources).flatMap(([source, some]) =>
    ["tuning", "held-out"].map((half) => [source, half, ...rates(some.filter((run) => run.half === half))])
  );
  printTable("Runs with a hit of severity error", ["runs", "half", "failed", "successful"], rows);

  const unseen = Object.values(sources).flat().filter(({ id }) => heldOut.has(id));
  const byBand = BANDS.map(([band]) => [band, ...rates(unseen.filter((run) => bandOf(run) === band))]);
  printTable("The held-out half of both, by length", ["steps", "failed", "successful"], byBand);
  for (
    const [within, keyOf] of [["length", bandOf], [
      "benchmark and length",
      (run: RealRun) => run.set + bandOf(run),
    ]] as const
  ) {
    const strata = [...Map.groupBy(unseen, keyOf).values()].map((some) => ({
      before: flags(some, true),
      after: flags(some, false),
    }));
    const p = permutationTest(strata.filter(({ before, after }) => before.length && after.length), {
      alternative: "greater",
    });
    console.log(`\nShuffling outcomes among runs of one ${within}: p = ${p.toPrecision(2)}`);
  }
}

/** The first hit in each run, so that one long loop counts once, in an order that the hits have no say in. */
function firstHits(motif: string, hits: Hit[]): Hit[] {
  const order = ({ trajectory }: Hit) => createHash("sha1").update(motif + trajectory).digest("hex");
  const byRun = Map.groupBy(hits.filter((hit) => hit.motif === motif), ({ trajectory }) => trajectory);
  return [...byRun.values()].map(([first]) => first).sort((a, b) => order(a).localeCompare(order(b)));
}

function verdictOf({ motif, trajectory, step }: Hit): boolean | undefined {
  return (verdictsByMotif as Record<string, Record<string, boolean>>)[motif]?.[`${trajectory} ${step}`];
}

function precision(sample: Hit[]): string {
  const verdicts = sample.map(verdictOf).filter((verdict) => verdict !== undefined);
  return verdicts.length ? `${verdicts.filter(Boolean).length} of ${verdicts.length}` : "";
}

// The checks on recorded decisions are thresholds, and there is nothing in them to judge.
const names = builtinMotifs.map(({ name }) => name)
  .filter((name) => !recordedDecisionChecks().some((check) => check.name === name));
const hitsIn = {
  "the root-cause sets and the corpus": hits.filter(({ trajectory }) => !isFurther.has(trajectory)),
  "the further agents that were tuned to": hits.filter(({ trajectory: id }) =>
    isFurther.has(id) && !heldOut.has(id)
  ),
  "the further agents that were held out": hits.filter(({ trajectory: id }) =>
    isFurther.has(id) && heldOut.has(id)
  ),
};

function sampleOf(name: string, some: Hit[]): Hit[] {
  return firstHits(name, some).slice(0, SAMPLE_SIZE);
}

const sampled = (some: Hit[]) => names.flatMap((name) => sampleOf(name, some));
const unjudged = Object.values(hitsIn).flatMap(sampled).filter((hit) => verdictOf(hit) === undefined);

if (Deno.args.includes("--unjudged")) {
  for (const hit of unjudged) console.log(JSON.stringify(hit));
} else {
  printRates();
  printTable(
    "Runs of further agents with a hit of severity error",
    ["runs", "half", "failed", "successful"],
    [...Map.groupBy(further, ({ set }) => set)].map(([set, some]) => [set, some[0].half, ...rates(some)]),
  );
  for (const [source, some] of Object.entries(hitsIn)) {
    const rows = names.map((name) => [name, firstHits(name, some).length, precision(sampleOf(name, some))]);
    printTable(`Precision in ${source}, model-labelled`, ["motif", "runs hit", "right"], [
      ...rows.filter(([, runsHit]) => runsHit),
      ["all", new Set(some.map(({ trajectory }) => trajectory)).size, precision(sampled(some))],
    ]);
  }
  console.log(`\n${unjudged.length} sampled hits have no verdict.`);
}
