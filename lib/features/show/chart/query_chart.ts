import type * as Plot from "@observablehq/plot";
import { HindcastError } from "../../../model/error.ts";
import { PALETTE } from "../../../render/html/style.ts";
import type { QueryResult, QueryRow } from "../../query/types.ts";

/** Bars for names, a line for dates, and dots for numbers. */
export function queryChart(plot: typeof Plot, { columns, rows }: QueryResult): object {
  if (rows.length === 0) return { marks: [plot.text(["No rows"], { frameAnchor: "middle" })] };
  const isNumeric = (name: string) => rows.some((row) => typeof row[name] === "number");
  const value = columns.slice(1).find(isNumeric);
  if (!value) {
    throw new HindcastError("A chart of a query needs a column to draw by, then a column of numbers.");
  }
  const [by] = columns;
  const colour = columns.slice(1).find((name) => !isNumeric(name));
  const ink = colour ?? PALETTE[0];
  const color = { legend: colour !== undefined };
  if (isNumeric(by)) return { color, marks: [plot.dot(rows, { x: by, y: value, stroke: ink })] };
  if (rows.every((row) => /^\d{4}-\d\d/.test(String(row[by])))) {
    const x = (row: QueryRow) => new Date(String(row[by]));
    return {
      color,
      y: { zero: true },
      marks: [plot.lineY(rows, { x, y: value, stroke: ink, sort: x, marker: "dot" })],
    };
  }
  const domain = [...new Set(rows.map((row) => row[by]))];
  const marks = [plot.barX(rows, { y: by, x: value, fill: ink })];
  return { color, marks, y: { domain, label: null } };
}
