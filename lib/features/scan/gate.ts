import { EMPTY_FILE, HindcastError } from "../../model/error.ts";
import type { Severity } from "../../model/motif.ts";
import { count } from "../../model/text.ts";
import { atLeast, type ScanResult } from "../../motif/summary.ts";

/** The rule of every gate: it fails on a finding, and throws where passing would prove nothing. */
export function gateFails(
  { errors, skipped }: Pick<ScanResult, "errors" | "skipped">,
  found: boolean,
  unchecked?: string | false,
): boolean {
  const unread = skipped.filter(({ format }) => format);
  if (unread.length) {
    throw new HindcastError(
      `The gate could not read ${count(unread.length, "log")}: ${unread[0].source}: ${unread[0].reason}`,
    );
  }
  if (found) return true;
  if (unchecked) throw new HindcastError(unchecked);
  // This is what an agent leaves that died before its first line.
  const empty = skipped.find(({ source, reason }) => reason === EMPTY_FILE && source.endsWith(".jsonl"));
  if (empty) throw new HindcastError(`The gate cannot pass: ${empty.source} is empty.`);
  if (errors.length) {
    throw new HindcastError(`The gate cannot pass: motif ${errors[0].motif} failed: ${errors[0].message}`);
  }
  return false;
}

/** Whether a scan has a hit at `floor` or above. */
export function scanFails(scan: ScanResult, floor: Severity): boolean {
  const isEmpty = !scan.runs.some(({ steps }) => steps > 0) || !scan.motifs.length;
  const found = scan.hits.some(({ severity }) => atLeast(severity, floor));
  return gateFails(scan, found, isEmpty && "The gate has nothing to check.");
}
