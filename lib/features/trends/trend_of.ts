import type { RunCitation } from "../../model/trajectory.ts";
import { mean } from "../../stats/mean.ts";
import { changesBetween, slicesOf } from "./context.ts";
import { type Measure, quantileOf } from "./measures.ts";
import type { Reading } from "./readings.ts";
import { shiftsIn } from "./shifts.ts";
import type { Shift, Trend, TrendPoint } from "./types.ts";

/** With many runs even a slight drift in cost or latency is certain, and of no interest. */
const LEAST_RATIO = 1.25;
/** Nor is a change in latency that is too small to feel. */
const LEAST_MS = 50;

/** A run at its place on the axis. */
export interface PlacedRun {
  run: RunCitation;
  facts: Reading;
  at: number;
  /** The start of its period. */
  period: number;
  group?: string;
}

type Valued = PlacedRun & { value: number; isHit: boolean };

function levelOf({ isRate }: Measure, runs: { value: number }[]): number {
  const values = runs.map(({ value }) => value);
  return isRate ? mean(values) : quantileOf(values, 0.5);
}

/** An amount shifts where the share of runs above its median does. Of equal values, it takes the evener split. */
function testOfHigh(values: number[]): (value: number) => boolean {
  const median = quantileOf(values, 0.5);
  const [above, below] = [1, -1].map((sign) => values.filter((value) => sign * (value - median) > 0).length);
  return above >= below ? (value) => value > median : (value) => value >= median;
}

function pointsOf(measure: Measure, runs: Valued[]): TrendPoint[] {
  const periods = Map.groupBy(runs, ({ period }) => period);
  return [...periods].map(([at, own]) => ({ at, runs: own.length, value: levelOf(measure, own) }));
}

/** Where the series shifts. An amount can shift again on one side of the median, so each part is searched anew. */
function cutsOf(measure: Measure, values: number[]): number[] {
  if (measure.isRate) return shiftsIn(values);
  const isHigh = testOfHigh(values);
  const ends = [0, ...shiftsIn(values.map((value) => Number(isHigh(value)))), values.length];
  const parts = ends.slice(1).map((end, place) => values.slice(ends[place], end));
  const medians = parts.map((part) => quantileOf(part, 0.5));
  const cuts = ends.filter((_, place) => {
    const pair = [medians[place - 1], medians[place]];
    const [low, high] = [Math.min(...pair), Math.max(...pair)];
    return high > LEAST_RATIO * low && (measure.type !== "latency" || high - low >= LEAST_MS);
  });
  if (cuts.length === 0) return [];
  return [0, ...cuts].flatMap((from, place) => [
    from,
    ...cutsOf(measure, values.slice(from, cuts[place])).map((cut) => from + cut),
  ]).slice(1);
}

function shiftsOf(measure: Measure, runs: Valued[]): Shift[] {
  const cuts = cutsOf(measure, runs.map(({ value }) => value));
  return cuts.map((cut, place) => {
    const sides = [runs.slice(cuts[place - 1] ?? 0, cut), runs.slice(cut, cuts[place + 1])];
    const [before, after] = sides.map((side) => levelOf(measure, side));
    const [earlier, later] = sides;
    const slices = measure.isRate && after > before ? slicesOf(later) : [];
    const { run: first, at } = runs[cut];
    return { first, at, before, after, runs: later.length, changes: changesBetween(earlier, later), slices };
  });
}

/** Undefined if no run has a value, or if no run has the motif or an error. `runs` are in order. */
export function trendOf(
  measure: Measure,
  placed: PlacedRun[],
  groups?: (string | undefined)[],
): Trend | undefined {
  const { type, name, valueOf } = measure;
  const isNews = type === "motif" || type === "errors" ? Boolean : (value?: number) => value !== undefined;
  if (!placed.some(({ facts }) => isNews(valueOf(facts)))) return;
  const runs = placed.flatMap((run) => {
    const value = valueOf(run.facts);
    return value === undefined ? [] : { ...run, value, isHit: value === 1 };
  });
  const byGroup = groups && Map.groupBy(runs, ({ group }) => group);
  return {
    type,
    name,
    runs: runs.length,
    value: levelOf(measure, runs),
    points: pointsOf(measure, runs),
    ...byGroup && {
      groups: groups.filter((value) => byGroup.has(value))
        .map((value) => ({ value: value ?? null, points: pointsOf(measure, byGroup.get(value)!) })),
    },
    shifts: shiftsOf(measure, runs),
  };
}
