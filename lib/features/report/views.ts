import { HindcastError } from "../../model/error.ts";
import { isObject, type JsonObject } from "../../model/json.ts";
import { listingOf } from "../../model/listing.ts";
import type { Skipped } from "../../model/result.ts";
import { isTrajectory } from "../../model/steps.ts";
import type { Step } from "../../model/trajectory.ts";
import type { Block } from "../../render/blocks.ts";
import { catalogViews } from "../../render/catalog/views.ts";
import { compareViews } from "../diff/view/views.ts";
import { healthView } from "../diagnose/view/health.ts";
import { diagnoseViews } from "../diagnose/view/views.ts";
import { exportViews } from "../../render/export/views.ts";
import { liveViews } from "../../render/live/views.ts";
import { candidatesView } from "../mine/view.ts";
import { motifViews } from "../../render/motif/views.ts";
import { replayViews } from "../replay/view/views.ts";
import { rowsView } from "../../render/rows.ts";
import { runViews } from "../inspect/view/views.ts";
import { setupViews } from "../../render/setup/views.ts";

/** One view for each kind of result. */
const views: Record<string, (result: never) => Block[]> = {
  ...catalogViews,
  ...compareViews,
  ...diagnoseViews,
  ...exportViews,
  ...liveViews,
  ...motifViews,
  ...replayViews,
  ...runViews,
  ...setupViews,
};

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
  if (have("first", "last", "tokens")) return diagnoseViews.chapters(parts as never);
  if (have("name", "match", "evidence")) return candidatesView(parts as never);
  return rowsView(parts);
}

/** The view of a result or any part of one, of a run or a step, or of a list of any of these. */
export function blocksOf(value: unknown): Block[] {
  // A list, such as that of chapters, can have a kind too.
  const kind = String((value as { kind?: unknown } | undefined)?.kind);
  if (Object.hasOwn(views, kind)) return views[kind](value as never);
  if (isTrajectory(value)) return runViews.run(value);
  if (isStep(value)) return runViews.step(value);
  if (isRow(value)) return partsView([value]);
  if (!Array.isArray(value)) throw new HindcastError("Only runs, steps and Hindcast's results can be shown.");
  const { skipped } = value as { skipped?: Skipped[] };
  if ((value.length > 0 || skipped) && value.every(isTrajectory)) return blocksOf(listingOf(value, skipped));
  if (value.length === 0) return [{ type: "text", text: "Nothing to show." }];
  if (value.every(isRow)) return partsView(value);
  if (value.every(isStep)) return runViews.steps({ trajectory: "", steps: value, hits: [] });
  return value.flatMap((item, at): Block[] => at ? [{ type: "rule" }, ...blocksOf(item)] : blocksOf(item));
}
