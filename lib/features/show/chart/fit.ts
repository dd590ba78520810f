// Plot leaves a fixed margin for labels, and cuts what is longer. This makes room for them.

import type * as Plot from "@observablehq/plot";
import { CHARACTER_WIDTH } from "../../../render/html/charts/frame.ts";

type Scales = Pick<Plot.Plot, "scale">;
type Redact = (text: string) => string;

const LINE_HEIGHT = 12;
/** A word of more characters may be broken. */
const LONG_WORD = 14;
/** Of the chart's width. */
const MOST_FOR_LABELS = 0.45;

/** Lines of at most `length` characters, broken between words where they can be. */
function wrapped(text: string, length: number): string[] {
  return text.replace(/\s+/g, " ").match(
    new RegExp(`\\S.{0,${length - 1}}(?= |$)|.{0,${length - 1}}[_/.-]|\\S{1,${length}}`, "gu"),
  ) ?? [""];
}

function longestOf(texts: { length: number }[]): number {
  return texts.reduce<number>((most, { length }) => Math.max(most, length), 0);
}

/** The names along an axis, by their values; undefined if it has numbers or dates, or no axis. */
function labelsOf(name: "x" | "y" | "fy", options: Plot.PlotOptions, drawn: Scales, redact: Redact) {
  const { type, domain = [] } = drawn.scale(name) ?? {};
  const { tickFormat, axis } = options[name] ?? {};
  const values = [...domain];
  if (
    (type !== "band" && type !== "point") || axis === null ||
    !values.some((value) => typeof value === "string")
  ) return;
  // A secret has to go before its label is broken into lines.
  return new Map(
    values.map((
      value,
      at,
    ) => [value, redact(String(typeof tickFormat === "function" ? tickFormat(value, at) : value))]),
  );
}

function rowsFitted(
  name: "y" | "fy",
  labels: Map<unknown, string>,
  options: Plot.PlotOptions,
  width: number,
): Plot.PlotOptions {
  const length = Math.floor(width * MOST_FOR_LABELS / CHARACTER_WIDTH);
  const lines = new Map([...labels].map(([value, label]) => [value, wrapped(label, length)]));
  const tallest = longestOf([...lines.values()]);
  const margin = name === "y" ? "marginLeft" : "marginRight";
  const needed = 60 + lines.size * (8 + LINE_HEIGHT * tallest);
  return {
    [name]: { label: null, ...options[name], tickFormat: (value: unknown) => lines.get(value)?.join("\n") },
    [margin]: 14 + CHARACTER_WIDTH * longestOf([...lines.values()].flat()),
    ...tallest > 1 && name === "y" && { height: Math.max(options.height ?? 0, needed) },
  };
}

/** Names under columns are wrapped if their words fit, and else set upright. */
function columnsFitted(
  labels: Map<unknown, string>,
  options: Plot.PlotOptions,
  width: number,
): Plot.PlotOptions {
  const room = Math.floor((width - 70) / labels.size / CHARACTER_WIDTH);
  const texts = [...labels.values()];
  if (longestOf(texts) <= room || options.x?.tickRotate !== undefined) return {};
  const isUpright = Math.min(LONG_WORD, longestOf(texts.flatMap((text) => text.split(" ")))) > room;
  const lines = new Map(
    [...labels].map(([value, label]) => [value, isUpright ? [label] : wrapped(label, room)]),
  );
  const depth = isUpright ? CHARACTER_WIDTH * longestOf(texts) : LINE_HEIGHT * longestOf([...lines.values()]);
  return {
    x: { ...options.x, tickRotate: isUpright ? -90 : 0, tickFormat: (value) => lines.get(value)?.join("\n") },
    marginBottom: 30 + depth,
    height: (options.height ?? 300) + depth,
  };
}

/** The width of the longest number along an axis. */
function numberWidth(name: "x" | "y", drawn: Scales): number {
  const ends = [...drawn.scale(name)?.domain ?? []].filter((end) => typeof end === "number");
  return CHARACTER_WIDTH *
    longestOf(ends.map((end) => end.toLocaleString("en-US", { maximumSignificantDigits: 2 })));
}

/** `drawn` is the same chart as Plot lays it out by itself. */
export function fitted(
  options: Plot.PlotOptions,
  drawn: Scales,
  width: number,
  redact: Redact,
): Plot.PlotOptions {
  const [x, y, fy] = (["x", "y", "fy"] as const).map((name) => labelsOf(name, options, drawn, redact));
  return {
    marginLeft: options.margin ?? Math.max(40, 16 + numberWidth("y", drawn)),
    ...numberWidth("x", drawn) > 32 && !fy &&
      { marginRight: options.margin ?? 8 + numberWidth("x", drawn) / 2 },
    marginBottom: options.margin ?? 38,
    ...options,
    width,
    ...x && columnsFitted(x, options, width),
    ...y && rowsFitted("y", y, options, width),
    ...fy && rowsFitted("fy", fy, options, width),
  };
}
