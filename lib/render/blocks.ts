import type { Interval } from "../model/result.ts";
import type { Role } from "../model/trajectory.ts";
import type { Label, StepLink, Text, Tone } from "./spans.ts";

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
