import type { Interval } from "../model/result.ts";
import type { Role, StepRef } from "../model/trajectory.ts";

export type Tone = "good" | "warn" | "bad" | "accent" | "muted" | "strong" | "code";

/** Within one result, an id is enough to name a run. Between results it takes the key. */
export type StepLink = Pick<StepRef, "trajectory" | "step"> & { key?: string };

/** Some of a result's runs, by what they have in common. */
export interface RunsLink {
  outcome?: "failed" | "passed" | "known" | "none";
  /** Set if any motif fires in them. */
  hit?: true;
  /** The name of a motif that fires in them. */
  motif?: string;
  /** The name of their cause's motif, or `none` for the unexplained. */
  cause?: string;
  /** With `cause`, the name of one of its agents. */
  agent?: string;
  /** The name of the motif of a cause that shows in them, whether or not it is their first mistake. */
  showing?: string;
  /** Their values of fields or metadata. `(none)` stands for having none. */
  fields?: Record<string, string>;
}

export interface Span {
  text: string;
  tone?: Tone;
  /** Marks prompts, outputs and evidence taken from a run, which `--no-text` leaves out. */
  quoted?: boolean;
  /** What stands in for quoted text that is left out, where a name or a title is needed. */
  alias?: string;
  link?: StepLink;
  /** The runs that this counts, which the UI links to. */
  runs?: RunsLink;
  /** From 0 to 1: draws a small bar beside the text, for shares in a table. */
  meter?: number;
  /** Marks an id or a path. If it is too long, its middle is cut out, as its ends identify it. */
  name?: boolean;
}

/** Renderers escape and redact all text, so views pass it as it is. */
export type Text = string | Span | (string | Span)[];

/** The name of a row, a column or a line. */
export type Label = string | Span;

export interface TreeNode {
  text: Text;
  children?: TreeNode[];
}

export type NumberFormat =
  | "number"
  | "percent"
  | "points"
  | "ratio"
  | "dollars"
  | "duration"
  | "tokens"
  | "time";

export interface Column {
  title: Label;
  align?: "right";
  /**
   * Where room is short a `keep` column stays whole, a `wrap` one takes more lines, a `cut` one loses its end, and
   * a `drop` one goes. Other text is cut in a terminal, and wraps on a page.
   */
  fit?: "keep" | "wrap" | "cut" | "drop";
}

export interface TableBlock {
  type: "table";
  columns: Column[];
  rows: Text[][];
}

export interface Axis {
  label: string;
  domain?: [number, number];
  format?: NumberFormat;
}

export interface SeriesLine {
  name: Label;
  points: [x: number, y: number][];
  style?: "step" | "area" | "bars";
}

/** Values along one axis. Charts in a row with the same `x.domain` line up. */
export interface SeriesBlock {
  type: "series";
  title: Label;
  x: Axis;
  /** It has no label, as the title says what is measured. */
  y?: Omit<Axis, "label"> & { log?: boolean };
  lines: SeriesLine[];
  /** Horizontal lines, such as a threshold. */
  rules?: { y: number; label: string }[];
  /** Vertical lines, such as an alarm. */
  marks?: { x: number; label: string; tone?: Tone }[];
  /** Half the height, for a chart that supports another. */
  short?: boolean;
}

export interface IntervalsBlock {
  type: "intervals";
  title: string;
  format: NumberFormat;
  /** The value that means no effect. */
  reference?: number;
  /** For ratios, so that half and double lie equally far from 1. */
  log?: boolean;
  rows: (Interval & { label: Label; tone?: Tone; note?: string })[];
}

/** What happened in each lane, such as a thread. It lines up with a series of the same `x.domain`. */
export interface TimelineBlock {
  type: "timeline";
  title: string;
  x: Axis;
  lanes: Label[];
  /** The run whose steps lie along `x`, so that bars and flags can link to them. */
  trajectory?: string;
  /** `group` picks the colour and names it in the legend. */
  bars: { lane: number; from: number; to: number; group: string }[];
  /** Points to look at. `label` names their kind in the legend. */
  flags: { lane: number; x: number; label: string; tone: Tone }[];
}

/** Counts by row and column, such as motifs by run. Columns may be hundreds. */
export interface GridBlock {
  type: "grid";
  title: string;
  rows: Label[];
  columns: Label[];
  /** What a column is, in the singular. */
  columnNoun: string;
  /** The cell of each thing that is counted. */
  cells: { row: number; column: number }[];
}

/** How values are spread. The renderer picks the bins. */
export interface HistogramBlock {
  type: "histogram";
  title: string;
  format: NumberFormat;
  values: number[];
}

/** A step as one line. */
export interface StepLine {
  step: StepLink;
  role: Role;
  /** Who spoke or ran. */
  label: string;
  /** How far below the main thread it is. */
  depth: number;
  summary: Text;
  /** Short figures, such as tokens and time. */
  figures: string;
  /** What was found here. An entry with flags is the last to be left out. */
  flags: { tone: Tone; label: Label; note?: Text }[];
}

