import type * as Plot from "@observablehq/plot";
import { projectRedactor } from "../../load/project.ts";
import { HindcastError } from "../../model/error.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { DISPLAY } from "../common/display.ts";
import { projectOptions } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import type { QueryResult, QueryRow } from "../query/types.ts";

/** Bars for names, a line for dates, and dots for numbers. */
function queryChart(plot: typeof Plot, { columns, rows }: QueryResult): object {
  if (rows.length === 0) return { marks: [plot.text(["No rows"], { frameAnchor: "middle" })] };
  const isNumeric = (name: string) => rows.some((row) => typeof row[name] === "number");
  const value = columns.slice(1).find(isNumeric);
  if (!value) {
    throw new HindcastError("A chart of a query needs a column to draw by, then a column of numbers.");
  }
  const [by] = columns;
  const colour = columns.slice(1).find((name) => !isNumeric(name));
  const color = { legend: colour !== undefined };
  if (isNumeric(by)) return { color, marks: [plot.dot(rows, { x: by, y: value, stroke: colour })] };
  if (rows.every((row) => /^\d{4}-\d\d/.test(String(row[by])))) {
    const x = (row: QueryRow) => new Date(String(row[by]));
    return {
      color,
      y: { zero: true },
      marks: [plot.lineY(rows, { x, y: value, stroke: colour, sort: x, marker: "dot" })],
    };
  }
  const domain = [...new Set(rows.map((row) => row[by]))];
  const longest = domain.reduce<number>((most, name) => Math.max(most, String(name).length), 0);
  const marks = [plot.barX(rows, { y: by, x: value, fill: colour })];
  return { color, marks, y: { domain, label: null }, marginLeft: 20 + 6 * Math.min(longest, 60) };
}

/**
 * A chart of your own, for a notebook. It brings Observable Plot and the document that Plot draws on.
 *
 * @param draw Given Plot, returns the options of `Plot.plot`. Or a query's result, which is drawn by its first two
 * columns, and coloured by its third.
 *
 * @example
 * ```ts
 * import { chart } from "@hindcast/toolkit";
 *
 * const rows = [{ tool: "read", calls: 12 }, { tool: "edit", calls: 5 }];
 * chart((Plot) => ({ marks: [Plot.barX(rows, { y: "tool", x: "calls" })] }));
 * ```
 */
export function chart(
  draw: ((plot: typeof Plot) => object) | QueryResult,
  options: ProjectOptions = {},
): object {
  options = checkOptions(options, projectOptions);
  return {
    async [DISPLAY]() {
      const [Plot, { plotText }, redact] = await Promise.all([
        import("@observablehq/plot"),
        import("../../render/html/figure.ts"),
        projectRedactor(options),
      ]);
      return {
        "text/plain": "A chart",
        "text/html": redact(plotText(typeof draw === "function" ? draw(Plot) : queryChart(Plot, draw))),
      };
    },
  };
}
