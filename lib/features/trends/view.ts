import { count } from "../../model/text.ts";
import type { Block, NumberFormat } from "../../render/blocks.ts";
import { aliased, type Label, quoted } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { dateTime, duration, formats } from "../../render/format.ts";
import { skippedBlocks } from "../../render/left_out.ts";
import { motifName } from "../common/motif_name.ts";
import type { Shift, Trend, TrendPoint, Trends } from "./types.ts";
import { argumentOf, describeContext, diffCommand } from "./wording.ts";

const MOST_SHIFTS = 8;
/** Of the motifs that never shifted, only the commonest are drawn. */
const STEADY_MOTIFS = 2;

const FORMATS: Record<Trend["type"], NumberFormat> = {
  failures: "percent",
  errors: "percent",
  motif: "percent",
  cost: "dollars",
  latency: "duration",
};

function titleOf({ type, name }: Trend): Label {
  const titles = {
    failures: "Failure rate",
    errors: "Runs with an error in a model call or in code",
    cost: "Median cost of a run",
    latency: "Median time of a model call",
  };
  return type === "motif" ? motifName(name, "Runs with ") : titles[type];
}

function movement({ type }: Trend, { before, after }: Shift): string {
  const write = formats[FORMATS[type]];
  return `${write(before)} to ${write(after)}`;
}

function shiftCallout({ axis }: Trends, trend: Trend, shift: Shift): Block {
  const rose = shift.after > shift.before;
  const when = axis === "time" ? dateTime(shift.at) : `run ${shift.at + 1}`;
  const moved = ` ${rose ? "rose" : "fell"} from ${movement(trend, shift)} at ${when}.`;
  const unexplained = shift.changes.length ? [] : ["No change of prompt, tools, model or version was seen."];
  return block.callout(rose ? "bad" : "good", [
    titleOf(trend),
    [moved, ...unexplained].join(" "),
    ...describeContext(shift).map((sentence) => quoted(` ${sentence}`)),
  ]);
}

function chartOf({ axis, by, every, runs }: Trends, trend: Trend, domain: [number, number]): Block {
  // The last period is drawn to its end.
  const line = (name: Label, points: TrendPoint[]) => ({
    name,
    style: "step" as const,
    points: [...points, { ...points.at(-1)!, at: points.at(-1)!.at + every }]
      .map(({ at, value }): [number, number] => [at, value]),
  });
  const lines =
    trend.groups?.map(({ value, points }, at) =>
      line(value === null ? `no ${by}` : aliased(value, `${by} ${at + 1}`), points)
    ) ??
      [line(trend.type === "motif" ? motifName(trend.name) : trend.name, trend.points)];
  const highest = lines.flatMap(({ points }) => points).reduce((most, [, value]) => Math.max(most, value), 0);
  const isOfSome = trend.type === "failures" && trend.runs < runs;
  return block.series(
    isOfSome ? `Failure rate, of ${count(trend.runs, "run")} with an outcome` : titleOf(trend),
    {
      x: axis === "time" ? { label: "time", format: "time", domain } : { label: "run", domain },
      y: { format: FORMATS[trend.type], domain: [0, highest || 1] },
      lines,
      marks: trend.shifts.map((shift) => ({
        x: shift.at,
        label: movement(trend, shift),
        tone: shift.after > shift.before ? "bad" : "good",
      })),
    },
  );
}

function trendsView(result: Trends): Block[] {
  const { runs, axis, every, by, measures, skipped } = result;
  if (measures.length === 0) {
    const why = runs
      ? `None of the ${count(runs, "run")} has an outcome, a hit, a cost or a time.`
      : "No runs.";
    return [block.text(why), ...skippedBlocks(skipped)];
  }
  const starts = measures.flatMap(({ points }) => [points[0].at, points.at(-1)!.at]);
  const domain: [number, number] = [Math.min(...starts), Math.max(...starts) + every];
  const shifts = measures.flatMap((trend) => trend.shifts.map((shift) => ({ trend, shift })))
    .sort((a, b) => a.shift.at - b.shift.at);
  const undrawn = measures.filter(({ type, shifts }) => type === "motif" && shifts.length === 0)
    .sort((a, b) => b.value - a.value).slice(STEADY_MOTIFS);
  const rise = shifts.findLast(({ shift }) => shift.after > shift.before)?.shift;
  const edit = rise && diffCommand(rise.changes);
  const periods = axis === "time"
    ? `periods of ${duration(every).replace(/ 0+[a-z]$/, "")}`
    : "in the order given, as they have no times";
  return block.all(
    block.heading(`Trends of ${count(runs, "run")}`, `${periods}${by ? `, by ${by}` : ""}`),
    shifts.length === 0 && block.callout("good", "Nothing shifted by more than chance explains."),
    shifts.length > MOST_SHIFTS && block.remark(`The latest ${MOST_SHIFTS} of ${shifts.length} shifts:`),
    shifts.slice(-MOST_SHIFTS).map(({ trend, shift }) => shiftCallout(result, trend, shift)),
    measures.filter((trend) => !undrawn.includes(trend)).map((trend) => chartOf(result, trend, domain)),
    block.table(
      { "other steady motifs": "keep", "share of runs": "right" },
      undrawn.map(({ name, value }) => [motifName(name), formats.percent(value)]),
    ),
    skippedBlocks(skipped),
    rise && block.next("Read the first run after the latest rise", `inspect ${argumentOf(rise.first)}`),
    edit && block.next("See what was edited then", edit),
  );
}

export const views = { trends: trendsView };
