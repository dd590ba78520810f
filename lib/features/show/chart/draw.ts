import type * as Plot from "@observablehq/plot";
import { digestOf } from "../../../model/digest.ts";
import { HindcastError, messageOf } from "../../../model/error.ts";
import type { Redactor } from "../../../redact/redact.ts";
import { cleanLine } from "../../../render/clean.ts";
import { exactly } from "../../../render/format.ts";
import { copiesOf, pictureOf, plotted } from "../../../render/html/figure.ts";
import { type Content, h, Markup } from "../../../render/html/markup.ts";
import { cellOf } from "../../../render/notebook_output.ts";
import type { QueryResult } from "../../query/types.ts";
import { describe, type Description, type Draw } from "./describe.ts";
import { fitted } from "./fit.ts";
import { queryChart } from "./query_chart.ts";

const [WIDE, NARROW] = [720, 360];
const RAMP_STEPS = 12;
const LEGENDS = ["color", "opacity", "symbol"] as const;

/** Plot's own legend needs a style sheet for names, and for numbers a canvas, which the kernel lacks. */
function legendOf(
  property: string,
  scale: Plot.Scale,
  { tickFormat, label }: Plot.ScaleOptions,
  clean: (text: string) => string,
): Content {
  const values = [...scale.domain ?? []];
  const write = (value: unknown, at: number) => {
    if (typeof tickFormat === "function") return clean(String(tickFormat(value, at)));
    return value instanceof Date
      ? value.toJSON().slice(0, 10)
      : typeof value === "number"
      ? exactly(value)
      : clean(String(value));
  };
  const swatch = (value: unknown, symbol: string) =>
    h("i", { style: `${property}:${scale.apply(value)}` }, symbol);
  const title = label ? h("small", clean(String(label))) : "";
  if (scale.type === "ordinal") {
    return [title, values.map((value, at) => [h("small", swatch(value, "■"), write(value, at)), " "])];
  }
  if (scale.type === "threshold") {
    const steps = values.map((
      value,
      at,
    ) => [h("small", swatch(value, "■"), `from ${write(value, at)}`), " "]);
    return [title, h("small", swatch(-Infinity, "■"), "less"), " ", steps];
  }
  const [low, high] = [values[0], values.at(-1)];
  const ramp = Array.from(
    { length: RAMP_STEPS },
    (_, at) => swatch(+low + (high - low) * at / (RAMP_STEPS - 1), "█"),
  );
  return [title, h("small.hc-ramp", `${write(low, 0)} `, ramp, ` ${write(high, 1)}`)];
}

/** Clips, markers and patterns go by ids, which have to differ from those of the charts that were saved before. */
function markupOf(chart: object, redact: Redactor): Markup {
  const html = redact(String(chart).replace(/<style>[^<]*<\/style>/g, ""));
  const prefix = digestOf(html, 6);
  return new Markup(html.replace(/( id="|url\(#|href="#)(plot-)/g, `$1$2${prefix}-`));
}

function withoutLegends(options: Plot.PlotOptions): Plot.PlotOptions {
  const scales = LEGENDS.flatMap((name) =>
    options[name] ? [[name, { ...options[name], legend: false }]] : []
  );
  return { ...options, ...Object.fromEntries(scales), legend: false, figure: false };
}

function legendsOf(given: Plot.PlotOptions, drawn: Plot.Plot, redact: Redactor): Content {
  const clean = (text: string) => cleanLine(text, { redact });
  return LEGENDS.map((name) => {
    const scale = drawn.scale(name);
    if (!scale || scale.type === "identity" || !(given[name]?.legend ?? Reflect.get(given, "legend"))) {
      return false;
    }
    if (name === "symbol") return markupOf(drawn.legend(name, { legend: "swatches" })!, redact);
    return legendOf(name, scale, { label: scale.label, ...given[name] }, clean);
  });
}

/** Plot's own colours for numbers start and end near black, which a dark page would hide. */
function coloursOf({ color = {} }: Plot.PlotOptions, drawn: Plot.Plot): Plot.ScaleOptions {
  const isDefault = drawn.scale("color")?.type === "linear" &&
    !(color.scheme ?? color.range ?? color.interpolate);
  return isDefault ? { ...color, scheme: "turbo", range: [0.1, 0.9] } : color;
}

/** A chart is plotted several times, and Plot would repeat its warnings each time. `draw` must not wait. */
function withEachWarningOnce<Drawn>(draw: () => Drawn): Drawn {
  const [{ warn }, warnings] = [console, new Set<string>()];
  console.warn = (message) => warnings.add(message);
  try {
    return draw();
  } finally {
    console.warn = warn;
    for (const message of warnings) console.warn(message);
  }
}

function figureOf(
  { options: { title, subtitle, caption, ...given }, checkFields }: Description,
  redact: Redactor,
): Content {
  const trial = plotted(withoutLegends(given));
  checkFields();
  const options = withoutLegends({ ...given, color: coloursOf(given, trial) });
  const [wide, narrow] = [given.width ?? WIDE, NARROW].map((width) =>
    plotted(fitted(options, trial, width, redact))
  );
  const line = (tag: string, text: unknown) => text ? [h(tag, cleanLine(String(text), { redact })), " "] : "";
  const svg = markupOf(wide, redact);
  return h(
    "figure.hc-own",
    h("figcaption", line("b", title), line("small", subtitle), legendsOf(given, wide, redact)),
    copiesOf(svg, markupOf(narrow, redact), pictureOf(svg, "A chart")),
    line("small", caption),
  );
}

/** A user's chart for a wide screen, for a phone, and as a picture. */
export async function chartHtml(source: Draw | QueryResult, redact: Redactor): Promise<string> {
  const draw: Draw = typeof source === "function" ? source : (plot) => queryChart(plot, source);
  try {
    const description = await describe(draw);
    return cellOf(h("div.hc", withEachWarningOnce(() => figureOf(description, redact))));
  } catch (error) {
    throw new HindcastError(
      redact(
        error instanceof HindcastError ? error.message : `The chart could not be drawn: ${messageOf(error)}`,
      ),
    );
  }
}