/** A step and the results of its calls, as lines that unfold together. */
export interface TranscriptEntry extends StepLine {
  results: StepLine[];
  /** Names the agent, where the entry before is another's. */
  agent?: Text;
  /** Set on a step that the page cites, which is never left out. */
  isCited?: boolean;
  /** Built only for the entries that are drawn. */
  body: () => Block[];
}

/** A run's text, which always counts as quoted. */
export interface QuoteBlock {
  type: "quote";
  text: string;
  /** `markdown`, or a language by its name or its files' extension. */
  syntax?: string;
  /** Set if its lines start with `+` and `-`. */
  diff?: boolean;
  /** Set if it is what the reader asked for, so that no limit on size applies. */
  whole?: boolean;
}

/** A run's text and what took its place. It is compared only once its secrets are gone. */
export interface EditBlock extends Pick<QuoteBlock, "whole"> {
  type: "edit";
  before: string;
  after: string;
}

/** A tool call with what came of it. */
export interface CallBlock {
  type: "call";
  title: Text;
  input: Block[];
  result?: { step: StepLink; title: Text; blocks: Block[] };
}

/** Two runs side by side. A row lacks the side that has no such step. */
export interface AlignedBlock {
  type: "aligned";
  titles: [Text, Text];
  rows: {
    sides: [TranscriptEntry | undefined, TranscriptEntry | undefined];
    /** How the sides differ, if they do. */
    change?: { tone: Tone; label: string; blocks?: () => Block[] };
  }[];
}

export interface FoldBlock {
  type: "fold";
  summary: Text;
  blocks: Block[];
  open?: boolean;
  /** A terminal shows only the summary of a closed fold, and this on where the rest is. Defaults to `--json`. */
  hint?: string;
}

export type ChartBlock = SeriesBlock | IntervalsBlock | TimelineBlock | GridBlock | HistogramBlock;

/** What a view returns: content with no say in how it is drawn. */
export type Block =
  | { type: "heading"; text: Text; note?: Text; of?: StepLink } // `of` makes it the place that a step's links lead to
  | { type: "aliases"; aliases: [name: string, alias: string][] } // names that count as quoted wherever they stand
  | { type: "text"; text: Text }
  | { type: "callout"; tone: Tone; text: Text; only?: "page" | "terminal" } // the answer, in a sentence
  | { type: "figures"; items: [label: string, value: Text][] } // a few headline numbers
  | { type: "facts"; items: [label: string, value: Text][] }
  | { type: "list"; items: Text[] }
  | QuoteBlock
  | EditBlock
  | CallBlock
  | AlignedBlock
  | { type: "code"; text: string } // text of ours with its line breaks
  | { type: "next"; label: string; command: string } // what to type after `hindcast`; terminal only
  | { type: "tree"; nodes: TreeNode[] }
  | FoldBlock
  | { type: "rule" } // between two results
  | { type: "columns"; columns: { title: Text; blocks: Block[] }[] }
  | { type: "transcript"; entries: TranscriptEntry[] }
  | TableBlock
  | ChartBlock;

export function quoted(text: string, tone?: Tone): Span {
  return { text, tone, quoted: true };
}

export function toned(tone: Tone, label: Label): Span {
  return { ...spanOf(label), tone };
}

export function counted(text: string, runs: RunsLink, tone?: Tone): Span {
  return { text, runs, tone };
}

/** A run's id, as a link to its first step. */
export function namedRun({ trajectory, key }: Omit<StepLink, "step">): Span {
  return { ...named(trajectory), link: { trajectory, key, step: 0 } };
}

export function named(text: string): Span {
  return { text, name: true };
}

/** A name that may hold a run's words. */
export function aliased(text: string, alias: string): Span {
  return { text, quoted: true, alias };
}

export function spanOf(label: Label): Span {
  return typeof label === "string" ? { text: label } : label;
}

export function stepLink({ trajectory, key, step }: StepLink, text = `step ${step}`): Span {
  return { text, link: { trajectory, key, step } };
}

/** A link that reads `7`, where a column or a list already says that it is a step. */
export function stepNumber(ref: StepLink): Span {
  return stepLink(ref, String(ref.step));
}

/** A flag's kind shows in its shape too, and not in its colour alone. */
export function flagSymbol(tone: Tone): string {
  return tone === "bad" ? "×" : tone === "warn" ? "▼" : tone === "accent" ? "◆" : "●";
}

/** The tone of a line of a diff, by its first character. */
export function diffTone(line: string): Tone | undefined {
  return line.startsWith("+") ? "good" : line.startsWith("-") ? "bad" : undefined;
}

export function spansOf(text: Text): Span[] {
  return [text].flat().map(spanOf);
}
