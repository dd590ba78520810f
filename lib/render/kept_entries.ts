import type { StepLine, TranscriptEntry } from "./blocks.ts";

export function linesOfEntry(entry: TranscriptEntry): StepLine[] {
  return [entry, ...entry.results];
}

/**
 * The positions worth keeping when not all fit: findings, both ends, the findings' neighbours, then errors. Cited
 * ones are kept whatever the limit.
 */
export function positionsToKeep(entries: TranscriptEntry[], limit: number): number[] {
  const all = [...entries.keys()];
  if (all.length <= limit) return all;
  const flagsAt = (at: number) => linesOfEntry(entries[at]).flatMap(({ flags }) => flags);
  const cited = all.filter((at) => entries[at].isCited);
  const flagged = all.filter((at) => flagsAt(at).length > 0);
  const findings = flagged.filter((at) => flagsAt(at).some(({ note }) => note !== undefined));
  const ends = all.slice(0, limit).flatMap((at) => [at, all.length - 1 - at]);
  const near = findings.flatMap((at) => [at - 1, at + 1, at - 2]).filter((at) => at in entries);
  const ranked = new Set([...cited, ...findings, ...ends.slice(0, limit / 4), ...near, ...flagged, ...ends]);
  return [...ranked].slice(0, Math.max(limit, cited.length)).sort((a, b) => a - b);
}

/** How many steps some entries hold. */
export function stepsIn(entries: (TranscriptEntry | undefined)[]): number {
  return entries.reduce((sum, entry) => sum + (entry ? 1 + entry.results.length : 0), 0);
}
