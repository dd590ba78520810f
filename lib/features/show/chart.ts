import type * as Plot from "@observablehq/plot";
import { projectRedactor } from "../../load/project.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { DISPLAY } from "../common/display.ts";
import { projectOptions } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import type { QueryResult } from "../query/types.ts";

/**
 * A chart of your own, for a notebook. It brings Observable Plot and the document that Plot draws on.
 *
 * @param draw Given Plot, returns marks, the options of `Plot.plot`, or what that gives. Or a query's result, which is drawn by its first two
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
      const { chartHtml } = await import("./chart/draw.ts");
      return { "text/plain": "A chart", "text/html": await chartHtml(draw, await projectRedactor(options)) };
    },
  };
}
