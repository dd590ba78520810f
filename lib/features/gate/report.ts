import { EMPTY_FILE } from "../../model/error.ts";
import { count } from "../../model/text.ts";
import type { ScanResult } from "../../motif/summary.ts";

/** How a gate ended: `error` where it could not check what it was asked to. */
export type Status = "passed" | "failed" | "error";

/** One thing that a gate looked at. */
export interface Case {
  name: string;
  status: Status;
  /** What was found, in one line. */
  message: string;
  evidence: string[];
}

export interface Table {
  columns: string[];
  rows: string[][];
}

/** A further part of a summary. One with nothing in it is left out. */
export interface Section {
  title: string;
  table?: Table;
  lines: string[];
}

/** A result as a build shows it. Its text is raw: each writer redacts and escapes it. */
export interface CiReport {
  command: string;
  status: Status;
  verdict: string;
  cases: Case[];
  table?: Table;
  sections?: Section[];
  notes: string[];
}

export function firstLines(lines: string[], most: number): string[] {
  return lines.length > most ? [...lines.slice(0, most), `… and ${lines.length - most} more`] : lines;
}

export function warningsOf(runs: { id: string; warnings?: string[] }[]): string[] {
  return runs.flatMap(({ id, warnings = [] }) => warnings.map((warning) => `${id}: ${warning}`));
}

type Gated = Pick<ScanResult, "errors" | "skipped">;

/** What a gate found, and why a pass would prove nothing, if that is so. */
interface GateFindings extends Omit<CiReport, "status"> {
  fails: boolean;
  unchecked?: string | false;
}

/** Why a gate can neither pass nor fail. */
function obstacleOf({ errors, skipped }: Gated, { fails, unchecked }: GateFindings): string | undefined {
  const unread = skipped.filter(({ format }) => format);
  if (unread.length) {
    return `The gate could not read ${count(unread.length, "log")}: ${unread[0].source}: ${unread[0].reason}`;
  }
  if (fails) return undefined;
  if (unchecked) return unchecked;
  // An agent that died before its first line leaves an empty log.
  const empty = skipped.find(({ source, reason }) => reason === EMPTY_FILE && source.endsWith(".jsonl"));
  if (empty) return `The gate cannot pass: ${empty.source} is empty.`;
  return errors[0] && `The gate cannot pass: motif ${errors[0].motif} failed: ${errors[0].message}`;
}

/** The one rule of every gate, so that files, exit statuses and assertions never disagree. */
export function gateReport(result: Gated, findings: GateFindings): CiReport {
  const notes = [
    ...result.errors.map(({ motif, message }) => `Motif ${motif} failed: ${message}`),
    ...result.skipped.map(({ source, reason }) => `Skipped ${source}: ${reason}`),
    ...findings.notes,
  ];
  const message = obstacleOf(result, findings);
  // What could not be checked is still said where something else is the verdict.
  if (findings.unchecked && findings.unchecked !== message) notes.unshift(findings.unchecked);
  if (!message) return { ...findings, notes, status: findings.fails ? "failed" : "passed" };
  const gate: Case = { name: "gate", status: "error", message, evidence: [] };
  return { ...findings, notes, status: "error", verdict: message, cases: [gate, ...findings.cases] };
}
