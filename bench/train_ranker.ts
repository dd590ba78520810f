// Trains the offline judge on the labelled runs, and measures it on runs that it was not trained on.
//
//   deno run -A bench/train_ranker.ts           prints the figures
//   deno run -A bench/train_ranker.ts --write   also replaces lib/features/diagnose/offline/weights.json
//
// The runs are in $HINDCAST_TEST_DATA/root-cause. Five-fold figures are the mean of ten random splits that
// keep the runs of one task together. "Its set left out" also leaves out every other run of that set's tasks.
// One set's figures have a 95% margin of 11 to 22 points. `diagnose --labels` scores higher on these runs, as
// the bundled weights were trained on them.
//
// The features were designed by reading these runs and their misses, over about 45 cross-validated trials.
// Boosted trees, weights for single words and a model of the first step to go wrong did no better. The
// weights of signs that these runs seldom hold, such as an objection, are set by judgement, as are the
// alarm's constants.
//
// AgentProcessBench labels the first wrong step, not a judged cause. The Terminal-Bench labels were drafted
// by a model and reviewed by a person.

import {
  type Accuracy,
  accuracyOf,
  baselineCredit,
  creditFor,
} from "../lib/features/diagnose/labels/accuracy.ts";
import { readLabelled } from "../lib/features/diagnose/labels/read.ts";
import { pickSuspects } from "../lib/features/diagnose/lead.ts";
import { featureRows, features } from "../lib/features/diagnose/offline/features/all.ts";
import { rankOffline, type Weights } from "../lib/features/diagnose/offline/rank.ts";
import { readRun, SHAPES } from "../lib/features/diagnose/offline/reading.ts";
import type { Skipped } from "../lib/model/result.ts";
import { seededRandom, shuffled } from "../lib/stats/random.ts";
import { printTable, root, shared } from "./measure.ts";
import { fit } from "./ranker/fit.ts";

const FOLDS = 5;
/** One split moves the figures by a point or two, so each is the mean over this many. */
const SPLITS = 10;
/** How much a step counts in training that only another team of labellers chose. */
const SECOND_OPINION = 0.5;

const skipped: Skipped[] = [];
const labelled = await Array.fromAsync(readLabelled(`${shared}/root-cause`, skipped));
if (skipped.length) throw new Error(`Could not read ${skipped[0].source}: ${skipped[0].reason}`);
const runs = labelled.flatMap(({ run, cause, alternatives = [], set = "", group = run.id }) => {
  if (cause === null) return [];
  const reading = readRun(run);
  const blame = reading.moves.map(({ step: { index } }) =>
    index === cause ? 1 : alternatives.includes(index) ? SECOND_OPINION : 0
  );
  return [{
    run,
    cause,
    set,
    group,
    reading,
    example: { shape: reading.shape, rows: featureRows(reading), blame },
  }];
});
type Run = typeof runs[number];

function train(on: Run[]): Weights {
  const examples = on.map(({ example }) => example);
  const fitted = fit(examples, features.map(({ prior = 0 }) => prior));
  const byShape = (at: number) => SHAPES.map((shape) => [shape, Number(fitted[shape][at].toFixed(2))]);
  return Object.fromEntries(features.map(({ name }, at) => [name, Object.fromEntries(byShape(at))]));
}

/** Scores some runs with weights trained on all runs that share no group with them. */
function holdOut(held: Run[]) {
  const groups = new Set(held.map(({ group }) => group));
  const weights = train(runs.filter(({ group }) => !groups.has(group)));
  return held.map(({ set, reading, cause }) => {
    const picks = pickSuspects(rankOffline(reading, weights)).map(({ step }) => step);
    return { set, credit: creditFor(picks, cause) };
  });
}

function crossValidate(seed: number) {
  const groups = shuffled([...new Set(runs.map(({ group }) => group))].sort(), seededRandom(seed));
  return [...Map.groupBy(runs, ({ group }) => groups.indexOf(group) % FOLDS).values()].flatMap(holdOut);
}

const sets = Map.groupBy(runs, ({ set }) => set);
const baselines = runs.map(({ set, run, cause }) => ({ set, ...baselineCredit(run, cause) }));
const methods = {
  "five-fold by group": Array.from({ length: SPLITS }, (_, seed) => crossValidate(seed + 1)).flat(),
  "its set left out": [...sets.values()].flatMap(holdOut),
  "longest step": baselines.map(({ set, longest }) => ({ set, credit: longest })),
  "random step": baselines.map(({ set, random }) => ({ set, credit: random })),
};

const figures = ({ exact, topThree, withinThree }: Accuracy) =>
  [exact, topThree, withinThree].map(({ value }) => (value * 100).toFixed(1)).join(" / ");

printTable(
  "The offline judge: exact / top three / within three steps, in %",
  ["set", "runs", ...Object.keys(methods)],
  [...sets, ["all", runs] as const].map(([name, own]) => [
    name,
    own.length,
    ...Object.values(methods).map((scored) =>
      figures(
        accuracyOf(scored.filter(({ set }) => name === "all" || set === name).map(({ credit }) => credit)),
      )
    ),
  ]),
);

if (Deno.args.includes("--write")) {
  const path = `${root}lib/features/diagnose/offline/weights.json`;
  await Deno.writeTextFile(path, JSON.stringify(train(runs)));
  await new Deno.Command(Deno.execPath(), { args: ["fmt", "--quiet", path], cwd: root }).output();
}
