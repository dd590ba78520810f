import { displayable } from "../common/display.ts";
import { checkOptions } from "../common/options.ts";
import { type SuiteOptions, suiteOptions } from "./options.ts";
import type { SuiteResult } from "./result.ts";
import type { Suite } from "./types.ts";

/**
 * Runs an agent over tasks, variants and repeats, as `hindcast eval` does, and records and checks each try. The
 * result has a grid of tasks by variants, and can be given to any other function as runs.
 *
 * In a file of tasks with no `input`, a column called `prompt`, `question`, `query` or `instruction` is
 * taken. Values such as `007` stay as they were typed. An input may have 128,000 bytes.
 *
 * Ten tries in a row that the provider spoils stop the suite. A stopped suite starts over if the suite, a
 * script that it names or a file that git tracks has changed. What a try started is ended with it, even if
 * Hindcast is killed. Two things can escape: a daemon that leaves its process group and its parent at once,
 * and a command that was being started in the instant of a SIGKILL.
 *
 * Against a baseline, it makes two rounds of every task, goes on until a sequential (triangular) test of all
 * tasks has its verdict, and repeats further only the tasks in doubt. Mistakes, tokens and cost are compared
 * on those fewer rounds.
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
