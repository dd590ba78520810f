import { count } from "../../model/text.ts";
import type { ChartBlock } from "../blocks.ts";
import type { RunsLink, Span, StepLink, Text } from "../spans.ts";
import { allowedSpans, cleanLine, type Privacy, withoutMiddle } from "../clean.ts";
import { type Content, h, htmlOf, Markup } from "./markup.ts";

/** One attempt to draw blocks within a size. */
export interface Sheet extends Privacy {
  /** The most items of any one list. */
  items: number;
  /** The most characters of any one text. */
  characters: number;
  /** The characters still to spend. Below zero the attempt has failed, and drawing stops. */
  room: number;
  /** Where a step is to be read. Without `anchor` that is another page, and a transcript only links there. */
  href?(step: StepLink): string;
  runsHref?(runs: RunsLink): string;
  anchor?(step: StepLink): string;
  /** An id for each entry of a transcript, for a page that changes in place. */
  entryId?(step: StepLink): string;
  /** An id for a step's line, which is in sight while its body is folded. */
  lineId?(step: StepLink): string;
  /** Shows a text that is asked for whole in stretches: the one at `offset`, else the first with `phrase`. */
  stretch?: { length: number; offset?: number; phrase?: string; href(offset: number): string };
  figure(block: ChartBlock): Markup;
  /** Clean text as code in a language, where there is time for that. */
  highlight(text: string, syntax: string | undefined): Content;
  /** Set if a transcript starts with its steps unfolded. */
  unfolded?: boolean;
  /** The short forms of the clean names in the block that is being drawn. */
  names?: Map<string, string>;
  /** The step that is being drawn, for a cut to say where the rest is. */
  step?: StepLink;
}

/** Text is redacted this far past a cut, so that a secret across the cut is still recognised. */
export const LONGEST_SECRET = 16_000;
/** About what the tags around one text take. */
export const TAG_SIZE = 30;
export const LONGEST_NAME = 24;

function limited(text: string, sheet: Sheet): Content {
  const cleaned = cleanLine(text.slice(0, sheet.characters + LONGEST_SECRET), sheet);
  const kept = cleaned.slice(0, sheet.characters).toWellFormed();
  sheet.room -= kept.length + TAG_SIZE;
  if (cleaned.length <= sheet.characters) return kept;
  const rest = Math.max(text.length, cleaned.length) - kept.length;
  return [kept, h("small", ` … ${count(rest, "more character")} left out`)];
}

/** A long list scrolls within its notebook cell. */
export function longClass({ length }: unknown[]): string {
  return length > 15 ? ".hc-long" : "";
}

export function leftOut(amount: number, noun: string): Content {
  return amount > 0 && h("p.hc-gap", h("small", `${count(amount, noun)} left out`));
}

/** The items that the sheet allows, inside `parent`, and then how many it did not. */
export function some<Item>(
  items: Item[],
  sheet: Sheet,
  draw: (item: Item) => Content,
  parent: (children: Content) => Content,
): Content {
  const children = items.slice(0, sheet.items).map((item) => sheet.room >= 0 && draw(item));
  return [parent(children), leftOut(items.length - sheet.items, "more row")];
}

/** Evidence sets commands and calls in backticks. */
function withCode(content: Content): Markup {
  return new Markup(htmlOf(content).replace(/`([^`<]{1,400})`/g, "<code>$1</code>"));
}

function shortName(text: string, sheet: Sheet): Content {
  const name = cleanLine(text, sheet);
  return h(
    "span.hc-name",
    { title: name.slice(0, sheet.characters) },
    sheet.names?.get(name) ?? withoutMiddle(name, LONGEST_NAME),
  );
}

function span({ text, tone, link, runs, meter, quoted, alias, name }: Span, sheet: Sheet): Content {
  let content = name && text.length > LONGEST_NAME ? shortName(text, sheet) : limited(text, sheet);
  // A run's text is always in a `samp`, so that it can be taken out of a notebook's saved outputs.
  if (quoted) content = h("samp", { "data-alias": alias }, withCode(content));
  if (meter !== undefined) {
    content = [
      h("span.hc-metered", content),
      h("i.hc-meter", { style: `--share:${Math.ceil(meter * 100)}%` }),
    ];
  }
  if (link && sheet.href) content = h("a", { href: sheet.href(link) }, content);
  else if (runs && sheet.runsHref) content = h("a.hc-count", { href: sheet.runsHref(runs) }, content);
  return tone ? h(`span.hc-${tone}`, content) : content;
}

export function inline(text: Text, sheet: Sheet): Content {
  return allowedSpans(text, sheet).map((part) => sheet.room >= 0 && span(part, sheet));
}
