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

/** A result as a build shows it. Its text is raw: each writer redacts and escapes it. */
export interface CiReport {
  command: string;
  status: Status;
  verdict: string;
  cases: Case[];
  table?: { columns: string[]; rows: string[][] };
  notes: string[];
}

export function firstLines(lines: string[], most: number): string[] {
  return lines.length > most ? [...lines.slice(0, most), `… and ${lines.length - most} more`] : lines;
}

export function warningsOf(runs: { id: string; warnings?: string[] }[]): string[] {
  return runs.flatMap(({ id, warnings = [] }) => warnings.map((warning) => `${id}: ${warning}`));
}
