import { Buffer } from "node:buffer";
import { count } from "../../model/text.ts";
import type { Block } from "../blocks.ts";
import type { StepLink } from "../spans.ts";
import * as block from "../build.ts";
import { cleanSpans, type Privacy, withAliases } from "../clean.ts";
import { newHighlighter } from "./highlight.ts";
import { type Content, h, htmlOf, Markup } from "./markup.ts";
import { pageOf } from "./page.ts";
import { BUDGET, type HtmlOptions, renderHtml } from "./render.ts";

/** The steps of one run, at the end of a page. */
export interface RunSection {
  trajectory: string;
  /** Whether it has the whole run, and not only the steps around its findings. */
  inFull: boolean;
  /** Whether the page cites it outside any fold. */
  isHeadline: boolean;
  blocks(): Block[];
}

/** Results, and after them the runs that they cite, the most wanted first. */
export interface ReportContent {
  blocks: Block[];
  sections?: RunSection[];
  /** How many runs there are, with or without a section. */
  runs?: number;
}

/** The shares of a page for the results, for one run in full, and the least for one in part. */
const [RESULTS_SHARE, FULL_SHARE, LEAST_SHARE] = [0.35, 0.06, 0.001];
/** The most of one text, in a run that is there in part. */
const PART_CHARACTERS = 4000;
/** For the style sheet and the closing remark. */
const RESERVE = 40_000;

/** Takes sections in order while they fit. Headline runs share the room first, so that none is crowded out. */
function sectionsWithin(
  sections: RunSection[],
  room: number,
  options: HtmlOptions & { budget: number },
  idOf: (run: string) => string,
) {
  const { budget } = options;
  const headlines = sections.filter(({ isHeadline }) => isHeadline).length;
  const drawn: Markup[] = [];
  for (const [at, { trajectory, inFull, blocks }] of sections.entries()) {
    const even = room / (at < headlines ? 2 * (headlines - at) : sections.length - at);
    const share = inFull ? budget * FULL_SHARE : Math.max(even, budget * LEAST_SHARE);
    const limits = { budget: share, ceiling: Infinity, characters: inFull ? Infinity : PART_CHARACTERS };
    const section = h("div", { id: idOf(trajectory) }, renderHtml(blocks(), { ...options, ...limits }));
    if ((room -= Buffer.byteLength(section.html)) < 0) break;
    drawn.push(section);
  }
  return drawn;
}

function sectionsIntro(shown: RunSection[], runs: number): Block[] {
  const inFull = shown.filter(({ inFull }) => inFull).length;
  return block.all(
    block.heading("Steps"),
    block.remarks([
      shown.length > inFull &&
      `The first ${inFull} are here in full, and the rest only around their findings.`,
      shown.length < runs && `The steps of ${count(runs - shown.length, "run")} were left out.`,
    ]),
  );
}

/** A page of its own, where each citation of a step links to that step if the page holds it. */
export function reportPage(
  title: string,
  content: ReportContent,
  given: Privacy & { budget?: number },
): string {
  const { blocks, sections = [], runs = sections.length } = content;
  // Runs are numbered, as an id may hold anything.
  const numbers = new Map<string, number>();
  const idOf = (run: string) => `run-${numbers.getOrInsert(run, numbers.size + 1)}`;
  const anchor = ({ trajectory, step }: StepLink) => `${idOf(trajectory)}-step-${step}`;
  const href = (step: StepLink) => `#${anchor(step)}`;
  const budget = (given.budget ?? BUDGET) - RESERVE;
  const options = { ...given, budget, anchor, href, highlight: newHighlighter() };
  const results = renderHtml(blocks, {
    ...options,
    budget: sections.length ? budget * RESULTS_SHARE : budget,
  });
  const drawn = sectionsWithin(sections, budget - Buffer.byteLength(results.html), options, idOf);
  const steps: Content = runs > 0 &&
    [renderHtml(sectionsIntro(sections.slice(0, drawn.length), runs), options), h("div.runs", drawn)];
  const html = htmlOf([results, steps]);
  const anchors = new Set(html.matchAll(/ id="([^"]+)"/g).map((match) => match[1]));
  const linked = html.replace(/<a href="#([^"]+)">/g, (_link, step: string) => {
    // A run's name links to its first step, which may not be there.
    const target = [step, step.replace(/-step-0$/, "")].find((id) => anchors.has(id));
    return target ? `<a href="#${target}">` : "<a>";
  });
  const heading = cleanSpans(title, withAliases(blocks, given)).map(({ text }) => text).join("");
  return pageOf(heading, [h("h1", heading), new Markup(linked)], options);
}
