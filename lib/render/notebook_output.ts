import { digestOf } from "../model/digest.ts";
import { count } from "../model/text.ts";
import type { Block } from "./blocks.ts";
import type { StepLink } from "./spans.ts";
import { citationsIn } from "./citations.ts";
import type { Privacy } from "./clean.ts";
import { type Content, htmlOf, Markup } from "./html/markup.ts";
import { renderHtml } from "./html/render.ts";
import { VIEW_STYLE } from "./html/style.ts";
import { renderText } from "./terminal/render.ts";

const WIDTH = 110;
const MOST_LINES = 200;
const LINE = "-line";

/** On a display in which all of a run's text is marked, so that a report can take it out. */
export const MARKED = "data-marks-quotes";

/** JupyterLab assigns to every link's `href`, which throws on a link in SVG and turns the whole output red. */
function withXlinks(html: string): string {
  return html.replace(/<svg[^]*?<\/svg>/g, (svg) => svg.replace(/(<a\b[^>]*? )href=/g, "$1xlink:href="));
}

export function cellOf(content: Content, attribute = ""): string {
  // Jupyter would otherwise typeset whatever lies between two dollar signs.
  const opening = `<div class="hc-cell tex2jax_ignore mathjax_ignore"${attribute && ` ${attribute}`}>`;
  return `${opening}<style>${VIEW_STYLE}</style>${withXlinks(htmlOf(content))}</div>`;
}

/** A step has one name in every cell, so that a report can link a finding to a step that another cell shows. */
function stepNames(blocks: Block[]): (step: StepLink) => string {
  const keys = new Map(
    citationsIn(blocks, { folded: true }).flatMap(({ trajectory, key }) => key ? [[trajectory, key]] : []),
  );
  const digests = new Map<string, string>();
  return ({ trajectory, key = keys.get(trajectory) ?? `id ${trajectory}`, step }) =>
    `run-${digests.getOrInsertComputed(key, () => digestOf(key, 8))}-step-${step}`;
}

/** Blocks in the two forms that a notebook keeps. */
export function bundleOf(blocks: Block[], privacy: Privacy): Record<string, string> {
  const lines = renderText(blocks, { ...privacy, width: WIDTH }).split("\n");
  const rest = lines.splice(MOST_LINES);
  if (rest.length) lines.push(`… ${count(rest.length, "more line")} left out`);
  const anchor = stepNames(blocks);
  const [href, lineId] = [(step: StepLink) => `#${anchor(step)}`, (step: StepLink) => anchor(step) + LINE];
  const view = renderHtml(blocks, { ...privacy, pictures: true, anchor, href, lineId });
  const anchors = new Set(view.html.matchAll(/ id="([^"]+)"/g).map((match) => match[1]));
  // Jupyter scrolls to a link's target without unfolding it, so a link leads to the step's line.
  const html = view.html.replace(/<a href="#([^"]+)">/g, (_link, step: string) => {
    const target = [step + LINE, step].find((id) => anchors.has(id));
    return `<a ${target ? `href="#${target}" ` : ""}data-href="#${step}">`;
  });
  return { "text/plain": lines.join("\n"), "text/html": cellOf(new Markup(html), MARKED) };
}
