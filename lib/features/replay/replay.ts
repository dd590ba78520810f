import { type FixSource, openFix } from "../../fix/open_fix.ts";
import type { IsolationOptions } from "../../isolate/sandbox.ts";
import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { stepAt } from "../../model/steps.ts";
import type { Step } from "../../model/trajectory.ts";
import { displayable } from "../common/display.ts";
import type { Runs } from "../common/load_options.ts";
import { isolationOptions } from "../common/motif_options.ts";
import { checkOptions, flag, positiveInteger } from "../common/options.ts";
import { oneRun } from "../common/runs.ts";
import { aFix } from "./fix_options.ts";
import { openSampler, type SamplingOptions, samplingOptions } from "./open_sampler.ts";
import { changesNothing, noteIdleModel, prepareStep } from "./request/prepare.ts";
import type { Replay } from "./types.ts";

const DEFAULT_MAX_CALLS = 50;

/** Options of {@link replay}. */
export interface ReplayOptions extends SamplingOptions, IsolationOptions {
  /** How many fresh replies to get. Defaults to 1. */
  samples?: number;
  /** An edit to make to the request first. */
  fix?: FixSource;
}

export const replayOptions = samplingOptions.extend({
  ...isolationOptions.shape,
  samples: flag("-n, --samples <k>", "how many fresh replies to get (default: 1)", positiveInteger),
  fix: flag("<fix>", "apply a fix first: a name in .hindcast/fixes/, a file, or edited extracts", aFix),
});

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
  options = checkOptions(options, replayOptions);
  const { cwd, samples = 1, dryRun } = options;
  const loaded = await oneRun(run, { cwd });
  const site = { run: loaded, step: stepAt(loaded, step) };
  await using fix = options.fix === undefined ? undefined : await openFix(options.fix, options);
  const sampler = await openSampler(options, DEFAULT_MAX_CALLS, options.fix);
  const prepared = await prepareStep(site, fix ? [fix] : [], sampler.setting);
  const outgoing = fix ? prepared.fixed.get(fix) : prepared.control;
  if (!outgoing) throw new HindcastError(changesNothing(fix!, `step ${site.step.index}`));
  if (fix) noteIdleModel([prepared], fix, sampler.setting);
  const replies: Step[] = [];
  sampler.planned = samples;
  const take = async () => replies.push(await sampler.sample(site, outgoing, fix?.info.name));
  if (!dryRun) await sampler.untilStopped(sampler.turns().map(take));
  const result = await sampler.saved<Replay>(withoutUndefined({
    kind: "replay",
    trajectory: loaded.id,
    step: site.step.index,
    fix: fix?.info.name,
    original: site.step,
    samples: replies,
    ...sampler.spent(),
    estimate: dryRun ? await sampler.estimate([prepared], () => [outgoing]) : undefined,
  }));
  return displayable(result, options, () => import("./view/views.ts"));
}
