import { Buffer } from "node:buffer";
import { plot, type PlotOptions } from "@observablehq/plot";
import { parseHTML } from "linkedom/worker";
import type { ChartBlock } from "../blocks.ts";
import type { Label } from "../spans.ts";
import { cleanSpans, type Privacy } from "../clean.ts";
import type { Canvas, Chart } from "./charts/frame.ts";
import { grid } from "./charts/grid.ts";
import { histogram } from "./charts/histogram.ts";
import { intervals } from "./charts/intervals.ts";
import { series } from "./charts/series.ts";
import { timeline } from "./charts/timeline.ts";
import { type Content, h, htmlOf, Markup } from "./markup.ts";

export interface FigureOptions extends Privacy, Pick<Canvas, "href"> {
  /** The pixels across that a chart is drawn for. */
  width?: number;
  /** Adds each chart as an image too, for viewers that remove styles and SVG, as Jupyter does until it trusts a file. */
  pictures?: boolean;
}

const CHARTS = { grid, histogram, intervals, series, timeline };
const WIDE = 940;
const NARROW = 360;
const MOST_KEYS = 12;

export function plotted(options: PlotOptions): ReturnType<typeof plot> {
  const { document } = parseHTML("<html></html>") as unknown as { document: never };
  return plot({ ...options, document });
}

function svgOf(chart: Chart, width: number, title: string): Markup {
  const svg = String(plotted({ width, className: "hc-plot", ...chart.plot }))
    .replace(/<style>[^<]*<\/style>/, "")
    .replace(/<a [^>]*href=("[^"]*")[^>]*>/g, "<a href=$1>")
    // Hundredths of a pixel are enough, and halve the size.
    .replace(/<(?!a )[^>]*>/g, (tag) => tag.replace(/(\.\d\d)\d+(?![\de])/g, "$1"));
  return new Markup(`<svg role="img" aria-label="${htmlOf(title)}"${svg.slice("<svg".length)}`);
}

/** An image cannot take the page's text colour, so it has a grey that shows on light and on dark. */
export function pictureOf({ html }: Markup, alt: string): Markup {
  const style = "<style>svg{color:#777d87;font-size:11.5px}</style>";
  const image = html.replace(/<svg([^>]*)>/, `<svg xmlns="http://www.w3.org/2000/svg"$1>${style}`);
  const src = `data:image/svg+xml;base64,${
    Buffer.from(image.replace(/<\/?a\b[^>]*>/g, "")).toString("base64")
  }`;
  return h("div.hc-picture", h("img", { alt, src }));
}

/** One chart in up to three forms, of which the style sheet shows one. With no style sheet, that is the picture. */
export function copiesOf(wide: Markup, narrow?: Markup, picture?: Markup): Content {
  return [
    h("div.hc-wide", { style: picture && "display:none" }, wide),
    narrow && h("div.hc-narrow", { style: "display:none" }, narrow),
    picture,
  ];
}

/** A chart under its title and legend. */
export function figureOf(block: ChartBlock, options: FigureOptions): Markup {
  const { width = WIDE, pictures, href } = options;
  let isQuoting = false;
  const label = (text: Label, length = 120) => {
    const spans = cleanSpans(text, options);
    const line = spans.map(({ text }) => text).join("");
    isQuoting ||= spans.some(({ quoted }) => quoted);
    return line.length > length ? `${line.slice(0, length - 1).toWellFormed()}…` : line;
  };
  const chartAt = (width: number) => CHARTS[block.type](block as never, { width, label, href });
  const [chart, title] = [chartAt(width), label(block.title)];
  const legend = (chart.legend ?? []).slice(0, MOST_KEYS).map((key) => [
    h("small", h("i", { style: `color:${key.colour}` }, key.symbol), label(key.label, 40)),
    " ",
  ]);
  const svg = svgOf(chart, width, title);
  // Scaling a wide chart down to a phone would make its text unreadable.
  const narrow = block.type === "histogram" ? undefined : svgOf(chartAt(NARROW), NARROW, title);
  return h(
    `figure.hc-${block.type}`,
    // A report of a saved notebook cannot draw it again without its labels.
    { "data-quoted": isQuoting },
    h("figcaption", h("b", title), " ", legend, chart.note && h("small", label(chart.note))),
    copiesOf(svg, narrow, pictures ? pictureOf(svg, title) : undefined),
  );
}
