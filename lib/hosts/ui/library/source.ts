import type { Catalog } from "../../../catalog/catalog.ts";
import type { LoadOptions, Runs } from "../../../features/common/load_options.ts";
import { collectRuns, oneRun, openRuns } from "../../../features/common/runs.ts";
import { StoredRefs } from "../../../load/sources/given.ts";
import type { ProgressOptions, Skipped } from "../../../model/result.ts";
import { runName } from "../../../model/run_name.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { inCall } from "../../../store/project.ts";
import { isRemote, refTo, type RunRef } from "../../../store/run_refs.ts";
import { ServedRuns } from "./served_runs.ts";

/** The runs that the server was given, as data that can cross to a worker. No request can name any other. */
export interface Source {
  names?: string[];
  refs?: RunRef[];
  loaded?: { runs: Trajectory[]; skipped: Skipped[] };
  options: LoadOptions;
}

function isOnDisk(source: unknown): source is string {
  return typeof source === "string" && source !== "-" && !isRemote(source);
}

/**
 * Files are read again as they change. What can be read only once, or only at a cost, is held in memory. The runs of
 * `last` or within a limit are fixed now, as they must not come to mean others.
 */
export async function sourceOf(runs: Runs, options: LoadOptions): Promise<Source> {
  const names = [runs].flat();
  const { cwd, score, turn, from, to, since, failed, where } = options;
  if (!names.every(isOnDisk)) return { loaded: await collectRuns(runs, options), options: { cwd } };
  if (options.limit !== undefined) {
    using set = await openRuns(runs, options);
    return { refs: set.members.map(refTo), options: { cwd, score, turn, from, to } };
  }
  const fixed = async (name: string) => /(^|:)last$/.test(name) ? runName(await oneRun(name, options)) : name;
  return {
    names: await Promise.all(names.map(fixed)),
    options: { cwd, score, turn, from, to, since, failed, where },
  };
}

/** The runs as they are now. They hold nothing to close, since the catalog is the caller's. */
export async function openSource(
  { names, refs, loaded, options }: Source,
  catalog: Catalog,
  progress: ProgressOptions = {},
): Promise<ServedRuns> {
  const call = inCall({ cwd: options.cwd });
  const runs = loaded
    ? Object.assign(loaded.runs, { skipped: loaded.skipped })
    : names ?? new StoredRefs(refs!);
  return new ServedRuns(await openRuns(runs, { ...options, ...call, ...progress }, { catalog }), call);
}
