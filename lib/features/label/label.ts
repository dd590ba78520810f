import { resolve } from "node:path";
import * as z from "zod";
import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { LabelResult } from "../../model/listing.ts";
import type { Skipped } from "../../model/result.ts";
import { readTextIfExists } from "../../store/files.ts";
import { type SavedLabel, saveLabels } from "../../store/labels.ts";
import { storeFolder } from "../../store/project.ts";
import { displayable } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs, someRuns } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import { openRuns } from "../common/runs.ts";
import { findLabelTargets, labelTargetsIn, resolveSheet } from "./targets.ts";

/** What to set on runs. Whatever is left out stays as it was. */
export interface RunLabel {
  /** Whether the task was done. */
  success?: boolean;
  /** The score behind `success`. */
  reward?: number;
  /** Joins the runs of one task across sets. */
  taskId?: string | number;
}

const runLabel = z.strictObject({
  success: z.boolean(),
  reward: z.number(),
  taskId: z.union([z.string(), z.number()]),
})
  .partial();

/** Options of {@link importLabels}. */
export interface ImportLabelsOptions extends LoadOptions {
  /** Runs that the rows may name by id or file name alone. */
  among?: Runs;
}

function save(labels: SavedLabel[], skipped: Skipped[], options: LoadOptions): LabelResult {
  if (labels.length === 0) {
    throw new HindcastError(
      `There is no run to label.${skipped[0] ? ` ${skipped[0].source}: ${skipped[0].reason}` : ""}`,
    );
  }
  saveLabels(storeFolder(options), labels);
  const saved = labels.map(({ id, key, source, label }) => ({ id, key, source, ...label }));
  return displayable({ kind: "labels", labels: saved, skipped }, options, () => import("./view.ts"));
}

/**
 * Sets the outcome or task id of runs. Their files do not change: the label is kept in `.hindcast/`, and applies
 * whenever they are loaded in this project. A label of `null` removes the one that they have.
 *
 * @example
 * ```ts
 * import { labelRuns, loadTrajectory } from "@hindcast/toolkit";
 *
 * await Deno.writeTextFile("run.json", '[{ "role": "user", "content": "Say hello." }]');
 * await labelRuns("run.json", { success: false, taskId: "hello" });
 * console.log((await loadTrajectory("run.json")).outcome);
 * ```
 */
export async function labelRuns(
  runs: Runs,
  label: RunLabel | null,
  options: LoadOptions = {},
): Promise<LabelResult> {
  options = checkOptions(options, loadOptions);
  const { success, reward, taskId: given = "" } = checkOptions(label ?? {}, runLabel);
  const taskId = String(given) || undefined;
  if (label !== null && success === undefined && (!taskId || reward !== undefined)) {
    throw new HindcastError("A label needs an outcome (success: true or false), a task id, or both.");
  }
  const outcome = success === undefined ? undefined : withoutUndefined({ success, reward });
  const fields = withoutUndefined({ outcome, taskId });
  using set = await openRuns(runs, options);
  // Clearing a file's labels also clears those whose runs it has lost.
  const targets = [...labelTargetsIn(set), ...label === null ? set.lostLabels : []];
  return save(targets.map((run) => ({ ...run, label: fields })), set.skipped, options);
}

/**
 * Labels runs from a CSV file with the columns `run`, `outcome` and `task`. If any row is wrong, none is saved.
 *
 * @example
 * ```ts
 * import { importLabels } from "@hindcast/toolkit";
 *
 * await Deno.writeTextFile("run.json", '[{ "role": "user", "content": "Say hello." }]');
 * await Deno.writeTextFile("labels.csv", "run,outcome,task\nrun.json,pass,hello\n");
 * console.log((await importLabels("labels.csv")).labels);
 * ```
 */
export async function importLabels(path: string, options: ImportLabelsOptions = {}): Promise<LabelResult> {
  options = checkOptions(options, loadOptions.extend({ among: someRuns.optional() }));
  const text = readTextIfExists(resolve(options.cwd ?? ".", path));
  if (text === undefined) throw new HindcastError(`${path}: no such file.`);
  const rows = (await import("./sheet.ts")).parseLabelSheet(text, path);
  const skipped: Skipped[] = [];
  const among = options.among ? await findLabelTargets(options.among, options, skipped) : [];
  return save(await resolveSheet(rows, path, among, options, skipped), skipped, options);
}
