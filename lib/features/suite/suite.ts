import { displayable } from "../common/display.ts";
import { checkOptions } from "../common/options.ts";
import { type SuiteOptions, suiteOptions } from "./options.ts";
import type { SuiteResult } from "./result.ts";
import type { Suite } from "./types.ts";

/**
 * Runs an agent over tasks, variants and repeats, as `hindcast eval` does, and records and checks each try. The
 * result has a grid of tasks by variants, and can be given to any other function as runs.
 *
 * @param suite The path of a YAML file, or the same as an object.
 *
 * @example
 * ```ts
 * import { runSuite } from "@hindcast/toolkit";
 *
 * const { grid } = await runSuite({
 *   command: [Deno.execPath(), "eval", 'console.log(Deno.env.get("HINDCAST_INPUT").toUpperCase())'],
 *   tasks: [{ id: "shout", input: "hello", expected: "HELLO" }],
 *   check: { equals: "{{expected}}" },
 *   repeat: 2,
 * });
 * console.log(grid.variants[0].passed); // 2
 * ```
 */
export async function runSuite(suite: string | Suite, options: SuiteOptions = {}): Promise<SuiteResult> {
  options = checkOptions(options, suiteOptions);
  const { evaluate } = await import("./evaluate.ts");
  return displayable(await evaluate(suite, options), options, () => import("./view.ts"));
}
