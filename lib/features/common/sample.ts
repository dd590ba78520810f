import type { Member } from "../../catalog/member.ts";
import type { RunSet } from "../../catalog/run_set.ts";
import { digestOf } from "../../model/digest.ts";
import type { Trajectory } from "../../model/trajectory.ts";

/** Runs in an order that has nothing to do with what they hold. It is the same each time, and as the set grows. */
export function inRandomOrder<Run extends { key: string }>(runs: readonly Run[], purpose = ""): Run[] {
  return runs.map((run) => ({ run, digest: digestOf(`${purpose}\n${run.key}`, 64) }))
    .sort((a, b) => a.digest < b.digest ? -1 : 1).map(({ run }) => run);
}

/** A set gives its runs file by file. One that no longer loads is left out, and is in the set's `skipped`. */
export async function loadInOrder(set: RunSet, members: Member[]): Promise<Trajectory[]> {
  const loaded = new Map(await Array.fromAsync(set.runs(members)));
  return members.flatMap((member) => loaded.get(member) ?? []);
}
