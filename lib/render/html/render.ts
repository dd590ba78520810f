import { Buffer } from "node:buffer";
import type { Block, ChartBlock } from "../blocks.ts";
import { withAliases } from "../clean.ts";
import { elements } from "./elements.ts";
import { figureOf, type FigureOptions } from "./figure.ts";
import { newHighlighter } from "./highlight.ts";
import { h, type Markup } from "./markup.ts";
import type { Sheet } from "./sheet.ts";

export interface HtmlOptions extends
  FigureOptions,
  Partial<
    Pick<
      Sheet,
      "anchor" | "runsHref" | "entryId" | "lineId" | "stretch" | "unfolded" | "highlight" | "characters"
    >
  > {
  /** The most bytes to write. */
  budget?: number;
  /** The most to write where even the least detail is over the budget. */
  ceiling?: number;
}

/** Leaves room under 1 MB for the style sheet, the plain-text form and a notebook's JSON escapes. */
export const BUDGET = 800_000;

/** Ever shorter limits on items and characters. All lists and texts shrink together, so every section shows. */
const LIMITS = [
  [2000, Infinity],
  [2000, 50_000],
  [2000, 8000],
  [1000, 2000],
  [500, 1000],
  [250, 600],
  [120, 400],
  [50, 300],
  [20, 200],
  [8, 200],
  [3, 160],
  [1, 160],
];

function isWanted(block: Block): boolean {
  if (block.type === "call") return [...block.input, ...block.result?.blocks ?? []].some(isWanted);
  return "whole" in block && block.whole === true;
}

/** Blocks as HTML with no script, in as much detail as the budget allows. It needs `VIEW_STYLE` on the page. */
export function renderHtml(blocks: Block[], given: HtmlOptions): Markup {
  const options = withAliases(blocks, given);
  const budget = blocks.some(isWanted) ? Infinity : options.budget ?? BUDGET;
  const { highlight = newHighlighter(), characters: longest = Infinity } = options;
  const figures = new Map<ChartBlock, Markup>();
  const figure = (block: ChartBlock) => figures.getOrInsertComputed(block, () => figureOf(block, options));
  for (const [items, most] of budget === Infinity ? [[Infinity, Infinity]] : LIMITS) {
    const characters = Math.min(most, longest);
    const room = items === 1 ? options.ceiling ?? budget : budget;
    const sheet: Sheet = { ...options, items, characters, room, figure, highlight };
    const drawn = h("div.hc", elements(blocks, sheet));
    if (sheet.room >= 0 && Buffer.byteLength(drawn.html) <= room) return drawn;
  }
  return h("div.hc", h("p", "This is too large to draw, so it was left out."));
}
