import { displayable } from "../common/display.ts";
import { checkOptions } from "../common/options.ts";
import type { Experiment } from "../replay/types.ts";
import { chosenFix } from "./chosen_fix.ts";
import { type ApplyOptions, applyOptions } from "./options.ts";
import type { SourcePatch } from "./types.ts";

/**
 * Finds the text that a proven fix changes in the project's source, and gives the edit as a patch. It reads text
 * files and the strings of Python, JavaScript, TypeScript, JSON, YAML and TOML, and never chooses between two places.
 *
 * @param experiment An experiment, the start of a saved one's id, or `last`.
 *
 * @example
 * ```ts
 * import { applyFix, experiment } from "@hindcast/toolkit";
 *
 * Deno.writeTextFileSync("greeter.py", 'PROMPT = "You greet the guests of a hotel."\n');
 * const run = [
 *   { role: "system", content: "You greet the guests of a hotel." },
 *   { role: "user", content: "Greet me." },
 *   { role: "assistant", content: "HELLO" },
 * ];
 * const scripted = (_url: string, { body }: RequestInit) =>
 *   Response.json({ choices: [{ message: { content: `${body}`.includes("softly") ? "Hello" : "HELLO" } }] });
 * const proof = await experiment(run, { name: "shouting", description: "Shouts", match: { text: "HELLO" } }, {
 *   fixes: { name: "soft", appendSystem: "Speak softly." },
 *   model: "openai:scripted",
 *   fetch: scripted,
 * });
 * console.log((await applyFix(proof)).patch);
 * ```
 */
export async function applyFix(
  experiment: Experiment | string,
  options: ApplyOptions = {},
): Promise<SourcePatch> {
  options = checkOptions(options, applyOptions);
  const chosen = chosenFix(experiment, options);
  const { patchSource } = await import("./patch_source.ts");
  return displayable(await patchSource(chosen, options), options, () => import("./view.ts"));
}
