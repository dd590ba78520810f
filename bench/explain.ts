// How well `explain` finds causes with no model, and how long it takes. Usage: explain.ts [quality|speed]

import { join } from "node:path";
import { mean } from "../lib/stats/mean.ts";
import { seededRandom, shuffled } from "../lib/stats/random.ts";
import { diagnose, explain, loadTrajectories, scanMotif, type Trajectory } from "../mod.ts";
import { shareInOwnKind, shopRuns } from "../tests/explain/shop.ts";
import { cliCommand, printTable, shared, timeCommand } from "./measure.ts";
import { agentDojo, firstWrongWrites, tau2Airline } from "./support/outcome_data.ts";

const SPLITS = 5;
const SUITES = 20;
const TIMED_RUNS = 10_000;

const percent = (shares: number[]) => `${(100 * mean(shares)).toFixed(1)}%`;

/** Learns from the runs of half of the agents or tasks, scans the rest with outcomes hidden, and swaps the halves. */
async function heldOut(runs: Trajectory[], unitOf: (run: Trajectory) => unknown) {
  const [failed, passed, causes]: number[][] = [[], [], []];
  for (let seed = 1; seed <= SPLITS; seed++) {
    const units = shuffled([...new Set(runs.map(unitOf))], seededRandom(100 + seed));
    const halves = [...Map.groupBy(runs, (run) => units.indexOf(unitOf(run)) < units.length / 2).values()];
    for (const [learned, tested] of [halves, halves.toReversed()]) {
      const motifs = (await explain(learned)).causes.map(({ motif }) => motif);
      const { hits } = await scanMotif(tested.map((run) => ({ ...run, outcome: undefined })), motifs);
      const flagged = new Set(hits.map(({ key }) => key));
      for (const { key, outcome } of tested) {
        (outcome?.success ? passed : failed).push(Number(flagged.has(key)));
      }
      causes.push(motifs.length);
    }
  }
  return [percent(failed), percent(passed), Math.max(...causes)];
}

async function dojoTable(): Promise<void> {
  const rows = [];
  for (const suite of ["banking", "travel"]) {
    const runs = await agentDojo(suite);
    rows.push([suite, "agents", ...await heldOut(runs, ({ metadata }) => metadata?.agent)]);
    rows.push([suite, "tasks", ...await heldOut(runs, ({ taskId }) => taskId)]);
  }
  printTable("AgentDojo", ["Suite", "Not seen", "Failed flagged", "Passed flagged", "Most causes"], rows);
}

async function tauTable(): Promise<void> {
  const runs = await loadTrajectories(tau2Airline);
  const wanted = new Map(
    (await Promise.all(tau2Airline.map(firstWrongWrites))).flatMap((steps) => [...steps]),
  );
  const named = new Map(
    (await explain(runs)).causes.flatMap((cause) => cause.runs.map(({ key, step }) => [key, step])),
  );
  const [explained, alone]: number[][] = [[], []];
  for (const run of runs.filter(({ key }) => wanted.has(key))) {
    explained.push(Number(named.get(run.key) === wanted.get(run.key)));
    alone.push(
      Number((await diagnose({ ...run, source: undefined })).suspects[0].step === wanted.get(run.key)),
    );
  }
  const columns = ["Failures with a wrong write", "explain names it", "diagnose, with no neighbours"];
  printTable("tau2 airline", columns, [[wanted.size, percent(explained), percent(alone)]]);
}

async function shopTable(): Promise<void> {
  const rows = [];
  for (const [tasks, repeat] of [[12, 10], [20, 4], [8, 5], [150, 1]]) {
    const [own, causes, byChance]: number[][] = [[], [], []];
    for (let seed = 101; seed <= 100 + SUITES; seed++) {
      const runs = shopRuns({ tasks, repeat, seed });
      const result = await explain(runs);
      own.push(shareInOwnKind(result, runs));
      causes.push(result.causes.length);
      const outcomes = shuffled(runs.map(({ outcome }) => outcome), seededRandom(seed));
      const { failed, unexplained } = await explain(
        runs.map((run, at) => ({ ...run, outcome: outcomes[at] })),
      );
      byChance.push(1 - unexplained.length / failed);
    }
    rows.push([`${tasks} × ${repeat}`, percent(own), Math.max(...causes), percent(byChance)]);
  }
  printTable("Six planted kinds", [
    "Tasks × repeats",
    "In a cause of their kind",
    "Most causes",
    "Explained when shuffled",
  ], rows);
}

/** Real airline runs, copied under other task ids, as 50 files. */
async function speedTable(): Promise<void> {
  const cwd = await Deno.makeTempDir();
  try {
    const { gunzipSync } = await import("node:zlib");
    const file = `${shared}/corpus/traces/tau-bench/tau1-airline.gpt-4o.json.gz`;
    const trials: { task_id: number }[] = JSON.parse(gunzipSync(Deno.readFileSync(file)).toString());
    for (const folder of ["runs", ".hindcast"]) Deno.mkdirSync(join(cwd, folder));
    for (let copy = 0; copy < TIMED_RUNS / trials.length; copy++) {
      const copied = trials.map((trial) => ({ ...trial, task_id: trial.task_id + 100 * copy }));
      Deno.writeTextFileSync(join(cwd, "runs", `${copy}.json`), JSON.stringify(copied));
    }
    const forget = () => Deno.remove(join(cwd, ".hindcast", "cache"), { recursive: true }).catch(() => {});
    const rows = [];
    for (const [when, prepare] of [["first time", forget], ["again", undefined]] as const) {
      const time = (name: string) => timeCommand([...cliCommand, name, "runs"], { cwd, prepare, repeats: 3 });
      const [scan, explained] = [await time("scan"), await time("explain")];
      rows.push([when, scan.ms, explained.ms, explained.ms / scan.ms, explained.mb]);
    }
    printTable("10,000 runs", ["", "scan, ms", "explain, ms", "Ratio", "explain, MB"], rows);
  } finally {
    await Deno.remove(cwd, { recursive: true });
  }
}

if (Deno.args[0] !== "speed") { for (const table of [dojoTable, tauTable, shopTable]) await table(); }
if (Deno.args[0] !== "quality") await speedTable();
