import { count } from "../model/text.ts";
import type { Block } from "./blocks.ts";
import type { Privacy } from "./clean.ts";
import { renderHtml } from "./html/render.ts";
import { VIEW_STYLE } from "./html/style.ts";
import { renderText } from "./terminal/render.ts";

const WIDTH = 110;
const MOST_LINES = 200;

/** Blocks in the two forms that a notebook keeps. */
export function bundleOf(blocks: Block[], privacy: Privacy): Record<string, string> {
  const lines = renderText(blocks, { ...privacy, width: WIDTH }).split("\n");
  const rest = lines.splice(MOST_LINES);
  if (rest.length) lines.push(`… ${count(rest.length, "more line")} left out`);
  const view = renderHtml(blocks, { ...privacy, pictures: true });
  // Jupyter would otherwise typeset whatever lies between two dollar signs.
  const html =
    `<div class="hc-cell tex2jax_ignore mathjax_ignore"><style>${VIEW_STYLE}</style>${view.html}</div>`;
  return { "text/plain": lines.join("\n"), "text/html": html };
}
