import { isObject, type JsonObject } from "../model/json.ts";
import type { Interval } from "../model/result.ts";
import { excerpt } from "../model/text.ts";
import { type Block, named, quoted, stepNumber, type Text } from "./blocks.ts";
import * as block from "./build.ts";
import { interval, number } from "./format.ts";

/** Columns that say what a row is. Any other text may have come from a run. */
const LABELS = new Set(["motif", "severity", "role", "tool", "model", "format", "verdict"]);

function isInterval(value: unknown): value is Interval {
  return isObject(value) && [value.value, value.low, value.high].every((end) => typeof end === "number");
}

function fitsCell(value: unknown): boolean {
  return isInterval(value) || (value !== "" && ["string", "number", "boolean"].includes(typeof value));
}

function cell(row: JsonObject, name: string): Text {
  const { [name]: value, trajectory } = row;
  if (isInterval(value)) return interval(value, "number");
  if (typeof value === "number") {
    return name === "step" && typeof trajectory === "string"
      ? stepNumber({ trajectory, step: value })
      : number(value);
  }
  if (typeof value !== "string") return fitsCell(value) ? String(value) : "";
  if (name === "trajectory") return named(value);
  return LABELS.has(name) ? excerpt(value) : quoted(excerpt(value));
}

/** Rows, such as some of a scan's hits, as a table of the columns that hold anything. */
export function rowsView(rows: JsonObject[]): Block[] {
  const namesWhere = (test: (value: unknown) => boolean) =>
    new Set(rows.flatMap((row) => Object.keys(row).filter((name) => test(row[name]))));
  const [shown, numeric] = [namesWhere(fitsCell), namesWhere((value) => typeof value === "number")];
  const nested = namesWhere((value) => typeof value === "object" && value !== null && !isInterval(value));
  const columns = [...shown].map((title): block.ColumnOf<JsonObject> => (
    { title, align: numeric.has(title) ? "right" : undefined, cell: (row) => cell(row, title) }
  ));
  const note = quoted(`Nested fields were left out: ${[...nested].join(", ")}.`, "muted");
  return block.all(block.tableOf(rows, columns), nested.size && block.text(note));
}
