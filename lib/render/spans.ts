import type { StepRef } from "../model/trajectory.ts";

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
