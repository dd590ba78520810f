import * as Plot from "@observablehq/plot";
import { count } from "../../../model/text.ts";
import type { Axis } from "../../blocks.ts";
import { type Label, spanOf, type StepLink } from "../../spans.ts";
import { dateTime, formats } from "../../format.ts";
import type { Domain } from "../../scales.ts";

export interface Canvas {
  width: number;
  /** Makes a label safe, and at most `length` characters long. */
  label(text: Label, length?: number): string;
  href?(step: StepLink): string;
}

export interface Chart {
  plot: Plot.PlotOptions;
  legend?: { symbol: string; colour: string; label: Label }[];
  /** Says how to read the chart, or what it left out. */
  note?: string;
}

export const CHARACTER_WIDTH = 6.7;
export const MOST_ROWS = 40;
export const AXIS = { tickSize: 0, tickPadding: 6, label: null, fillOpacity: 0.7 };

export function isNarrow({ width }: Canvas): boolean {
  return width < 500;
}

/** Charts along one axis share their margins, so that they line up. */
export function sharedFrame(canvas: Canvas): { marginLeft: number; marginRight: number } {
  return { marginLeft: isNarrow(canvas) ? 56 : canvas.width > 800 ? 132 : 88, marginRight: 12 };
}

export function firstOf(shown: number, total: number, noun: string): string | undefined {
  return total > shown ? `the first ${shown} of ${count(total, noun)}` : undefined;
}

/** Along a few minutes, ticks differ only in their seconds. */
function timeTick(time: number, span: number): string {
  if (span > 10 * 60_000) return dateTime(time).replace(/ 00:00$/, "");
  const seconds = new Date(time).toISOString().slice(16, span > 10_000 ? 19 : 23);
  return dateTime(time).slice(11) + seconds;
}

/** An axis of whole things, such as steps, gives each one a slot and has no ticks between them. */
export function bottomAxis({ label, format = "number", ...axis }: Axis, [low, high]: Domain, canvas: Canvas) {
  const isCount = format === "number" && Number.isInteger(low) && Number.isInteger(high) &&
    (high > 1 || axis.domain);
  const pad = isCount ? 0.5 : 0;
  const isTime = format === "time";
  const ticks = Math.min(canvas.width / (isTime ? 220 : 90), isCount ? high - low : Infinity);
  // Dates need no name, and the first of them would run into it.
  const name = isTime
    ? ""
    : canvas.label(label, Math.floor(sharedFrame(canvas).marginLeft / CHARACTER_WIDTH) - 3);
  const type: Plot.ScaleType = isTime ? "time" : "linear";
  const tickFormat = (value: number | Date) =>
    isTime ? timeTick(Number(value), high - low) : formats[format](Number(value));
  const marks = [
    Plot.axisX({ ...AXIS, ticks, tickFormat }),
    Plot.text([name], { frameAnchor: "bottom-left", textAnchor: "end", dx: -22, dy: 16, fillOpacity: 0.7 }),
  ];
  return { x: { type, domain: [low - pad, high + pad] }, marks, pad };
}

export function rowAxis(labels: Label[], room: number, canvas: Canvas): Plot.Markish {
  const tickFormat = (row: number) => canvas.label(labels[row], Math.floor((room - 8) / CHARACTER_WIDTH));
  return Plot.axisY({ ...AXIS, fillOpacity: 0.9, tickFormat });
}

export function roomFor(labels: Label[], most: number): number {
  return Math.min(
    most,
    16 + CHARACTER_WIDTH * Math.max(
          0,
          ...labels.map((label) => Math.max(spanOf(label).text.length, spanOf(label).alias?.length ?? 0)),
        ),
  );
}
