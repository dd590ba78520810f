// Which of the new runs' causes of failure the old runs had too.

import { withoutUndefined } from "../../model/json.ts";
import type { Cause } from "../explain/types.ts";
import { digest } from "./profile.ts";
import type { SavedCause, Side } from "./side.ts";
import type { ComparedCause } from "./types.ts";

function savedCause({ name, basis, motif, runs }: Cause): SavedCause {
  const { name: motifName, description: _description, advice: _advice, ...pattern } = motif;
  // The motif of a check's reason may be empty, and is then like every other. Its name stands for the reason.
  const test = basis === "check" ? motifName : pattern;
  // Counts in a name differ from one set of runs to the next.
  return { name: digest(name.replace(/\d+/g, "0")), motif: digest(JSON.stringify(test)), runs: runs.length };
}

/** A side's causes, without their text. Undefined if they cannot be known. */
export async function savedCausesOf(
  { runs, savedCauses, findCauses }: Side,
): Promise<SavedCause[] | undefined> {
  if (runs.every(({ profile }) => profile.success !== false)) return [];
  return savedCauses ?? (await findCauses?.())?.map(savedCause);
}

export async function compareCauses(old: Side, causes: Cause[]): Promise<ComparedCause[]> {
  const earlier = causes.length ? await savedCausesOf(old) : [];
  const failed = old.runs.filter(({ profile }) => profile.success === false);
  return causes.map((cause) => {
    const [{ name, motif }, { use }] = [savedCause(cause), cause.motif];
    const same = earlier?.find((each) => each.name === name || each.motif === motif);
    // A known mistake may have been there without standing out as a cause.
    const hit = use === undefined
      ? 0
      : failed.filter(({ profile }) => Object.hasOwn(profile.hits, use)).length;
    const before = same?.runs ?? (hit || (earlier && 0));
    const [{ trajectory, step, why }] = cause.runs;
    return withoutUndefined({
      name: cause.name,
      runs: cause.runs.length,
      before,
      example: { trajectory, step, why },
    });
  });
}
