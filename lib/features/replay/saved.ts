import { messageOf } from "../../model/error.ts";
import type { Skipped } from "../../model/result.ts";
import { count } from "../../model/text.ts";
import { readResult, readSamples, resultId, resultIds, type SavedKind } from "../../store/experiments.ts";
import { type ProjectOptions, storeFolder } from "../../store/project.ts";
import { addEmptyKeys, fromStored, renumberSteps } from "../../store/run_refs.ts";
import { displayable } from "../common/display.ts";
import { projectOptions } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import { withBest } from "./best.ts";
import { changeSources, citedSteps } from "./cited_steps.ts";
import type { Example, Experiment, ExperimentList, Replay, ReplayList } from "./types.ts";

const views = () => import("./view/views.ts");

type Saved = { experiment: Experiment; replay: Replay };

function read<Kind extends SavedKind>(kind: Kind, id: string, options: ProjectOptions): Saved[Kind] {
  const result = readResult(storeFolder(options), kind, id) as unknown as Saved[SavedKind];
  if (result.kind === "replay" && result.key === undefined) addEmptyKeys([result], []);
  if (result.kind === "experiment" && result.steps[0]?.key === undefined) {
    addEmptyKeys(citedSteps(result), result.steps.map(({ trajectory: id, source }) => ({ id, source })));
  }
  if (result.kind === "experiment") {
    // Early files hold no text of their fixes. A file names its best fix, which is found again here.
    for (const fix of result.fixes) fix.changes ??= [];
    Object.assign(result, withBest(result));
  }
  changeSources(result, (step) => fromStored(storeFolder(options), step));
  renumberSteps(storeFolder(options), citedSteps(result));
  if (result.kind === "replay") {
    for (const reply of [result.original, ...result.samples]) reply.index = result.step;
  }
  return displayable(result as Saved[Kind], options, views);
}

function readAll<Kind extends SavedKind>(kind: Kind, options: ProjectOptions): [Saved[Kind][], Skipped[]] {
  options = checkOptions(options, projectOptions);
  const [results, skipped]: [Saved[Kind][], Skipped[]] = [[], []];
  for (const id of resultIds(storeFolder(options), kind)) {
    try {
      results.push(read(kind, id, options));
    } catch (error) {
      skipped.push({ source: `${kind} ${id}`, reason: messageOf(error) });
    }
  }
  return [results, skipped];
}

function readNamed<Kind extends SavedKind>(kind: Kind, id: string, options: ProjectOptions): Saved[Kind] {
  options = checkOptions(options, projectOptions);
  return read(kind, resultId(storeFolder(options), kind, id), options);
}

/**
 * The experiments that were run in this project, the newest first.
 *
 * @example
 * ```ts
 * import { listExperiments } from "@hindcast/toolkit";
 *
 * for (const { id, motif, fixes } of listExperiments().experiments) console.log(id, motif, fixes.length);
 * ```
 */
export function listExperiments(options: ProjectOptions = {}): ExperimentList {
  const [experiments, skipped] = readAll("experiment", options);
  return displayable({ kind: "experiments", experiments, skipped }, { ...options }, views);
}

/**
 * A saved experiment, by the start of its id or as `last`.
 *
 * @example
 * ```ts
 * import { listExperiments, loadExperiment } from "@hindcast/toolkit";
 *
 * if (listExperiments().experiments.length) console.log(loadExperiment("last").fixes);
 * ```
 */
export function loadExperiment(id: string, options: ProjectOptions = {}): Experiment {
  return readNamed("experiment", id, options);
}

/**
 * The replays that were made in this project, the newest first.
 *
 * @example
 * ```ts
 * import { listReplays } from "@hindcast/toolkit";
 *
 * for (const { id, step, samples } of listReplays().replays) console.log(id, step, samples.length);
 * ```
 */
export function listReplays(options: ProjectOptions = {}): ReplayList {
  const [replays, skipped] = readAll("replay", options);
  return displayable({ kind: "replays", replays, skipped }, { ...options }, views);
}

/**
 * A saved replay, by the start of its id or as `last`.
 *
 * @example
 * ```ts
 * import { listReplays, loadReplay } from "@hindcast/toolkit";
 *
 * if (listReplays().replays.length) console.log(loadReplay("last").samples);
 * ```
 */
export function loadReplay(id: string, options: ProjectOptions = {}): Replay {
  return readNamed("replay", id, options);
}

/** A reply that an experiment paid for. One of the control has no `fix`. */
export type SavedReply = Omit<Example, "grade"> & Partial<Pick<Example, "grade">> & { fix?: string };

/** Every reply of a saved experiment, in the order of their arrival. */
export function savedReplies(
  id: string,
  options: ProjectOptions,
): { replies: SavedReply[]; skipped: Skipped[] } {
  const { samples, damaged } = readSamples(storeFolder(options), id);
  const reason = `${count(damaged, "line is", "lines are")} damaged.`;
  return {
    replies: samples as unknown as SavedReply[],
    skipped: damaged ? [{ source: `samples/${id}.jsonl`, reason }] : [],
  };
}
