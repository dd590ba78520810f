// What can be said about a shift: what changed in the agent at the time, and which runs it falls on.

import type { RunCitation } from "../../model/trajectory.ts";
import { fisherTest } from "../../stats/fisher.ts";
import type { Aspect, RunFacts } from "./facts.ts";
import { eachSentence } from "./prompt_digests.ts";
import type { SetupChange, Slice } from "./types.ts";

const ASPECTS: readonly Aspect[] = ["prompt", "tools", "model", "version"];
/** How many runs on each side of a shift are compared. */
export const NEARBY_RUNS = 200;
const LEAST_GAIN = 0.1;
const MOST_SLICES = 2;

/** A run, with what can describe a shift. */
export interface SeenRun {
  run: RunCitation;
  facts: RunFacts;
}

type Sides = readonly [before: SeenRun[], after: SeenRun[]];

/** `looks` is how many other things were looked at to choose `valueOf`, which makes a chance finding likelier. */
function changeIn(
  aspect: Aspect,
  sides: Sides,
  valueOf = ({ facts }: SeenRun) => facts.setup[aspect],
  looks = 1,
): SetupChange | undefined {
  const [before, after] = sides;
  const [was, is] = sides.map((runs) => Map.groupBy(runs, valueOf));
  const rates = (value?: string) =>
    [
      { hits: was.get(value)?.length ?? 0, trials: before.length },
      { hits: is.get(value)?.length ?? 0, trials: after.length },
    ] as const;
  const gain = (value?: string) => rates(value)[1].hits / after.length - rates(value)[0].hits / before.length;
  const values = [...new Set([...was.keys(), ...is.keys()])].sort((a, b) => gain(a) - gain(b));
  const [from, to] = [values[0], values.at(-1)];
  if (!(gain(to) >= LEAST_GAIN)) return undefined;
  if (fisherTest(...rates(to), { alternative: "greater" }) * values.length * looks >= 0.005) return undefined;
  return {
    aspect,
    from: from ?? null,
    to: to ?? null,
    share: is.get(to)!.length / after.length,
    before: was.get(from)!.at(-1)!.run,
    after: is.get(to)![0].run,
  };
}

/** Where no two runs have the same prompt, an edit still shows as a sentence that came or went. */
function changeInSentences(sides: Sides): SetupChange | undefined {
  const sentencesOf = ({ facts }: SeenRun) => eachSentence(facts.setup.sentences);
  const gains = new Map<string, number>();
  for (const [side, runs] of sides.entries()) {
    for (const sentence of runs.flatMap(sentencesOf)) {
      gains.set(sentence, (gains.get(sentence) ?? 0) + (side ? 1 : -1) / runs.length);
    }
  }
  const [moved] = [...gains].sort(([, a], [, b]) => Math.abs(b) - Math.abs(a)).at(0) ?? [];
  return changeIn("prompt", sides, (seen) => sentencesOf(seen).find((own) => own === moved), gains.size);
}

/** The parts of the agent that differ between the runs just before a shift and those just after it. */
export function changesBetween(before: SeenRun[], after: SeenRun[]): SetupChange[] {
  const sides = [before.slice(-NEARBY_RUNS), after.slice(0, NEARBY_RUNS)] as const;
  return ASPECTS.flatMap((aspect) =>
    changeIn(aspect, sides) ?? (aspect === "prompt" ? changeInSentences(sides) : undefined) ?? []
  );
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
