// The saved annotations, as pages need them.

import { annotatedRuns } from "../../catalog/annotations.ts";
import type { Member } from "../../catalog/member.ts";
import type { StepVerdict } from "../../features/annotations/review.ts";
import type { Remarks } from "../../features/inspect/view/marks.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { projectMotifs } from "../../motif/open_motifs.ts";
import { annotatedNames, PLAIN_MISTAKE, readAnnotations } from "../../store/annotations.ts";
import type { PageRequest } from "./page_request.ts";

export type StepAnnotation = NonNullable<Remarks["annotations"]>[number];

/** What a step can be annotated as. */
export async function annotationNames({ runs }: PageRequest): Promise<string[]> {
  const names = [...await projectMotifs(runs.call), ...annotatedNames(runs.set.project.store)];
  return [...new Set([PLAIN_MISTAKE, ...names.sort()])];
}

export async function annotationsOn(
  { runs: { set } }: PageRequest,
  member: Member,
  run: Trajectory,
  motifs = annotatedNames(set.project.store),
): Promise<StepAnnotation[]> {
  const saved = motifs.flatMap((motif) =>
    readAnnotations(set.project.store, motif).annotations.map((each) => ({ ...each, motif }))
  );
  const { place } = await annotatedRuns(set.with([member]), saved);
  return place(run).flatMap(({ annotation: { motif, hit, note }, index: step }) =>
    step === undefined ? [] : { step, motif, hit, note }
  );
}

/** A motif's annotations on the served runs. Only a run with sub-agents is read, since its steps may have moved. */
export async function verdictsOn(
  request: PageRequest,
  motif: string,
): Promise<(StepVerdict & { note?: string })[]> {
  const { runs, library } = request;
  const found = await runs.locate(readAnnotations(runs.set.project.store, motif).annotations);
  const byRun = [...Map.groupBy(found.keys(), (saved) => found.get(saved)!)];
  const verdicts = await Array.fromAsync(byRun, async ([member, saved]) => {
    const mayHaveMoved = member.log.origin.files?.parts.length || saved.some(({ key }) => !key);
    const placed = mayHaveMoved
      ? await annotationsOn(request, member, (await library.read(runs, member)).run, [motif])
      : saved;
    return placed.map(({ step, hit, note }) => ({ key: member.key, step, hit, note }));
  });
  return verdicts.flat();
}
