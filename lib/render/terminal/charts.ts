import { count } from "../../model/text.ts";
import { mean } from "../../stats/mean.ts";
import type * as Blocks from "../blocks.ts";
import { flagSymbol, type Label, toned } from "../spans.ts";
import { formats, interval } from "../format.ts";
import {
  type Domain,
  extent,
  fraction,
  intervalsDomain,
  pooledGrid,
  seriesDomains,
  spreadOf,
  timelineDomain,
} from "../scales.ts";
import { type Line, lineOf, padded, type Screen, spaces, tinted, widest, widthOf, wrapped } from "./line.ts";
import { bareTable } from "./table.ts";

const LEVELS = "▁▂▃▄▅▆▇█";
/** Labels take the same room in every chart, so that charts on one axis line up. */
const GUTTER = 18;
const MOST_LANES = 8;

function plotWidth({ width }: Screen): number {
  return Math.max(8, Math.min(width, 100) - GUTTER - 1);
}

function cellOf(value: number, domain: Domain, cells: number, log?: boolean): number {
  return Math.round(fraction(value, domain, log) * (cells - 1));
}

function titled(title: Label, note: string, screen: Screen): Line[] {
  return wrapped(lineOf([toned("strong", title), toned("muted", note && `  ${note}`)], screen), screen.width);
}

function labelled(label: Label, plot: Line, screen: Screen, gutter = GUTTER): Line {
  return [...padded(tinted(lineOf(label, screen), "muted"), gutter), spaces(1), ...plot];
}

function axis({ label, format = "number" }: Blocks.Axis, domain: Domain, screen: Screen): Line {
  const [low, high] = domain.map(formats[format]);
  return labelled(label, [toned("muted", low + high.padStart(plotWidth(screen) - low.length))], screen);
}

function sparkline(
  { points, style }: Blocks.SeriesLine,
  x: Domain,
  level: (y: number) => number,
  size: number,
) {
  const average = mean(points.map(([, y]) => y));
  const cells: (number | undefined)[] = Array(size).fill(undefined);
  let previous: [cell: number, y: number] | undefined;
  for (const [at, y] of points) {
    const cell = cellOf(at, x, size);
    for (let gap = (previous?.[0] ?? cell) + 1; previous && style !== "bars" && gap < cell; gap++) {
      const along = style === "step" ? 0 : (gap - previous[0]) / (cell - previous[0]);
      cells[gap] = previous[1] + (y - previous[1]) * along;
    }
    // Of the points that share a cell, the most unusual one shows.
    if (Math.abs(y - average) >= Math.abs((cells[cell] ?? average) - average)) cells[cell] = y;
    previous = [cell, y];
  }
  return cells.map((y) => y === undefined ? " " : LEVELS[level(y)]).join("");
}

/** Each mark goes on the first row that has room for it. */
function markRows(marks: NonNullable<Blocks.SeriesBlock["marks"]>, x: Domain, screen: Screen): Line[] {
  const width = plotWidth(screen);
  const rows: Line[] = [];
  for (const { x: at, label, tone = "strong" } of marks.slice(0, MOST_LANES).sort((a, b) => a.x - b.x)) {
    const [cell, text] = [cellOf(at, x, width), tinted(lineOf(label, screen), tone)];
    const pointsBack = cell + widthOf(text) + 2 > width && cell > widthOf(text);
    const start = pointsBack ? cell - widthOf(text) - 1 : cell;
    const row = rows.find((row) => widthOf(row) < start) ?? rows[rows.push([]) - 1];
    row.push(
      spaces(start - widthOf(row)),
      ...pointsBack ? [...text, toned(tone, " ▲")] : [toned(tone, "▲ "), ...text],
    );
  }
  return rows;
}

function series(block: Blocks.SeriesBlock, screen: Screen): Line[] {
  const { x, y } = seriesDomains(block);
  const [width, write] = [plotWidth(screen), formats[block.y?.format ?? "number"]];
  const level = (value: number) => cellOf(value, y, LEVELS.length, block.y?.log);
  const rules = (block.rules ?? []).map((rule) => `${rule.label} at ${write(rule.y)}`);
  return [
    ...titled(block.title, [`${write(y[0])} to ${write(y[1])}`, ...rules].join(", "), screen),
    ...block.lines.map((line) =>
      labelled(line.name, [toned("code", sparkline(line, x, level, width))], screen)
    ),
    ...markRows(block.marks ?? [], x, screen).map((row) => labelled("", padded(row, width), screen)),
    axis(block.x, x, screen),
  ];
}

