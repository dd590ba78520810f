// What views build their blocks with. Import it as `block`.

import type {
  Block,
  Column,
  FoldBlock,
  IntervalsBlock,
  NumberFormat,
  QuoteBlock,
  SeriesBlock,
} from "./blocks.ts";
import { type Label, type Text, type Tone, toned } from "./spans.ts";

/** Blocks, with a false value wherever a condition leaves one out. */
export type Parts = Block | false | 0 | "" | null | undefined | Parts[];

/** Values by their labels. One that is false or undefined is left out. */
type Labelled = Record<string, Text | false | 0 | undefined>;

type Fit = NonNullable<Column["fit"]>;

/** How a column is set, in short: its alignment, its fit, or both. */
export type Layout = "left" | "right" | Fit | `right ${Fit}`;

function isEmpty(block: Block): boolean {
  if ("items" in block) return block.items.length === 0;
  if ("rows" in block) return block.rows.length === 0;
  if ("lines" in block) return block.lines.length === 0;
  return block.type === "fold" && block.blocks.length === 0;
}

/** The blocks in order, less any list, table, chart or fold that has nothing in it. */
export function all(...parts: Parts[]): Block[] {
  return parts.flatMap((part) => {
    if (Array.isArray(part)) return part.flatMap((inner) => all(inner));
    return part && !isEmpty(part) ? part : [];
  });
}

export function heading(text: Text, note?: Text): Block {
  return { type: "heading", text, note };
}

export function text(text: Text): Block {
  return { type: "text", text };
}

/** A sentence beside the result, all in one tone. */
export function remark(sentence: string, tone: Tone = "muted"): Block {
  return text(toned(tone, sentence));
}

/** One remark, of those sentences that apply. */
export function remarks(sentences: (string | false)[]): Block[] {
  return sentences.some(Boolean) ? [remark(sentences.filter(Boolean).join(" "))] : [];
}

export function callout(tone: Tone, text: Text): Block {
  return { type: "callout", tone, text };
}

export function quote(text: string, options?: Omit<QuoteBlock, "type" | "text">): Block {
  return { type: "quote", text, ...options };
}

export function next(label: string, command: string): Block {
  return { type: "next", label, command };
}

/** Declares names that may hold a run's words, each in all its forms. Without text they read `${noun} 1`, `${noun} 2` and so on. */
export function aliases(noun: string, names: (string | string[])[]): Block {
  const aliases = names.flatMap((forms, at) =>
    [forms].flat().map((form): [string, string] => [form, `${noun} ${at + 1}`])
  );
  return { type: "aliases", aliases };
}

export function list(items: Text[]): Block {
  return { type: "list", items };
}

function known(values: Labelled): [string, Text][] {
  return Object.entries(values).filter((item): item is [string, Text] => Boolean(item[1]));
}

export function facts(values: Labelled): Block {
  return { type: "facts", items: known(values) };
}

export function figures(values: Labelled): Block {
  return { type: "figures", items: known(values) };
}

export function fold(summary: Text, parts: Parts, options?: Pick<FoldBlock, "open" | "hint">): Block {
  return { type: "fold", summary, blocks: all(parts), ...options };
}

/** A table of rows that are ready made. `layouts` has the columns, by their titles. */
export function table(layouts: Record<string, Layout>, rows: Text[][]): Block {
  const columns = Object.entries(layouts).map(([title, layout]): Column => {
    const fit = /keep|wrap|cut|drop/.exec(layout)?.[0] as Fit | undefined;
    return { title, align: layout.startsWith("right") ? "right" : undefined, fit };
  });
  return { type: "table", columns, rows };
}

export interface ColumnOf<Item> extends Column {
  cell(item: Item, position: number): Text;
}

/** A table with a row for each item. A column that is false is left out. */
export function tableOf<Item>(items: Item[], wanted: (ColumnOf<NoInfer<Item>> | false)[]): Block {
  const columns = wanted.filter((column) => column !== false);
  return { type: "table", columns, rows: items.map((item, at) => columns.map(({ cell }) => cell(item, at))) };
}

export function intervals(title: string, format: NumberFormat, rows: IntervalsBlock["rows"]): IntervalsBlock {
  return { type: "intervals", title, format, rows };
}

export function series(title: Label, chart: Omit<SeriesBlock, "type" | "title">): SeriesBlock {
  return { type: "series", title, ...chart };
}
