// What earlier runs leave for explaining later ones. A task that has stopped passing has nothing else to be held to.

import { digestOf } from "../../model/digest.ts";
import { deviationOf, differences, type Kind } from "../../motif/contrast/differences.ts";
import { expectedIn, noteOn } from "../../motif/contrast/compile.ts";
import type { Contrast } from "../../motif/declarative/types.ts";
import { sum } from "../../stats/mean.ts";
import { assign, type Candidate, populationOf } from "./candidate.ts";
import type { Observed } from "./observe.ts";
import { Contrasts, describeContrasts } from "./sources/contrasts.ts";
import { reasonName } from "./sources/reasons.ts";
import type { Cause, Precedent } from "./types.ts";

function signOf({ difference, tool, argument }: Kind): string {
  return digestOf(JSON.stringify([difference, tool, argument]), 12);
}

export function precedentIn(runs: readonly Observed[]): Precedent {
  const contrasts = new Contrasts(runs);
  const reasons = runs.flatMap(({ passed, reason }) => !passed && reason?.trim() ? reasonName(reason) : []);
  const signs = [
    ...contrasts.leads().map(({ kinds, steps }) =>
      [signOf(kinds[0]), populationOf(steps.keys()).failed] as const
    ),
    ...Array.from(Map.groupBy(reasons, (name) => name), ([name, { length }]) => [name, length] as const),
  ];
  return { norms: contrasts.steady(), failures: Object.fromEntries(signs.filter(([, failed]) => failed)) };
}

/** How many of the earlier runs failed with a cause's sign, whether or not it stood out among them. */
export function failuresWith({ failures }: Precedent, { basis, motif }: Cause): number {
  const signs = basis === "check" ? [motif.name] : motif.unlike?.map(signOf) ?? [];
  return sum([...new Set(signs)].map((sign) => failures[sign] ?? 0));
}

/** How the runs that are `left` differ from earlier passing runs. A norm is dropped where a run now passes without it. */
function precedentCandidates(
  left: readonly Observed[],
  runs: readonly Observed[],
  norms: readonly Contrast[],
): Candidate[] {
  const [among, passing] = [populationOf(runs), runs.filter(({ passed }) => passed)];
  return norms.map((norm): Candidate => {
    const deviationIn = ({ tasks, conduct }: Observed) => {
      const expected = expectedIn(norm, tasks);
      return expected && deviationOf(conduct, norm, expected);
    };
    const outdated = new Set(passing.filter(deviationIn).flatMap(({ tasks }) => tasks));
    const steps = left.flatMap((run): [Observed, number][] => {
      const deviation = outdated.has(run.tasks[0]) ? undefined : deviationIn(run);
      return deviation ? [[run, deviation.step]] : [];
    });
    const tasks = Object.fromEntries(Object.entries(norm.tasks).filter(([task]) => !outdated.has(task)));
    return {
      basis: "contrast",
      steps: new Map(steps),
      rank: differences.indexOf(norm.difference),
      among,
      evidence: (run) => ({ why: noteOn(norm, deviationIn(run)!, "the old passing runs") }),
      describe: () => describeContrasts([{ ...norm, tasks }]),
    };
  });
}

type Found = [cause: Candidate, members: Observed[]];

function joined([cause, members]: Found, [known, more]: Found): Found {
  const words = cause.describe();
  const unlike = words.motif.unlike!.concat(known.describe().motif.unlike!);
  return [{
    ...cause,
    among: known.among,
    steps: new Map([...known.steps, ...cause.steps]),
    evidence: (run) => (cause.steps.has(run) ? cause : known).evidence(run),
    describe: () => ({ ...words, motif: { ...words.motif, unlike } }),
  }, members.concat(more)];
}

/** Adds what earlier norms explain. A kind that the new runs show in other tasks too stays one cause. */
export function withPrecedent(own: Found[], runs: readonly Observed[], norms: readonly Contrast[]): Found[] {
  if (norms.length === 0) return own;
  // As among the new runs, a contrast may know more than a motif.
  const { motif: motifs = [], other = [] } = Object.groupBy(
    own,
    ([{ basis }]) => basis === "motif" ? basis : "other",
  );
  const settled = new Set(other.flatMap(([, members]) => members));
  const candidates = precedentCandidates(runs.filter((run) => !run.passed && !settled.has(run)), runs, norms);
  const members = assign([...candidates, ...motifs.map(([cause]) => cause)]);
  const signsOf = (cause: Candidate) =>
    cause.basis === "contrast" ? cause.describe().motif.unlike!.map(signOf) : [];
  const signs = other.map(([cause]) => signsOf(cause));
  candidates.forEach((candidate, at) => {
    const known: Found = [candidate, members.get(candidate)!];
    const same = signs.findIndex((each) => each.includes(signOf(norms[at])));
    if (same >= 0 && known[1].length > 0) other[same] = joined(other[same], known);
    else if (known[1].length > 1) other.push(known);
  });
  const taken = new Set(other.flatMap(([, members]) => members));
  return motifs.map(([cause, members]): Found => [cause, members.filter((run) => !taken.has(run))])
    .filter(([, { length }]) => length > 0).concat(other);
}
