import { existsSync } from "node:fs";
import { join } from "node:path";
import { type ProjectOptions, storeFolder } from "../../store/project.ts";
import { displayable } from "../common/display.ts";
import { projectOptions } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import type { AlertList } from "./types.ts";

/**
 * Lists the latest alerts that {@link watch} has raised in this project, whether or not it is still running.
 *
 * @example
 * ```ts
 * import { listAlerts } from "@hindcast/toolkit";
 *
 * const { alerts, open } = await listAlerts();
 * console.log(alerts.at(0)?.text, open);
 * ```
 */
export async function listAlerts(options: ProjectOptions = {}): Promise<AlertList> {
  options = checkOptions(options, projectOptions);
  const [{ INDEX_FILE, RunIndex }, { AlertLog }, { Monitors }] = await Promise.all([
    import("../../store/run_index.ts"),
    import("./alert_log.ts"),
    import("./monitors.ts"),
  ]);
  const store = storeFolder(options);
  // Asking creates no file.
  using index = new RunIndex(existsSync(join(store, INDEX_FILE)) ? store : undefined);
  const alerts = new AlertLog(index).alerts.reverse();
  const result: AlertList = { kind: "alerts", alerts, open: new Monitors(index).incidents };
  if (index.failure) throw index.failure;
  return displayable(result, options, () => import("./view.ts"));
}
