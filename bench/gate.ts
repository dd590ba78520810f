// How often the gate raises an alarm on simulated tasks, and how many runs it takes: ten fixed repeats, as `diff`
// judges them, beside the sequential test of `eval --against`. Usage: gate.ts [trials]

import { diffSets } from "../lib/features/diff/diff_sides.ts";
import { rateOf } from "../lib/features/diff/sets/task_falls.ts";
import type { Side, SideRun } from "../lib/features/diff/side.ts";
import { type Cell, SequentialTest } from "../lib/features/suite/against/next_tries.ts";
import { seededRandom } from "../lib/stats/random.ts";
import { printTable } from "./measure.ts";

const TRIALS = Number(Deno.args[0] ?? 1000);
const REPEAT = 10;
const random = seededRandom(19);

const all = (rate: number, tasks = 12) => Array<number>(tasks).fill(rate);
const mixed = [1, 1, 1, 0.95, 0.9, 0.9, 0.8, 0.7, 0.5, 0.5, 0.2, 0];

const SCENARIOS: [name: string, before: number[], after: number[]][] = [
  ["One task from 100% to 0%, 11 stay at 80%", [1, ...all(0.8, 11)], [0, ...all(0.8, 11)]],
  ["Every task from 80% to 60%", all(0.8), all(0.6)],
  ["One task from 80% to 0%", all(0.8), [0, ...all(0.8, 11)]],
  ["One task from 100% to 20%", [1, ...all(0.8, 11)], [0.2, ...all(0.8, 11)]],
  ["Every task from 100% to 90%", all(1), all(0.9)],
  ["No change, at 80%", all(0.8), all(0.8)],
  ["No change, at 50%", all(0.5), all(0.5)],
  ["No change, at 95%", all(0.95), all(0.95)],
  ["No change, tasks from 0% to 100%", mixed, mixed],
  ["No change, 3 tasks at 70%", all(0.7, 3), all(0.7, 3)],
];

/** Failed runs are longer and make more mistakes, so that every family of the gate's tests has noise to trip on. */
function runOf(task: number, rate: number): SideRun {
  const success = random() < rate;
  const steps = 4 + Math.floor(random() * (success ? 6 : 12));
  const hits = Object.fromEntries(
    ["a", "b"].flatMap((name) => random() < (success ? 0.05 : 0.3) ? [[name, 1]] : []),
  );
  const choices = { tool: { read: 1 + Math.floor(random() * steps), edit: 2 } };
  const profile = {
    taskId: `${task}`,
    success,
    steps,
    tokens: steps * 900,
    models: [],
    hits,
    choices,
    confidence: {},
  };
  return { id: "run", taskId: `${task}`, profile, examples: [] };
}

function sideOf(runs: SideRun[][]): Side {
  const scannedWith = ["a", "b"].map((name) => ({ name, severity: "error" as const }));
  return { runs: runs.flat(), scannedWith, warnings: [], errors: [], skipped: [] };
}

function sequential(old: SideRun[][], now: SideRun[][], test: SequentialTest) {
  const cells: Cell[] = old.map((runs) => ({ before: rateOf(runs), outcomes: [] }));
  while (true) {
    const { wanted, rounds, fell } = test.standing(cells);
    const made = now.map((runs, at) => runs.slice(0, wanted[at]));
    if (cells.every(({ outcomes }, at) => outcomes.length === wanted[at])) {
      const extra = new Set(made.flatMap((runs) => runs.slice(rounds)));
      return diffSets(sideOf(old), sideOf(made), {}, { fell, isExtra: (run) => extra.has(run) });
    }
    made.forEach((runs, at) => cells[at].outcomes = runs.map(({ profile }) => profile.success));
  }
}

const rows = SCENARIOS.map(([name, ...rates]) => {
  const test = new SequentialTest(REPEAT, rates[0].length);
  const totals = { fixed: 0, material: 0, sequential: 0, runs: 0 };
  for (let trial = 0; trial < TRIALS; trial++) {
    // Both tests see the same runs, of which the sequential one takes only the first.
    const [old, now] = rates.map((side) =>
      side.map((rate, task) => all(rate, REPEAT).map(() => runOf(task, rate)))
    );
    const [fixed, early] = [diffSets(sideOf(old), sideOf(now), {}), sequential(old, now, test)];
    totals.fixed += Number(fixed.regression);
    totals.material += Number(fixed.material);
    totals.sequential += Number(early.regression);
    totals.runs += early.after.runs;
  }
  const share = (alarms: number) => `${(100 * alarms / TRIALS).toFixed(1)}%`;
  const fixedRuns = rates[0].length * REPEAT;
  return [
    name,
    share(totals.fixed),
    share(totals.material),
    fixedRuns,
    share(totals.sequential),
    totals.runs / TRIALS,
  ];
});

printTable(
  `The gate against a baseline of ${REPEAT} repeats, over ${TRIALS} trials`,
  [
    "12 tasks, unless it says",
    "fixed: regression",
    "any material change",
    "runs",
    "sequential: regression",
    "mean runs",
  ],
  rows,
);
