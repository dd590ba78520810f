import { aNumber, checkedOptions } from "../../model/option_check.ts";
import { stepAt } from "../../model/steps.ts";
import type { IsolationOptions } from "../../isolate/sandbox.ts";
import { replayStep } from "./replay_step.ts";
import type { Replay } from "./types.ts";
import { checkCount } from "../../send/sender.ts";
import { displayable } from "../common/display.ts";
import type { Runs } from "../load/load.ts";
import { type FixSource, openFix } from "../../fix/open_fix.ts";
import { aNameOrObject, ISOLATION, SAMPLING } from "../common/option_types.ts";
import { oneRun } from "../common/runs.ts";
import { openSampler, type SamplingOptions } from "./open_sampler.ts";

const DEFAULT_MAX_CALLS = 50;

/** Options of {@link replay}. */
export interface ReplayOptions extends SamplingOptions, IsolationOptions {
  /** How many fresh replies to get. Defaults to 1. */
  samples?: number;
  /** An edit to make to the request first. */
  fix?: FixSource;
}

/**
 * Sends the conversation up to a reply again, and gives fresh replies in its place. It runs no tool, and makes at
 * most 50 calls unless `maxCalls` says otherwise.
 *
 * @example
 * ```ts
 * import { replay } from "@hindcast/toolkit";
 *
 * const run = [{ role: "user", content: "What is 2 + 2?" }, { role: "assistant", content: "5" }];
 * const scripted = () => Response.json({ choices: [{ message: { content: "4" } }] });
 * const { samples } = await replay(run, 1, {
 *   samples: 2,
 *   fix: { name: "careful", hint: "Check your sum." },
 *   model: "openai:scripted",
 *   fetch: scripted,
 * });
 * console.log(samples.map((sample) => sample.text));
 * ```
 */
export async function replay(run: Runs, step: number, options: ReplayOptions = {}): Promise<Replay> {
  options = checkedOptions(options, { ...SAMPLING, ...ISOLATION, samples: aNumber, fix: aNameOrObject });
  const samples = checkCount("samples", options.samples ?? 1, 1);
  const loaded = await oneRun(run, { cwd: options.cwd });
  const site = { run: loaded, step: stepAt(loaded, step) };
  await using fix = options.fix === undefined ? undefined : await openFix(options.fix, options);
  const sampler = await openSampler(options, DEFAULT_MAX_CALLS, options.fix);
  return displayable(await replayStep(site, sampler, { samples, fix, dryRun: options.dryRun }), options);
}
