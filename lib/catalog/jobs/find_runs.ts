// One source's runs through a job.

import { HindcastError } from "../../model/error.ts";
import type { ProgressOptions, Skipped } from "../../model/result.ts";
import { count } from "../../model/text.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { isWrittenSince } from "../../load/since.ts";
import type { Bundle } from "../../load/format.ts";
import { UnreadableInput } from "../../load/read.ts";
import type { FileSelection, Selection } from "../../load/sources/selection.ts";
import { mapIndexed } from "./indexed.ts";
import { type JobOptions, JobRunner, type Mapped, type RunHead } from "./job.ts";
import { summaryJob } from "./summary_job.ts";

export interface MapContext extends ProjectOptions, ProgressOptions {
  skipped: Skipped[];
  /** Whether the caller may stop before the end, so that reading ahead would be wasted. */
  stopsEarly: boolean;
  /** Files that were last written before this are not read. */
  since?: Date;
}

/** A run that is read, or a job's value for one from a worker or the index. */
export type Found<Value> = { run: Trajectory } | Mapped<Value>;

function isWanted({ only }: Selection, { id, source = "" }: RunHead): boolean {
  return !only || Boolean(only.get(source)?.has(id));
}

/** The one of several things whose id is `pick`, or else starts with it. */
function picked<Item>(items: Item[], idOf: (item: Item) => string, { name, pick = "" }: Selection): Item {
  const matches = items.filter((item) => idOf(item).startsWith(pick));
  const found = matches.find((item) => idOf(item) === pick) ?? matches[0];
  if (!found) {
    throw new HindcastError(
      `${name} has no run whose id starts with "${pick}"; "hindcast ls" lists its runs.`,
    );
  }
  const ids = [...new Set(matches.map(idOf))];
  if (idOf(found) === pick || ids.length === 1) return found;
  const some = `${ids.slice(0, 5).join(", ")}${ids.length > 5 ? ", …" : ""}`;
  throw new HindcastError(
    `${name} has ${count(ids.length, "run")} whose id starts with "${pick}": ${some}`,
  );
}

/** The bundle that holds the picked run, found from summaries so that no other is read in full. */
async function pickedBundle(
  selection: Selection & FileSelection,
  { score, prices }: JobOptions,
  context: MapContext,
): Promise<Bundle> {
  const { name, bundles } = selection;
  const results = await mapIndexed(new JobRunner(summaryJob, { score, prices }), name, bundles, context);
  const heads = results.flatMap(({ runs }, place) =>
    runs.filter(({ head }) => isWanted(selection, head)).map(({ head }) => ({
      id: head.id,
      bundle: bundles[place],
    }))
  );
  return picked(heads, ({ id }) => id, selection).bundle;
}

async function* readSerially(
  runner: JobRunner<unknown>,
  selection: Selection,
  { skipped, onProgress, since }: MapContext,
): AsyncGenerator<Trajectory> {
  if ("inputs" in selection) {
    for await (const input of selection.inputs()) {
      yield* runner.read(input, selection.reopens ? input.name : undefined);
    }
    return;
  }
  const total = selection.bundles.length;
  for (const [done, bundle] of selection.bundles.entries()) {
    try {
      if (isWrittenSince(bundle, since)) yield* runner.readBundle(bundle);
    } catch (error) {
      if (selection.named || !(error instanceof UnreadableInput)) throw error;
      skipped.push(error.skipped);
    }
    if (total > 1) onProgress?.({ unit: "files", done: done + 1, total });
  }
}

async function readPicked(
  runner: JobRunner<unknown>,
  selection: Selection,
  context: MapContext,
): Promise<Trajectory> {
  const narrowed = "bundles" in selection && selection.bundles.length > 1
    ? { ...selection, bundles: [await pickedBundle(selection, runner.options, context)], named: true }
    : selection;
  const matches: Trajectory[] = [];
  for await (const run of readSerially(runner, narrowed, context)) {
    if (!isWanted(selection, run)) continue;
    if (run.id === selection.pick) return run;
    if (run.id.startsWith(selection.pick ?? "")) matches.push(run);
  }
  return picked(matches, ({ id }) => id, selection);
}

/** The newest log that has a reply; a session that was only opened and closed is not what `last` means. */
async function readNewest(
  runner: JobRunner<unknown>,
  selection: Selection,
  context: MapContext,
): Promise<Trajectory> {
  const skipped: Skipped[] = [];
  let newest: Trajectory | undefined;
  for await (const run of readSerially(runner, selection, { skipped, stopsEarly: true })) {
    newest ??= run;
    if (run.format !== "claude-code" || run.steps.some(({ role }) => role === "assistant")) {
      newest = run;
      break;
    }
  }
  const damaged = skipped.find(({ format }) => format);
  if (damaged || !newest) throw new UnreadableInput(damaged ?? skipped[0]);
  context.skipped.push(...skipped);
  return newest;
}

async function* everyRun<Value>(
  runner: JobRunner<Value>,
  selection: Selection,
  context: MapContext,
): AsyncGenerator<Found<Value>> {
  if (!runner.job.pure || context.stopsEarly || "inputs" in selection) {
    for await (const run of readSerially(runner, selection, context)) yield { run };
    return;
  }
  for (const { runs, skipped } of await mapIndexed(runner, selection.name, selection.bundles, context)) {
    if (skipped && selection.named) throw new UnreadableInput(skipped);
    if (skipped) context.skipped.push(skipped);
    yield* runs;
  }
}

async function* onlySaved<Value>(
  found: AsyncIterable<Found<Value>>,
  only: Map<string, Set<string>>,
  { skipped, since }: MapContext,
): AsyncGenerator<Found<Value>> {
  const missing = structuredClone(only);
  for await (const item of found) {
    const { id, source = "" } = "run" in item ? item.run : item.head;
    if (missing.get(source)?.delete(id)) yield item;
  }
  if (since) return;
  for (const { source } of skipped) missing.delete(source);
  for (const [source, ids] of missing) {
    for (const id of ids) skipped.push({ source, reason: `it no longer holds the run ${id}.` });
  }
}

export async function findRuns<Value>(
  runner: JobRunner<Value>,
  selection: Selection,
  context: MapContext,
): Promise<Iterable<Found<Value>> | AsyncIterable<Found<Value>>> {
  if (selection.pick !== undefined) {
    return [{ run: await readPicked(runner, selection, { ...context, since: undefined }) }];
  }
  if (selection.newest) return [{ run: await readNewest(runner, selection, context) }];
  const found = everyRun(runner, selection, context);
  return selection.only ? onlySaved(found, selection.only, context) : found;
}
