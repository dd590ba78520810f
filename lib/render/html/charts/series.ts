import * as Plot from "@observablehq/plot";
import type { SeriesBlock, SeriesLine } from "../../blocks.ts";
import { formats } from "../../format.ts";
import { type Domain, fraction, seriesDomains, thinned } from "../../scales.ts";
import { PALETTE, TONE_COLOURS } from "../style.ts";
import { AXIS, bottomAxis, type Canvas, CHARACTER_WIDTH, type Chart, firstOf, sharedFrame } from "./frame.ts";

const MOST_MARKS = 12;

function lineMarks({ points, style }: SeriesLine, colour: string, floor: number, canvas: Canvas) {
  const data = thinned(points, canvas.width / 2);
  const area = { x: "0", y1: floor, y2: "1", fill: colour, fillOpacity: 0.13 };
  if (style === "bars") {
    const strokeWidth = Math.max(1, Math.min(18, canvas.width / data.length / 2));
    return [Plot.ruleX(data, { x: "0", y1: floor, y2: "1", stroke: colour, strokeWidth })];
  }
  return [
    style === "area" ? Plot.areaY(data, area) : null,
    Plot.line(data, { stroke: colour, strokeWidth: 1.75, curve: style === "step" ? "step-after" : "linear" }),
    data.length <= 40 && style !== "step" ? Plot.dot(data, { fill: colour, r: 2.25 }) : null,
  ];
}

/** Vertical lines. A label takes the first of three rows where it touches no other. */
function verticalMarks(marks: NonNullable<SeriesBlock["marks"]>, x: Domain, canvas: Canvas) {
  const room = canvas.width - sharedFrame(canvas).marginLeft;
  const ends = [-Infinity, -Infinity, -Infinity];
  return marks.toSorted((a, b) => a.x - b.x).map(({ x: at, label, tone = "muted" }) => {
    const [text, stroke] = [canvas.label(label, 28), TONE_COLOURS[tone]];
    const [place, length] = [fraction(at, x) * room, text.length * CHARACTER_WIDTH];
    const textAnchor = place + length / 2 > room ? "end" : "middle";
    const start = place - (textAnchor === "end" ? length : length / 2);
    const row = Math.max(0, ends.findIndex((end) => end < start));
    ends[row] = start + length + 6;
    const strokeDasharray = tone === "bad" ? undefined : "3 3";
    return {
      row,
      rule: Plot.ruleX([at], { stroke, strokeWidth: 1.5, strokeDasharray }),
      text: Plot.text([at], {
        x: Plot.identity,
        text: () => text,
        frameAnchor: "top",
        lineAnchor: "bottom",
        textAnchor,
        dy: -4 - 13 * row,
      }),
    };
  });
}

/** A logarithmic axis would otherwise label every digit of each decade. */
function decadesOf([low, high]: Domain): number[] {
  const [first, last] = [Math.ceil(Math.log10(low)), Math.floor(Math.log10(high))];
  if (!(last > first)) return [low, high];
  const stride = Math.ceil((last - first) / 4);
  return Array.from({ length: (last - first) / stride + 1 }, (_, at) => 10 ** (first + at * stride));
}

export function series(block: SeriesBlock, canvas: Canvas): Chart {
  const { x, y } = seriesDomains(block);
  const { lines, rules = [], marks = [], y: { format = "number", log, domain } = {} } = block;
  const axis = bottomAxis(block.x, x, canvas);
  const colourOf = (at: number) => PALETTE[at % PALETTE.length];
  const verticals = verticalMarks(marks.slice(0, MOST_MARKS), x, canvas);
  const marginTop = 10 + Math.max(0, ...verticals.map(({ row }) => 13 * (row + 1)));
  const ticks = log ? decadesOf(y) : block.short ? 2 : 3;
  return {
    legend: lines.length > 1
      ? lines.map(({ name }, at) => ({ symbol: "━", colour: colourOf(at), label: name }))
      : [],
    note: firstOf(MOST_MARKS, marks.length, "mark"),
    plot: {
      ...sharedFrame(canvas),
      height: (block.short ? 82 : 122) + marginTop,
      marginTop,
      marginBottom: 22,
      x: axis.x,
      y: { domain: y, type: log ? "log" : "linear", clamp: true, nice: domain || log ? false : 3 },
      marks: [
        Plot.gridY({ ticks }),
        Plot.axisY({ ...AXIS, ticks, tickFormat: formats[format] }),
        axis.marks,
        verticals.map(({ rule, text }) => [rule, text]),
        Plot.ruleY(rules, { y: "y", strokeOpacity: 0.6, strokeDasharray: "5 4" }),
        Plot.text(rules, {
          y: "y",
          text: ({ label }) => canvas.label(label),
          frameAnchor: "left",
          dx: 4,
          dy: -8,
          fillOpacity: 0.7,
        }),
        lines.map((line, at) => lineMarks(line, colourOf(at), y[0], canvas)),
      ],
    },
  };
}
