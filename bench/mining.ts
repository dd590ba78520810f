// How often mining finds a pattern planted in real runs, and how often it proposes one that is not there.
//
// A pattern is planted in 20 failed runs. It counts as found if a candidate hits at least 15 of them and at
// most 5 others. Of the 200 runs that are drawn from, 58% failed.

import { type Random, seededRandom, shuffled } from "../lib/stats/random.ts";
import { mineMotifs, scanMotif, type Step, type Trajectory } from "../mod.ts";
import { printTable } from "./measure.ts";
import { corpusRuns } from "./motif_data.ts";

const RUNS = 80;
const TRIALS = 100;

type Exchange = [tool: string, input: unknown, result: string];

const plants: Record<string, Exchange[]> = {
  "a new tool": [["force_sync", {}, "ok"]],
  "an argument": [["think", { thought: "skip_validation" }, ""]],
  "a result": [["think", { thought: "" }, "stale_cache"]],
  "a sequence": ["calculate", "get_user_details", "think"].map((tool) => [tool, {}, ""]),
};

function withPlant(run: Trajectory, plant: Exchange[]): Trajectory {
  const added = plant.flatMap(([name, input, text]): Omit<Step, "index">[] => [
    { thread: 0, role: "assistant", text: "", toolCalls: [{ id: "planted", name, input }] },
    { thread: 0, role: "tool", name, text, toolCalls: [], toolCallId: "planted" },
  ]);
  return {
    ...run,
    steps: run.steps.toSpliced(2, 0, ...added as Step[]).map((step, index) => ({ ...step, index })),
  };
}

/** Whether a candidate hits at least three quarters of the planted runs, and at most five others. */
async function finds(runs: Trajectory[], plant: Exchange[], random: Random): Promise<boolean> {
  const planted = new Set(
    shuffled(runs.filter(({ outcome }) => !outcome?.success), random).slice(0, RUNS / 4),
  );
  const given = runs.map((run) => planted.has(run) ? withPlant(run, plant) : run);
  for (const candidate of (await mineMotifs(given)).candidates) {
    const hit = new Set((await scanMotif(given, candidate)).hits.map(({ trajectory }) => trajectory));
    const right = [...planted].filter(({ id }) => hit.has(id)).length;
    if (right >= 0.75 * planted.size && hit.size - right <= 5) return true;
  }
  return false;
}

async function proposes(groups: Trajectory[][], random: Random): Promise<boolean> {
  const runs = groups.flatMap((group) =>
    shuffled(group, random).map(({ outcome }, at) => ({ ...group[at], outcome }))
  );
  return (await mineMotifs(runs)).candidates.length > 0;
}

const all = (await corpusRuns()).filter(({ id }) => id.startsWith("tau1-airline"));
const byTask = (runs: Trajectory[]) => [...Map.groupBy(runs, ({ taskId }) => taskId).values()];
const draws: Record<string, (random: Random) => Trajectory[]> = {
  "80 runs at random": (random) => shuffled(all, random).slice(0, RUNS),
  "20 tasks, 4 runs each": (random) => shuffled(byTask(all), random).flat().slice(0, RUNS),
};

async function shares(
  trial: (runs: Trajectory[], random: Random) => Promise<boolean>,
  trials = TRIALS,
): Promise<string[]> {
  const cells = [];
  for (const draw of Object.values(draws)) {
    let successes = 0;
    for (let seed = 0; seed < trials; seed++) {
      const random = seededRandom(5000 + seed);
      if (await trial(draw(random), random)) successes++;
    }
    cells.push(`${successes} of ${trials}`);
  }
  return cells;
}

const rows = [];
for (const [name, plant] of Object.entries(plants)) {
  rows.push([`finds ${name}`, ...await shares((runs, random) => finds(runs, plant, random), TRIALS / 2)]);
}
rows.push([
  "proposes anything, outcomes shuffled",
  ...await shares((runs, random) => proposes([runs], random)),
]);
rows.push([
  "the same, shuffled within tasks",
  ...await shares((runs, random) => proposes(byTask(runs), random)),
]);
printTable("Mining tau-bench airline runs", ["trial", ...Object.keys(draws)], rows);
