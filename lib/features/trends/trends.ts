import * as z from "zod";
import { valueBy } from "../../catalog/row_query.ts";
import { parseDuration } from "../../load/since.ts";
import { RECORDED } from "../../load/sources/resolve.ts";
import { citationOf } from "../../model/run_name.ts";
import { count } from "../../model/text.ts";
import { type MotifOptions, type MotifSource, openMotifs } from "../../motif/open_motifs.ts";
import { displayable } from "../common/display.ts";
import { skippedBy } from "../common/findings.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { motifOptions, motifs } from "../common/motif_options.ts";
import { checkOptions, flag } from "../common/options.ts";
import { openRuns } from "../common/runs.ts";
import { measuresOf } from "./measures.ts";
import { readingJob, readingsOf } from "./readings.ts";
import { type PlacedRun, trendOf } from "./trend_of.ts";
import type { Trends } from "./types.ts";

const MOST_GROUPS = 8;
const MOST_PERIODS = 40;
const RUNS_IN_A_PERIOD = 20;
const PERIODS = ["1s", "5s", "15s", "1m", "5m", "15m", "1h", "3h", "6h", "1d", "1w", "4w"] as const;

/** Options of {@link trends}. */
export interface TrendOptions extends LoadOptions, MotifOptions {
  /** The motifs to follow. Defaults to those of the project, which include its saved causes. */
  motifs?: MotifSource | readonly MotifSource[];
  /** A field or a key of the metadata. Each measure then also has a line for its eight commonest values. */
  by?: string;
  /** The length of a period, such as `1d`, or in milliseconds. By default there are up to 40 periods. */
  every?: string | number;
}

export const trendOptions = loadOptions.extend({
  ...motifOptions.shape,
  motifs,
  by: flag("<field>", "draw a line for each value of a field or of metadata"),
  every: flag("<time>", "the length of a period, such as 1h or 1d", z.union([z.string(), z.number()])),
});

/** Periods are long enough for a rate to mean something. */
function periodFor(span: number, runs: number, isTimed: boolean): number {
  const shortest = span / Math.min(MOST_PERIODS, Math.max(4, runs / RUNS_IN_A_PERIOD));
  const usual = isTimed ? PERIODS.map(parseDuration).find((length) => length >= shortest) : undefined;
  return usual ?? Math.max(1, Math.ceil(shortest));
}

function commonest(runs: PlacedRun[]): (string | undefined)[] {
  const groups = [...Map.groupBy(runs, ({ group }) => group)].sort((a, b) => b[1].length - a[1].length);
  return groups.slice(0, MOST_GROUPS).map(([value]) => value);
}

/**
 * Follows the failure rate, each motif, cost and latency over time. It marks where each of them shifted, and says
 * what changed in the agent then: the prompt, the tools, the model or the version.
 *
 * @param runs Defaults to the runs that were recorded in this project.
 *
 * @example
 * ```ts
 * import { trends } from "@hindcast/toolkit";
 *
 * const runs = Array.from({ length: 60 }, (_, at) => ({
 *   messages: [{ role: "user", content: `Order ${at}` }],
 *   metadata: { version: at < 40 ? "1.0" : "1.1" },
 *   outcome: { success: at < 40 },
 * }));
 * const { measures } = await trends(runs);
 * console.log(measures[0].shifts[0].changes);
 * ```
 */
export async function trends(runs: Runs = RECORDED, options: TrendOptions = {}): Promise<Trends> {
  options = checkOptions(options, trendOptions);
  const { by } = options;
  const given = options.every === undefined ? undefined : parseDuration(options.every);
  await using opened = await openMotifs(options.motifs, options);
  using set = await openRuns(runs, options, { job: readingJob(opened.detectors, options), forRates: true });
  const all = await readingsOf(set, opened.detectors, options);
  const timed = all.filter(([, { start }]) => start).sort((a, b) => a[1].start! - b[1].start!);
  const isTimed = timed.length > 0;
  const pairs = isTimed ? timed : all;
  const span = isTimed ? timed.at(-1)![1].start! - timed[0][1].start! : all.length;
  const every = (isTimed ? given : undefined) ?? periodFor(span, pairs.length, isTimed);
  const groupOf = by === undefined ? undefined : valueBy(by, set.members);
  // A day starts at the reader's midnight.
  const zone = isTimed ? new Date(timed[0][1].start!).getTimezoneOffset() * 60_000 : 0;
  const placed = pairs.map(([member, facts], position): PlacedRun => {
    const at = isTimed ? facts.start! : position;
    return { run: citationOf(member), facts, at, period: at - (at - zone) % every, group: groupOf?.(member) };
  });
  const groups = groupOf && commonest(placed);
  const measures = measuresOf(opened.detectors.map(({ info }) => info.name))
    .flatMap((measure) => trendOf(measure, placed, groups) ?? []);

  const unrun = opened.summarize([], set.skipped);
  const skipped = skippedBy({
    ...unrun,
    errors: unrun.errors.concat(all.flatMap(([, { errors }]) => errors)),
  });
  if (pairs.length < all.length) {
    skipped.push({ source: count(all.length - pairs.length, "run"), reason: "no time is recorded." });
  }
  const axis = isTimed ? "time" : "order";
  const result: Trends = {
    kind: "trends",
    runs: placed.length,
    axis,
    every,
    ...by && { by },
    measures,
    skipped,
  };
  return displayable(result, options, () => import("./view.ts"));
}
