import { asString, isObject, type JsonObject } from "../model/json.ts";
import type { Interval } from "../model/result.ts";
import { excerpt } from "../model/text.ts";
import type { Block } from "./blocks.ts";
import { aliased, type Label, named, quoted, stepNumber, type Text } from "./spans.ts";
import * as block from "./build.ts";
import { exactly, interval } from "./format.ts";

/** Columns that say what a row is. Any other text may have come from a run. */
const LABELS = new Set(["severity", "role", "tool", "model", "format", "verdict"]);

/** Any other title may be a run's text too, as in a tally by error. */
const COMMON_TITLES = new Set([
  ...LABELS,
  ...`trajectory key source step steps thread motif note name value text error errors task task_id success reward
  score why count n runs hits calls cost tokens input output duration start end rate`.split(/\s+/),
]);

export function columnTitle(title: string, at: number): Label {
  return COMMON_TITLES.has(title) ? title : aliased(excerpt(title), `column ${at + 1}`);
}

function isInterval(value: unknown): value is Interval {
  return isObject(value) && [value.value, value.low, value.high].every((end) => typeof end === "number");
}

function fitsCell(value: unknown): boolean {
  return isInterval(value) || value instanceof Date ||
    (value !== "" && ["string", "number", "bigint", "boolean"].includes(typeof value));
}

function cell(row: JsonObject, name: string): Text {
  const { [name]: value, trajectory, key } = row;
  if (isInterval(value)) return interval(value, "number");
  if (value instanceof Date) return value.toJSON() ?? "";
  if (typeof value === "number") {
    return name === "step" && typeof trajectory === "string"
      ? stepNumber({ trajectory, key: asString(key), step: value })
      : exactly(value);
  }
  if (typeof value !== "string") return fitsCell(value) ? String(value) : "";
  if (name === "trajectory") return named(value);
  return LABELS.has(name) && /^[\w./:@-]*$/.test(value) ? excerpt(value) : quoted(excerpt(value));
}

/** Rows, such as some of a scan's hits, as a table of the columns that hold anything. */
export function rowsView(rows: JsonObject[]): Block[] {
  if (rows.length === 0) return [block.text("Nothing to show.")];
  const namesWhere = (test: (value: unknown) => boolean) =>
    new Set(rows.flatMap((row) => Object.keys(row).filter((name) => test(row[name]))));
  const [shown, numeric] = [namesWhere(fitsCell), namesWhere((value) => typeof value === "number")];
  // Where a row names its run, these only say so again.
  if (shown.has("trajectory")) { for (const name of ["key", "source"]) shown.delete(name); }
  const nested = namesWhere((value) => typeof value === "object" && value !== null && !fitsCell(value));
  const columns = [...shown].map((name, at): block.ColumnOf<JsonObject> => (
    {
      title: columnTitle(name, at),
      align: numeric.has(name) ? "right" : undefined,
      cell: (row) => cell(row, name),
    }
  ));
  const note = quoted(`Nested fields were left out: ${[...nested].join(", ")}.`, "muted");
  return block.all(block.tableOf(rows, columns), nested.size && block.text(note));
}

/** Single values under their names, such as a tally. */
export function pairsView(pairs: [name: string, value: unknown][]): Block[] {
  const align = pairs.every(([, value]) => typeof value === "number") ? "right" : undefined;
  return [block.tableOf(pairs, [
    { title: "name", fit: "wrap", cell: ([name], at) => aliased(excerpt(name), `name ${at + 1}`) },
    { title: "value", align, cell: ([, value]) => cell({ value }, "value") },
  ])];
}
