import type { TranscriptEntry } from "./blocks.ts";

/** The positions worth keeping when not all fit: findings, both ends, the findings' neighbours, then errors. */
export function positionsToKeep(entries: TranscriptEntry[], limit: number): number[] {
  const all = [...entries.keys()];
  if (all.length <= limit) return all;
  const flagged = all.filter((at) => entries[at].flags.length > 0);
  const findings = flagged.filter((at) => entries[at].flags.some(({ note }) => note !== undefined));
  const ends = all.slice(0, limit).flatMap((at) => [at, all.length - 1 - at]);
  const near = findings.flatMap((at) => [at - 1, at + 1, at - 2]).filter((at) => at in entries);
  const ranked = new Set([...findings, ...ends.slice(0, limit / 4), ...near, ...flagged, ...ends]);
  return [...ranked].slice(0, limit).sort((a, b) => a - b);
}
