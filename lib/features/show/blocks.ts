import { HindcastError } from "../../model/error.ts";
import { isObject, type JsonObject } from "../../model/json.ts";
import { listingOf } from "../../model/listing.ts";
import type { Skipped } from "../../model/result.ts";
import { isTrajectory } from "../../model/steps.ts";
import type { Step } from "../../model/trajectory.ts";
import type { Block } from "../../render/blocks.ts";
import * as block from "../../render/build.ts";
import { rowsView } from "../../render/rows.ts";
import { healthView } from "../diagnose/view/health.ts";
import { chaptersView } from "../diagnose/view/stages.ts";
import { runView } from "../inspect/view/run.ts";
import { stepView } from "../inspect/view/step.ts";
import { stepsView } from "../inspect/view/transcript.ts";
import { listView } from "../list/view.ts";
import { candidatesView } from "../mine/view.ts";
import { runFolds } from "../report/findings.ts";
import { features } from "../table.ts";

const modules = await Promise.all(Object.values(features).flat().map(({ views }) => views()));

/** Every feature's views, by the kind of result. */
const views: Record<string, (result: never) => Block[]> = Object.assign(
  {},
  ...modules.map(({ views }) => views),
);

function isStep(value: unknown): value is Step {
  return isObject(value) && typeof value.index === "number" && Array.isArray(value.toolCalls);
}

/** An object with no view of its own. */
function isRow(value: unknown): value is JsonObject {
  return isObject(value) && !("kind" in value) && !isTrajectory(value) && !isStep(value);
}

/** A part of a result has no kind, so it is known by its fields. */
function partsView(parts: JsonObject[]): Block[] {
  const have = (...names: string[]) => parts.every((part) => names.every((name) => name in part));
  if (have("first", "last", "health", "signs")) return healthView(parts as never);
  if (have("first", "last", "tokens")) return chaptersView(parts as never);
  if (have("name", "match", "evidence")) return candidatesView(parts as never);
  return rowsView(parts);
}

/** The view of a result or any part of one, of a run or a step, or of a list of any of these. */
export function anyBlocks(value: unknown): Block[] {
  // A list, such as that of chapters, can have a kind too.
  const kind = String((value as { kind?: unknown } | undefined)?.kind);
  if (Object.hasOwn(views, kind)) return views[kind](value as never);
  if (isTrajectory(value)) return runView(value);
  if (isStep(value)) return stepView(value);
  if (isRow(value)) return partsView([value]);
  if (!Array.isArray(value)) throw new HindcastError("Only runs, steps and Hindcast's results can be shown.");
  const { skipped } = value as { skipped?: Skipped[] };
  if ((value.length > 0 || skipped) && value.every(isTrajectory)) return listView(listingOf(value, skipped));
  if (value.length === 0) return [block.text("Nothing to show.")];
  if (value.every(isRow)) return partsView(value);
  if (value.every(isStep)) return stepsView({ trajectory: "", key: "", steps: value, hits: [] });
  return value.flatMap((item, at): Block[] => at ? [{ type: "rule" }, ...anyBlocks(item)] : anyBlocks(item));
}

/** Results in their order. Several runs go to the end, as a table and then one fold each. */
export function pageBlocks(results: unknown): Block[] {
  if (!Array.isArray(results) || "kind" in results) return anyBlocks(results);
  const items = results.flatMap((item) => Array.isArray(item) && item.some(isTrajectory) ? item : [item]);
  const [runs, { skipped }] = [items.filter(isTrajectory), results as { skipped?: Skipped[] }];
  if (runs.length < 2) return items.length === 1 ? anyBlocks(items[0]) : anyBlocks(items);
  const others = items.filter((item) => !isTrajectory(item));
  return [
    ...others.length ? anyBlocks([...others, runs]) : anyBlocks(Object.assign(runs, { skipped })),
    ...runFolds(runs),
  ];
}
