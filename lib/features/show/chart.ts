import type * as Plot from "@observablehq/plot";
import { projectRedactor } from "../../load/project_redactor.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { DISPLAY } from "../common/display.ts";
import { projectOptions } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";

/**
 * A chart of your own, for a notebook. It brings Observable Plot and the document that Plot draws on.
 *
 * @param draw Given Plot, returns the options of `Plot.plot`.
 *
 * @example
 * ```ts
 * import { chart } from "@hindcast/toolkit";
 *
 * const rows = [{ tool: "read", calls: 12 }, { tool: "edit", calls: 5 }];
 * chart((Plot) => ({ marks: [Plot.barX(rows, { y: "tool", x: "calls" })] }));
 * ```
 */
export function chart(draw: (plot: typeof Plot) => object, options: ProjectOptions = {}): object {
  options = checkOptions(options, projectOptions);
  return {
    async [DISPLAY]() {
      const [Plot, { plotText }, redact] = await Promise.all([
        import("@observablehq/plot"),
        import("../../render/html/figure.ts"),
        projectRedactor(options),
      ]);
      return { "text/plain": "A chart", "text/html": redact(plotText(draw(Plot))) };
    },
  };
}
