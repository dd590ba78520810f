// The error rates and the cost of verdicts, through `experiment` itself, against a scripted model with known
// rates. Beside each stands Fisher's exact test on a fixed number of samples, sized for the same power.

import { fisherTest } from "../lib/stats/fisher.ts";
import { seededRandom } from "../lib/stats/random.ts";
import { atRates, edit, faultyRun, read, scripted, tryFixes } from "../tests/replay/support.ts";
import { median, printTable } from "./measure.ts";

const REPEATS = Number(Deno.args[0] ?? 250);
const LONG_REPEATS = Math.ceil(REPEATS * 0.4);
const ALPHA = 0.05;

type Answer = (text: string, chance: number) => unknown;
const percent = (share: number) => `${(share * 100).toFixed(1)}%`;

async function simulate(runs: unknown[], fixes: string[], answer: Answer, maxCalls?: number) {
  const repeats = maxCalls ? LONG_REPEATS : REPEATS;
  const calls = [];
  const verdicts = { improved: 0, worse: 0 };
  let found = 0;
  for (let seed = 1; seed <= repeats; seed++) {
    const result = await tryFixes(runs, fixes, scripted(answer, seed), { seed: -seed, maxCalls });
    calls.push(result.calls);
    if (result.best?.name === "fix") found++;
    for (const verdict of ["improved", "worse"] as const) {
      if (result.fixes.some((fix) => fix.verdict === verdict)) verdicts[verdict]++;
    }
  }
  return {
    improved: verdicts.improved / repeats,
    worse: verdicts.worse / repeats,
    found: found / repeats,
    calls: median(calls),
  };
}

/** The calls of the smallest one-sided Fisher test that finds the fix at least as often. */
function fisherCalls(control: number, fix: number, power: number): number {
  const DRAWS = 4000;
  const random = seededRandom(1);
  const hits = Array.from({ length: DRAWS }, () => ({ control: 0, fix: 0 }));
  for (let trials = 1;; trials++) {
    let found = 0;
    for (const draw of hits) {
      draw.control += Number(random() < control);
      draw.fix += Number(random() < fix);
      const p = fisherTest({ hits: draw.fix, trials }, { hits: draw.control, trials }, {
        alternative: "greater",
      });
      found += Number(p <= ALPHA);
    }
    // No simulation of this size can tell a power above this from certainty.
    if (found / DRAWS >= Math.min(power, 1 - 1 / REPEATS)) return 2 * trials;
  }
}

const single = [await faultyRun()];
const withHealthy = [await faultyRun("run", { healthy: true })];
const six = await Promise.all(["up1", "up2", "up3", "down1", "down2", "down3"].map((id) => faultyRun(id)));

const effects = [];
for (const [control, fix] of [[0.9, 0.1], [0.8, 0.2], [0.6, 0.2], [0.6, 0.4]]) {
  const { improved, calls } = await simulate(single, ["fix"], atRates({ control, fix }));
  const fisher = [improved, 0.95].map((power) => fisherCalls(control, fix, power));
  effects.push([`${control} to ${fix}`, percent(improved), calls, ...fisher]);
}
printTable(`A fix that works, from one step (${REPEATS} experiments each)`, [
  "mistake rate",
  "improved",
  "median calls",
  "Fisher, same power",
  "Fisher, 95% power",
], effects);

const strong = atRates({ control: 0.8, fix: 0.2 });
const failing = (answer: Answer): Answer => (text, chance) =>
  text.includes("[fix]") && (chance * 1000) % 1 < 0.4
    ? new Response("{}", { status: 400 })
    : answer(text, chance);
const cancelling: Answer = (text, chance) =>
  chance < (text.includes("[fix]") === text.includes("Fix up") ? 0.1 : 0.9) ? edit : read;
const spoiling: Answer = (text, chance) =>
  text.includes("no such line")
    ? (text.includes("[fix]") && chance < 0.5 ? { content: "" } : read)
    : strong(text, chance);

const cases: [string, unknown[], string[], Answer][] = [
  ["one useless fix at 0.5", single, ["a"], atRates({ control: 0.5 })],
  ["three useless fixes at 0.5", single, ["a", "b", "c"], atRates({ control: 0.5 })],
  ["three useless fixes at 0.8", single, ["a", "b", "c"], atRates({ control: 0.8 })],
  ["effects that cancel over six steps", six, ["fix"], cancelling],
  ["a useless fix, 40% of whose calls fail", single, ["fix"], failing(atRates({ control: 0.5 }))],
  ["0.8 to 0.2, 40% of whose calls fail", single, ["fix"], failing(strong)],
  ["0.8 to 0.2, with healthy steps to check", withHealthy, ["fix"], strong],
  ["0.8 to 0.2, but spoils half of healthy steps", withHealthy, ["fix"], spoiling],
  ["a harmful fix, 0.2 to 0.8", single, ["fix"], atRates({ control: 0.2, fix: 0.8 })],
];
const rows = [];
for (const [name, runs, fixes, answer] of cases) {
  const { improved, worse, calls } = await simulate(runs, fixes, answer);
  rows.push([name, percent(improved), percent(worse), calls]);
}
printTable(
  `Other cases (${REPEATS} experiments each)`,
  ["case", "any improved", "any worse", "median calls"],
  rows,
);

const twenty = await Promise.all(Array.from({ length: 20 }, (_, at) => faultyRun(`run${at}x`)));
const many = (count: number) => Array.from({ length: count }, (_, at) => `useless${at}`);
const atOneStep = (elsewhere: number): Answer => (text, chance) =>
  chance < (text.includes("[fix]") ? elsewhere : Number(text.includes("Fix run7x"))) ? edit : read;
const hardCases: [string, unknown[], string[], Answer][] = [
  ["0.05 to 0", single, ["fix"], atRates({ control: 0.05, fix: 0 })],
  ["0.05 to 0, over twenty steps", twenty, ["fix"], atRates({ control: 0.05, fix: 0 })],
  ["1 to 0 at one step in twenty", twenty, ["fix"], atOneStep(0)],
  [
    "one of twenty fixes takes 0.6 to 0.1",
    single,
    many(19).toSpliced(13, 0, "fix"),
    atRates({ control: 0.6, fix: 0.1 }),
  ],
  ["a useless fix at 0.05, over twenty steps", twenty, ["a"], atRates({ control: 0.05 })],
  ["a fix that spreads one step's mistake over all twenty", twenty, ["fix"], atOneStep(0.05)],
  ["twenty useless fixes at 0.6", single, many(20), atRates({ control: 0.6 })],
];
const hardRows = [];
for (const [name, runs, fixes, answer] of hardCases) {
  const { improved, found, calls } = await simulate(runs, fixes, answer, 1000);
  hardRows.push([name, percent(fixes.includes("fix") ? found : improved), calls]);
}
printTable(
  `Rare mistakes and many fixes, with a cap of 1,000 (${LONG_REPEATS} experiments each)`,
  ["case", "improved", "median calls"],
  hardRows,
);
