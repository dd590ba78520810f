import type { Block, StepLink } from "../blocks.ts";
import { cleanLine, type Privacy } from "../clean.ts";
import { h, Markup } from "./markup.ts";
import { pageOf } from "./page.ts";
import { renderHtml } from "./render.ts";

/** Blocks as a page of their own, where each citation of a step links to that step if the page holds it. */
export function reportPage(title: string, blocks: Block[], options: Privacy & { budget?: number }): string {
  // Runs are numbered, as an id may hold anything.
  const numbers = new Map<string, number>();
  const anchor = ({ trajectory, step }: StepLink) =>
    `run-${numbers.getOrInsert(trajectory, numbers.size + 1)}-step-${step}`;
  const { html } = renderHtml(blocks, { ...options, anchor, href: (step) => `#${anchor(step)}` });
  const anchors = new Set(html.matchAll(/ id="([^"]+)"/g).map((match) => match[1]));
  const linked = html.replace(/<a href="#([^"]+)">/g, (link, target) => anchors.has(target) ? link : "<a>");
  const heading = cleanLine(title, options);
  return pageOf(heading, [h("h1", heading), new Markup(linked)], options);
}
