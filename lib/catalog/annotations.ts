import { asFirstRelease, formerReadings } from "../load/first_release.ts";
import { statOf } from "../load/folder.ts";
import { fingerprintOf, openingOf, statedId, stemOf } from "../load/identity.ts";
import { digestOf } from "../model/digest.ts";
import { canonicalJson } from "../model/json.ts";
import { ownId } from "../model/run_name.ts";
import { stepAt } from "../model/steps.ts";
import type { Step, Trajectory } from "../model/trajectory.ts";
import type { SavedAnnotation } from "../store/annotations.ts";
import { placeName, refTo } from "../store/run_refs.ts";
import type { RunSet } from "./run_set.ts";

/** An annotation with the index that its step has now, which is absent if the step is gone. */
export interface PlacedAnnotation<Saved = SavedAnnotation> {
  annotation: Saved;
  index?: number;
}

function stepDigest({ role, text, toolCalls, decision }: Step): string {
  return digestOf(
    canonicalJson([role, text, toolCalls.map(({ name, input }) => [name, input]), decision]),
    16,
  );
}

function timeOf({ start, end }: Step): number | undefined {
  return start ?? end;
}

/** A recorded reply may have been annotated while it was still awaited. */
function hasDigest(step: Step, digest: string): boolean {
  return stepDigest(step) === digest ||
    (step.call !== undefined && stepDigest({ ...step, text: "", toolCalls: [] }) === digest);
}

function taskDigest({ task = "" }: Trajectory): string {
  return digestOf(task, 6);
}

export function annotationOf(run: Trajectory, step: number, hit: boolean, note?: string): SavedAnnotation {
  const content = openingOf(run.key) && { fingerprint: fingerprintOf(run) };
  const [digest, stepTime] = [stepDigest(stepAt(run, step)), timeOf(run.steps[step])];
  return {
    ...refTo({ ...run, ...content }),
    step,
    digest,
    ...stepTime !== undefined && { stepTime },
    task: taskDigest(run),
    hit,
    ...note && { note },
    at: new Date().toISOString(),
  };
}

/** Which runs of a set some annotations belong to. */
export interface AnnotatedRuns<Saved> {
  /** The keys of the runs that may have any. */
  keys: Set<string>;
  /** Those whose file is in the set, but no longer holds their run. */
  lost: Saved[];
  /** Finds each one's step in its run, following it if it has moved to one certain place. */
  place(run: Trajectory): PlacedAnnotation<Saved>[];
}

export async function annotatedRuns<Saved extends SavedAnnotation>(
  set: RunSet,
  annotations: Saved[],
): Promise<AnnotatedRuns<Saved>> {
  const { found, lost } = await set.finder.locate(annotations, annotations.length ? set.members : []);
  const byKey = Map.groupBy(annotations, (annotation) => found.get(annotation)?.key);
  const isOld = ({ key, source }: Saved) => !key && !(source && statOf(source));
  const unlocated = Map.groupBy([...byKey.get(undefined)?.filter(isOld) ?? [], ...lost], ({ id }) => id);
  const others = unlocated.size ? set.members.filter((member) => unlocated.has(ownId(member))) : [];
  // An id made from a run's position in its file can pass to another run, so it proves nothing.
  const keptIds = new Set(
    others.filter((run) => run.log.heads.length === 1 || statedId(ownId(run), stemOf(run.source ?? ""))).map((
      { key },
    ) => key),
  );
  return {
    keys: new Set([...found.values(), ...others].map(({ key }) => key)),
    lost,
    place(run) {
      let digests: string[] | undefined;
      let former: Trajectory | undefined;
      const placed = (annotation: Saved): PlacedAnnotation<Saved> => {
        const { step, digest, stepTime } = annotation;
        const before = annotation.key ? undefined : (former ??= asFirstRelease(run)).steps[step];
        const now = run.formerSteps?.[step] ?? step;
        if (
          before && now >= 0 && formerReadings(before, run.format).some((each) => stepDigest(each) === digest)
        ) {
          return { annotation, index: now };
        }
        const isIt = (each?: Step) => each && timeOf(each) === stepTime && hasDigest(each, digest);
        const timed = stepTime !== undefined &&
          (isIt(run.steps[step]) ? run.steps[step] : run.steps.find(isIt));
        if (timed) return { annotation, index: timed.index };
        if (run.steps[step] && hasDigest(run.steps[step], digest)) return { annotation, index: step };
        const index = (digests ??= run.steps.map(stepDigest)).indexOf(digest);
        return index >= 0 && index === digests.lastIndexOf(digest) ? { annotation, index } : { annotation };
      };
      // An annotation of format version 1 whose file is gone needs the same run id, and the same step at its index.
      // Any other follows an edited run only if its step has moved: if not, the file now holds another try.
      const belongs = ({ annotation, index }: PlacedAnnotation<Saved>) =>
        isOld(annotation)
          ? index === (run.formerSteps?.[annotation.step] ?? annotation.step)
          : index !== undefined && index !== annotation.step &&
            keptIds.has(run.key) && annotation.task === taskDigest(run) &&
            placeName(annotation.source!) === placeName(run.source ?? "");
      return [
        ...unlocated.get(ownId(run))?.map(placed).filter(belongs) ?? [],
        ...byKey.get(run.key)?.map(placed) ?? [],
      ];
    },
  };
}
