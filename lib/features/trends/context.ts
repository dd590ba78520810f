// What can be said about a shift: what changed in the agent at the time, and which runs it falls on.

import { fisherTest } from "../../stats/fisher.ts";
import type { Aspect, RunFacts } from "./facts.ts";
import type { SetupChange, Slice } from "./types.ts";

const ASPECTS: readonly Aspect[] = ["prompt", "tools", "model", "version"];
/** How many runs on each side of a shift are compared. */
export const NEARBY_RUNS = 200;
const LEAST_GAIN = 0.1;
const MOST_SLICES = 2;

function changeIn(aspect: Aspect, before: RunFacts[], after: RunFacts[]): SetupChange | undefined {
  const [was, is] = [before, after].map((runs) => Map.groupBy(runs, ({ setup }) => setup[aspect]));
  const rates = (value?: string) =>
    [
      { hits: was.get(value)?.length ?? 0, trials: before.length },
      { hits: is.get(value)?.length ?? 0, trials: after.length },
    ] as const;
  const gain = (value?: string) => rates(value)[1].hits / after.length - rates(value)[0].hits / before.length;
  const values = [...new Set([...was.keys(), ...is.keys()])].sort((a, b) => gain(a) - gain(b));
  const [from, to] = [values[0], values.at(-1)];
  if (!(gain(to) >= LEAST_GAIN)) return undefined;
  const isSure = fisherTest(...rates(to), { alternative: "greater" }) * values.length < 0.005;
  return isSure
    ? { aspect, from: from ?? null, to: to ?? null, share: rates(to)[1].hits / after.length }
    : undefined;
}

/** The parts of the agent that differ between the runs just before a shift and those just after it. */
export function changesBetween(before: RunFacts[], after: RunFacts[]): SetupChange[] {
  const nearby = [before.slice(-NEARBY_RUNS), after.slice(0, NEARBY_RUNS)] as const;
  return ASPECTS.flatMap((aspect) => changeIn(aspect, ...nearby) ?? []);
}

/** The values of metadata whose runs are hit more often than the rest, beyond what chance gives among so many. */
export function slicesOf(runs: { facts: RunFacts; isHit: boolean }[]): Slice[] {
  const groups = new Map<string, Omit<Slice, "restRate">>();
  for (const { facts: { metadata, setup: { model } }, isHit } of runs) {
    for (const [name, given] of Object.entries({ ...model && { model }, ...metadata })) {
      const value = String(given);
      const group = groups.getOrInsert(`${name}\0${value}`, { name, value, runs: 0, hits: 0 });
      group.runs++;
      group.hits += Number(isHit);
    }
  }
  const allHits = runs.filter(({ isHit }) => isHit).length;
  const candidates = [...groups.values()].filter((group) => group.runs >= 3 && group.runs < runs.length);
  const tested = candidates.map((group) => {
    const rest = { hits: allHits - group.hits, trials: runs.length - group.runs };
    const p = fisherTest(rest, { hits: group.hits, trials: group.runs }, { alternative: "greater" });
    return { slice: { ...group, restRate: rest.hits / rest.trials }, p };
  });
  const sure = tested.filter(({ p }) => p * candidates.length < 0.05).sort((a, b) => a.p - b.p);
  const byName = Map.groupBy(sure.map(({ slice }) => slice), ({ name }) => name);
  return [...byName.values()].map(([strongest]) => strongest).slice(0, MOST_SLICES);
}
