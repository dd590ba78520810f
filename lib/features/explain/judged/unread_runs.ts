import type { Member } from "../../../catalog/member.ts";
import type { RunSet } from "../../../catalog/run_set.ts";
import { stepRefOf } from "../../../model/run_name.ts";
import { compileMotif } from "../../../motif/declarative/compile.ts";
import { scanRun } from "../../../motif/scan_run.ts";
import type { JudgedCause } from "./types.ts";

/** A pattern that agrees with the judge is free, so it also sorts the runs that were not in the sample. */
export async function addUnreadRuns(causes: JudgedCause[], set: RunSet, unread: Member[]): Promise<void> {
  const byName = new Map(
    causes.filter(({ motif }) => !motif.question).map((cause) => [cause.motif.name, cause]),
  );
  const patterns = Array.from(byName.values(), ({ motif }) => compileMotif(motif));
  if (!patterns.length) return;
  for await (const [, run] of set.runs(unread)) {
    const [first] = scanRun(run, patterns).hits;
    if (!first) continue;
    const why = "The judge did not read this run, but its pattern matches here.";
    byName.get(first.motif)!.runs.push({ ...stepRefOf(run, first.step), why, quote: first.note });
  }
}