function intervals(block: Blocks.IntervalsBlock, screen: Screen): Line[] {
  const [domain, width] = [intervalsDomain(block), screen.width < 90 ? 17 : 29];
  const cell = (value: number) => cellOf(value, domain, width, block.log);
  const rows = block.rows.map((row) => {
    const bar = Array(width).fill(" ").fill("─", cell(row.low), cell(row.high) + 1);
    if (block.reference !== undefined) {
      bar[cell(block.reference)] = bar[cell(block.reference)] === " " ? "│" : "┼";
    }
    bar[cell(row.value)] = "●";
    return [
      row.label,
      interval(row, block.format),
      toned(row.tone ?? "code", bar.join("")),
      toned("muted", row.note ?? ""),
    ];
  });
  const table = bareTable([{}, { fit: "keep" }, { fit: "keep" }, { fit: "drop" }], rows, screen);
  return [...titled(block.title, "", screen), ...table];
}

function timeline(block: Blocks.TimelineBlock, screen: Screen): Line[] {
  // With no colours for its groups, one bare lane would say nothing.
  if (block.lanes.length < 2 && block.flags.length === 0) return [];
  const x = timelineDomain(block);
  const width = plotWidth(screen);
  const lanes = block.lanes.slice(0, MOST_LANES).map((): Line =>
    Array(width).fill(block.bars.length ? spaces(1) : toned("muted", "·"))
  );
  for (const { lane, from, to } of block.bars) {
    const end = Math.max(cellOf(to, x, width) + 1, cellOf(to + 1, x, width));
    lanes[lane]?.fill(toned("muted", "━"), cellOf(from, x, width), end);
  }
  for (const { lane, x: at, tone } of block.flags) {
    lanes[lane]?.splice(cellOf(at, x, width), 1, toned(tone, flagSymbol(tone)));
  }
  const notes = [...new Set(block.flags.map(({ label, tone }) => `${flagSymbol(tone)} ${label}`))];
  if (block.lanes.length > MOST_LANES) notes.push(`first ${MOST_LANES} of ${block.lanes.length}`);
  return [
    ...titled(block.title, notes.join("  "), screen),
    ...lanes.map((cells, lane) => labelled(block.lanes[lane], cells, screen)),
    axis(block.x, x, screen),
  ];
}

function grid(block: Blocks.GridBlock, screen: Screen): Line[] {
  const { title, rows, columnNoun } = block;
  const gutter = Math.min(widest(rows.map((row) => lineOf(row, screen))), Math.floor(screen.width / 2));
  const { size, sums, most } = pooledGrid(block, Math.min(screen.width, 100) - gutter - 1);
  const shade = (sum: number) =>
    sum ? toned("warn", "░▒▓█"[Math.ceil(4 * sum / most) - 1]) : toned("muted", "·");
  return [
    ...titled(title, `${count(size, columnNoun)} to a column`, screen),
    ...rows.map((row, at) => labelled(row, sums[at].map(shade), screen, gutter)),
  ];
}

function histogram(block: Blocks.HistogramBlock, screen: Screen): Line[] {
  const { bins, median } = spreadOf(block, 20);
  const write = formats[block.format];
  const [low, high] = extent(block.values).map(write);
  const summary = bins.length > 1 ? `median ${write(median)}, ${low} to ${high}` : `always ${low}`;
  const [, most] = extent([0, ...bins.map((bin) => bin.count)]);
  const bars = bins.map((bin) => bin.count ? LEVELS[Math.ceil(LEVELS.length * bin.count / most) - 1] : " ");
  const plot = [toned("code", bars.join("").padEnd(22)), { text: bins.length ? summary : "not known" }];
  return wrapped(labelled(block.title, plot, screen, 20), screen.width);
}

export function chartLines(block: Blocks.ChartBlock, screen: Screen): Line[] {
  return { grid, histogram, intervals, series, timeline }[block.type](block as never, screen);
}
