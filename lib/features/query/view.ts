import { count, excerpt } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import { named, quoted, stepNumber, type Text, toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { exactly } from "../../render/format.ts";
import { skippedBlocks } from "../../render/left_out.ts";
import { columnTitle } from "../../render/rows.ts";
import type { QueryResult, QueryRow } from "./types.ts";

const MOST_ROWS = 200;
const LONGEST_CELL = 300;

function cellOf(row: QueryRow, name: string): Text {
  const { [name]: value, trajectory } = row;
  if (value === null) return toned("muted", "null");
  if (typeof value === "number") {
    if (name === "step" && typeof trajectory === "string") return stepNumber({ trajectory, step: value });
    return exactly(value);
  }
  return name === "trajectory"
    ? { ...named(value), link: { trajectory: value, step: 0 } }
    : quoted(excerpt(value, LONGEST_CELL));
}

export function rowTable(columns: string[], rows: QueryRow[]): Block {
  const isNumeric = (name: string) => rows.some((row) => typeof row[name] === "number");
  return block.tableOf(
    rows,
    columns.map((title, at) => ({
      title: columnTitle(title, at),
      align: isNumeric(title) ? "right" : undefined,
      cell: (row) => cellOf(row, title),
    })),
  );
}

function queryView({ columns, rows, skipped }: QueryResult): Block[] {
  const rest = rows.length > MOST_ROWS
    ? `, of which the first ${MOST_ROWS} are shown; the result's JSON has them all`
    : "";
  const table = rowTable(columns, rows.slice(0, MOST_ROWS));
  return [table, block.remark(`${count(rows.length, "row")}${rest}.`), ...skippedBlocks(skipped)];
}

export const views = { query: queryView };
