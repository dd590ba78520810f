import { hash } from "node:crypto";
import { dirname, relative, resolve, sep } from "node:path";
import { canonicalJson, withoutUndefined } from "../model/json.ts";
import { ownId } from "../model/run_name.ts";
import { stepAt } from "../model/steps.ts";
import type { Step, Trajectory } from "../model/trajectory.ts";
import { type Annotation, readAnnotations } from "../store/annotations.ts";
import { isName } from "../store/user_files.ts";

/** An annotation with the index that its step has now, which is absent if the step is gone. */
export interface PlacedAnnotation {
  annotation: Annotation;
  index?: number;
}

function digestOf({ role, text, toolCalls, decision }: Step): string {
  const content = canonicalJson([role, text, toolCalls.map(({ name, input }) => [name, input]), decision]);
  return hash("sha256", content).slice(0, 16);
}

/** Annotations are committed, so a path is relative, and a URL loses what could hold a token. */
function portableSource({ source }: Trajectory, store: string): string | undefined {
  if (source === undefined) return undefined;
  const url = /^https?:/.test(source) ? URL.parse(source) : null;
  if (url) return url.origin + url.pathname;
  // A captured run's file gains `.gz` when it closes; its id finds it either way.
  if (resolve(source).startsWith(store + sep)) return undefined;
  return /^\w{2,}:/.test(source) ? source : relative(dirname(store), source).replaceAll(sep, "/");
}

export function annotationOf(
  store: string,
  run: Trajectory,
  step: number,
  hit: boolean,
  note?: string,
): Annotation {
  const digest = digestOf(stepAt(run, step));
  const at = new Date().toISOString();
  return withoutUndefined({
    trajectory: ownId(run),
    source: portableSource(run, store),
    step,
    digest,
    hit,
    note,
    at,
  });
}

/** Finds each annotation's step in a run, following it if it has moved to one certain place. */
export function placeAnnotations(
  store: string,
  annotations: Annotation[],
  run: Trajectory,
): PlacedAnnotation[] {
  const [id, source] = [ownId(run), portableSource(run, store)];
  let digests: string[] | undefined;
  return annotations.filter(({ trajectory }) => trajectory === id).flatMap((annotation) => {
    const step = run.steps[annotation.step];
    if (step && digestOf(step) === annotation.digest) return [{ annotation, index: step.index }];
    if (annotation.source !== source) return [];
    digests ??= run.steps.map(digestOf);
    const index = digests.indexOf(annotation.digest);
    return [
      index >= 0 && index === digests.lastIndexOf(annotation.digest) ? { annotation, index } : { annotation },
    ];
  });
}

/** Gives the annotated steps of any run, for one motif. */
export function annotationsFor(
  store: string,
  motif: string,
): (run: Trajectory) => { step: number; hit: boolean; note?: string }[] {
  const annotations = isName(motif) ? readAnnotations(store, motif).annotations : [];
  return (run) =>
    placeAnnotations(store, annotations, run).flatMap(({ annotation: { hit, note }, index }) =>
      index === undefined ? [] : [withoutUndefined({ step: index, hit, note })]
    );
}
