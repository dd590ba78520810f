import { HindcastError } from "../../model/error.ts";
import { isObject, type JsonObject } from "../../model/json.ts";
import { listingOf } from "../../model/listing.ts";
import type { Skipped } from "../../model/result.ts";
import { isStep, isTrajectory } from "../../model/steps.ts";
import { count, excerpt } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import { aliased, toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import type { ReportContent } from "../../render/html/report.ts";
import { pairsView, rowsView } from "../../render/rows.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { healthView } from "../diagnose/view/health.ts";
import { chaptersView } from "../diagnose/view/stages.ts";
import { runView } from "../inspect/view/run.ts";
import { stepView } from "../inspect/view/step.ts";
import { stepsView } from "../inspect/view/transcript.ts";
import { listView } from "../list/view.ts";
import { candidatesView } from "../mine/view.ts";
import { runSections } from "../report/findings.ts";
import { features } from "../table.ts";

const MOST_GROUPS = 100;

const modules = await Promise.all(Object.values(features).flat().map(({ views }) => views()));

/** Every feature's views, by the kind of result. */
const views: Record<string, (result: never) => Block[]> = Object.assign(
  {},
  ...modules.map(({ views }) => views),
);

/** An object with no view of its own. */
function isRow(value: unknown): value is JsonObject {
  return isObject(value) && !("kind" in value) && !isTrajectory(value) && !isStep(value) &&
    !(value instanceof Map);
}

function isPlain(value: unknown): boolean {
  return typeof value !== "object" || value === null;
}

/** A tally, or what `Object.groupBy` gives. */
function isGrouping(value: unknown): value is JsonObject {
  if (!isRow(value) || "first" in value) return false;
  const values = Object.values(value);
  return values.every((each) => typeof each === "number") || values.every(Array.isArray);
}

/** Values under their keys: a table, and for those that are no single value, a fold each. */
function groupsView(groups: [unknown, unknown][]): Block[] {
  if (groups.length === 0) return [block.text("Nothing to show.")];
  const nameOf = (key: unknown) =>
    isTrajectory(key) ? key.id : isPlain(key) ? String(key) : JSON.stringify(key);
  if (groups.every(([, value]) => isRow(value))) {
    return rowsView(groups.map(([key, row]) => ({ name: nameOf(key), ...row as JsonObject })));
  }
  if (groups.every(([, value]) => isPlain(value))) {
    return pairsView(groups.map(([key, value]) => [nameOf(key), value]));
  }
  const folds = groups.slice(0, MOST_GROUPS).map(([key, value], at) => {
    const size = Array.isArray(value) ? toned("muted", ` ${count(value.length, "item")}`) : "";
    const parts = anyBlocks(isPlain(value) ? [value] : value);
    return block.fold([aliased(excerpt(nameOf(key)), `group ${at + 1}`), size], parts, {
      open: groups.length < 3,
      hint: "its page",
    });
  });
  const rest = groups.length - folds.length;
  return block.all(folds, rest && block.remark(`${count(rest, "more group")} left out`));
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
  if (value instanceof Map) return groupsView([...value]);
  if (value instanceof Set) return anyBlocks([...value]);
  if (isGrouping(value)) return groupsView(Object.entries(value));
  if (isRow(value)) return partsView([value]);
  if (!Array.isArray(value)) throw new HindcastError("Only runs, steps and Hindcast's results can be shown.");
  const { skipped } = value as { skipped?: Skipped[] };
  if ((value.length > 0 || skipped) && value.every(isTrajectory)) return listView(listingOf(value, skipped));
  if (value.length === 0) return [block.text("Nothing to show.")];
  if (value.every(isPlain)) return rowsView(value.map((value) => ({ value })));
  if (value.every((item) => Array.isArray(item) && item.length === 2 && isPlain(item[0]))) {
    return groupsView(value);
  }
  if (value.every(isRow)) return partsView(value);
  if (value.every(isStep)) return stepsView({ trajectory: "", key: "", steps: value, hits: [] });
  return value.flatMap((item, at): Block[] => at ? [{ type: "rule" }, ...anyBlocks(item)] : anyBlocks(item));
}

/** Results in their order. Several runs go to the end, as a table and then one fold each. */
export async function pageContent(results: unknown, options: ProjectOptions): Promise<ReportContent> {
  if (!Array.isArray(results) || "kind" in results) return { blocks: anyBlocks(results) };
  const items = results.flatMap((item) => Array.isArray(item) && item.some(isTrajectory) ? item : [item]);
  const [runs, { skipped }] = [items.filter(isTrajectory), results as { skipped?: Skipped[] }];
  if (runs.length < 2) return { blocks: anyBlocks(items.length === 1 ? items[0] : items) };
  const others = items.filter((item) => !isTrajectory(item));
  const findings = others.length ? anyBlocks(others) : [];
  return {
    blocks: block.all(
      findings,
      others.length && { type: "rule" },
      anyBlocks(Object.assign(runs, { skipped })),
    ),
    sections: await runSections(runs, findings, options),
    runs: runs.length,
  };
}
