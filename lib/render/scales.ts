import type { GridBlock, HistogramBlock, IntervalsBlock, SeriesBlock, TimelineBlock } from "./blocks.ts";

export type Domain = [number, number];
type Point = [x: number, y: number];

/** The least and greatest finite value, never the same number twice. */
export function extent(values: number[]): Domain {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  if (low > high) return [0, 1];
  return low === high ? [low, low + 1] : [low, high];
}

/** Where a value lies in a domain, from 0 to 1. */
export function fraction(value: number, [low, high]: Domain, log = false): number {
  const place = log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
  return Number.isNaN(place) ? 0 : Math.min(1, Math.max(0, place));
}

export function seriesDomains({ x, y = {}, lines, rules = [], marks = [] }: SeriesBlock) {
  const points = lines.flatMap((line) => line.points);
  const heights = [...points.map((point) => point[1]), ...rules.map((rule) => rule.y)];
  return {
    x: extent(x.domain ?? [...points.map((point) => point[0]), ...marks.map((mark) => mark.x)]),
    y: extent(y.domain ?? (y.log ? heights.filter((height) => height > 0) : [0, ...heights])),
  };
}

export function intervalsDomain({ rows, reference, log }: IntervalsBlock): Domain {
  const values = [...rows.flatMap(({ low, high, value }) => [low, high, value]), reference ?? (log ? 1 : 0)];
  return extent(log ? values.filter((value) => value > 0) : values);
}

export function timelineDomain({ x, bars, flags }: TimelineBlock): Domain {
  return extent(x.domain ?? [...bars.flatMap(({ from, to }) => [from, to]), ...flags.map((flag) => flag.x)]);
}

/** A grid with neighbouring columns added up, `size` at a time, until no more than `limit` remain. */
export function pooledGrid({ rows, columns, cells }: GridBlock, limit: number) {
  const size = Math.ceil(columns.length / Math.floor(limit)) || 1;
  const length = Math.ceil(columns.length / size);
  const sums = rows.map(() => Array<number>(length).fill(0));
  for (const { row, column } of cells) sums[row][Math.floor(column / size)]++;
  return { size, length, sums, most: extent([0, ...sums.flat()])[1] };
}

/** At most `limit` points, keeping the lowest and the highest of each stretch so that no spike is lost. */
export function thinned(points: Point[], limit: number): Point[] {
  if (points.length <= limit) return points;
  const size = Math.ceil(points.length / (limit / 2));
  const kept = new Set([points[0]]);
  for (let start = 0; start < points.length; start += size) {
    const stretch = points.slice(start, start + size).sort((a, b) => a[1] - b[1]);
    kept.add(stretch[0]).add(stretch[stretch.length - 1]);
  }
  return [...kept.add(points[points.length - 1])].sort((a, b) => a[0] - b[0]);
}

/** The median of some values, and at most `most` bins of equal width with how many fall in each. */
export function spreadOf({ values }: HistogramBlock, most: number) {
  const sorted = Float64Array.from(values.filter(Number.isFinite)).sort();
  if (sorted.length === 0) return { bins: [], median: 0 };
  const [low, high] = [sorted[0], sorted[sorted.length - 1]];
  const median = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  // Bins of whole numbers must be whole too, or some would be empty by construction.
  const whole = sorted.every(Number.isInteger);
  const size = whole ? Math.ceil((high - low + 1) / most) : (high - low) / most || low || 1;
  const length = Math.min(most, Math.floor((high - low) / size) + 1);
  const bins = Array.from(
    { length },
    (_, at) => ({ from: low + at * size, to: low + (at + 1) * size, count: 0 }),
  );
  for (const value of sorted) bins[Math.min(length - 1, Math.floor((value - low) / size))].count++;
  return { bins, median };
}
