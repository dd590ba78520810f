import * as Plot from "@observablehq/plot";
import type { IntervalsBlock } from "../../blocks.ts";
import { formats, interval } from "../../format.ts";
import { fraction, intervalsDomain } from "../../scales.ts";
import { TONE_COLOURS } from "../style.ts";
import { AXIS, type Canvas, type Chart, firstOf, isNarrow, MOST_ROWS, roomFor, rowAxis } from "./frame.ts";

export function intervals(block: IntervalsBlock, canvas: Canvas): Chart {
  const rows = block.rows.slice(0, MOST_ROWS);
  const write = formats[block.format];
  const texts = rows.map((row) =>
    isNarrow(canvas)
      ? write(row.value)
      : canvas.label(`${interval(row, block.format)}${row.note ? ` · ${row.note}` : ""}`, 48)
  );
  const labels = rows.map(({ label }) => label);
  const marginLeft = roomFor(labels, canvas.width * (isNarrow(canvas) ? 0.45 : 0.3));
  const [y, colour] = [(_: unknown, at: number) => at, rows.map(({ tone }) => TONE_COLOURS[tone ?? "code"])];
  const domain = intervalsDomain(block);
  const middle = block.reference ?? 1;
  const isApart = (end: number) =>
    Math.abs(fraction(end, domain, true) - fraction(middle, domain, true)) > 0.25;
  const ticks = block.log ? [middle, ...domain.filter(isApart)] : isNarrow(canvas) ? 2 : 5;
  return {
    note: firstOf(MOST_ROWS, block.rows.length, "row"),
    plot: {
      marginLeft,
      marginRight: roomFor(texts, canvas.width * 0.36),
      marginTop: 6,
      marginBottom: 22,
      height: 28 + 26 * rows.length,
      x: { domain, type: block.log ? "log" : "linear", clamp: true, inset: 6, nice: !block.log },
      y: { type: "point", domain: [...rows.keys()], padding: 0.5 },
      color: { type: "identity" },
      marks: [
        Plot.gridX({ ticks }),
        Plot.axisX({ ...AXIS, ticks, tickFormat: write }),
        rowAxis(labels, marginLeft, canvas),
        block.reference === undefined ? null : Plot.ruleX([block.reference], { strokeOpacity: 0.6 }),
        Plot.ruleY(rows, {
          y,
          x1: "low",
          x2: "high",
          stroke: colour,
          strokeWidth: 6,
          strokeOpacity: 0.35,
          strokeLinecap: "round",
        }),
        Plot.dot(rows, { y, x: "value", fill: colour, r: 4.5 }),
        Plot.text(texts, { y, frameAnchor: "right", textAnchor: "start", dx: 12, fillOpacity: 0.85 }),
      ],
    },
  };
}
