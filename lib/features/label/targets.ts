// Finds the runs that the rows of a label sheet name.

import { basename, dirname, resolve } from "node:path";
import type { RunSet } from "../../catalog/run_set.ts";
import { statOf } from "../../load/folder.ts";
import { recordedBundles } from "../../load/sources/schemes.ts";
import { HindcastError, messageOf } from "../../model/error.ts";
import type { Skipped } from "../../model/result.ts";
import { ownId, runName } from "../../model/run_name.ts";
import type { Label, SavedLabel } from "../../store/labels.ts";
import { refTo, type RunRef } from "../../store/run_refs.ts";
import type { LoadOptions, Runs } from "../common/load_options.ts";
import { openRuns } from "../common/runs.ts";
import type { SheetRow } from "./sheet.ts";

/** A run that a label can find again. */
export type LabelTarget = RunRef & { key: string; source: string };

export function labelTargetsIn({ members }: RunSet): LabelTarget[] {
  return members.map((run) => {
    if (run.source !== undefined) return refTo(run) as LabelTarget;
    throw new HindcastError(
      `Run ${run.id} has no file, so a label could not find it again; save it to one first.`,
    );
  });
}

export async function findLabelTargets(
  given: Runs,
  options: LoadOptions,
  skipped: Skipped[],
): Promise<LabelTarget[]> {
  using set = await openRuns(given, options);
  for (const row of set.skipped) skipped.push(row);
  return labelTargetsIn(set);
}

/** The start of an id is looked for only among the runs that share this much of it. */
const START = 6;

/** Looks runs up by key, by id, by file name, or by the start of an id. */
function lookUpIn(runs: LabelTarget[]): (name: string) => LabelTarget[] {
  const byId = Map.groupBy(runs, (run) => ownId(run).normalize());
  const byKey = Map.groupBy(runs, ({ key }) => key);
  // An accent can be typed in one way and stored in another.
  const byFile = Map.groupBy(runs, ({ source }) => basename(source).normalize());
  const byStart = Map.groupBy(runs, (run) => ownId(run).slice(0, START));
  return (name) => {
    const exact = byKey.get(name) ?? byFile.get(name.normalize());
    if (exact) return exact;
    const found = byId.get(name.normalize()) ??
      (byStart.get(name.slice(0, START)) ?? (name.length < START ? runs : []))
        .filter((run) => ownId(run).startsWith(name));
    if (found.length <= 1) return found;
    throw new HindcastError(`"${name}" could be ${runName(found[0])} or ${runName(found[1])}; write which.`);
  };
}

/** Runs by their files' paths, and recorded ones by id. One at a time, each would read the whole store again. */
async function readTogether(names: string[], options: LoadOptions): Promise<Map<string, LabelTarget[]>> {
  const wanted = new Set(names);
  const recorded = recordedBundles({ cwd: options.cwd }).map(({ main }) => main)
    .filter((path) => wanted.has(basename(path).split(".")[0]));
  // Whatever fails here is tried again alone, where its row can be named.
  const read = (paths: string[]) => findLabelTargets(paths, options, []).catch(() => []);
  return new Map([
    ...Map.groupBy(await read(recorded), ownId),
    ...Map.groupBy(await read(names.filter((name) => statOf(name)?.isFile)), ({ source }) => source),
  ]);
}

/** `among` are runs that rows may name by id alone. Any row that names nothing stops the whole sheet. */
export async function resolveSheet(
  rows: SheetRow[],
  path: string,
  among: LabelTarget[],
  options: LoadOptions,
  skipped: Skipped[],
): Promise<SavedLabel[]> {
  const inScope = lookUpIn(among);
  const places = new Map<string, (name: string) => LabelTarget[]>();
  const pathOf = (name: string) =>
    [".", dirname(path)].map((folder) => resolve(options.cwd ?? ".", folder, name))
      .flatMap((place) => [place, place.normalize(), place.normalize("NFD")]).find(statOf);
  const sources = new Map<string, string>();
  const sourceOf = (name: string) => sources.getOrInsertComputed(name, () => pathOf(name) ?? name);
  const load = (name: string) => findLabelTargets(sourceOf(name), options, skipped);
  const known = await readTogether(rows.map(({ run }) => sourceOf(run)), options);
  // A file of many runs is read once, however many rows name a run in it.
  const find = async (name: string) => {
    const scoped = inScope(name);
    const ready = scoped.length ? scoped : known.get(sourceOf(name));
    if (ready) return ready;
    const [place, id] = name.split(/#(.+)/s);
    if (!id || statOf(resolve(options.cwd ?? ".", name))) return load(name);
    if (!places.has(place)) places.set(place, lookUpIn(await load(place)));
    const found = places.get(place)!(id);
    if (found.length) return found;
    throw new HindcastError(`${place} has no run "${id}".`);
  };

  const labelled = new Map<string, { line: number; run: LabelTarget; label: Label }>();
  for (const { run: name, label, line } of rows.filter(({ label }) => label.outcome || label.taskId)) {
    const runs = await find(name).catch((error) => {
      throw new HindcastError(`${path}:${line}: ${messageOf(error)}`);
    });
    for (const run of runs) {
      const earlier = labelled.get(run.key);
      const merged = { ...earlier?.label, ...label };
      if (earlier && JSON.stringify({ ...merged, ...earlier.label }) !== JSON.stringify(merged)) {
        throw new HindcastError(`${path}:${line}: run ${run.id} has another label on line ${earlier.line}.`);
      }
      labelled.set(run.key, { line, run, label: merged });
    }
  }
  return [...labelled.values()].map(({ run, label }) => ({ ...run, label }));
}
