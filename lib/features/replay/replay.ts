import { type FixSource, openFix } from "../../fix/open_fix.ts";
import type { IsolationOptions } from "../../isolate/sandbox.ts";
import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { Step, StepRef } from "../../model/trajectory.ts";
import { displayable } from "../common/display.ts";
import { approvalOptions, type Runs } from "../common/load_options.ts";
import { isolationOptions } from "../common/motif_options.ts";
import { checkOptions, flag, optionsFor, positiveInteger } from "../common/options.ts";
import { oneRun, stepIn, withStep } from "../common/runs.ts";
import { aFix } from "./fix_options.ts";
import { openSampler, type SamplingOptions, samplingOptions } from "./open_sampler.ts";
import { changesNothing, noteIdleModel, prepareStep } from "./request/prepare.ts";
import { savedStepRef } from "./request/replayable.ts";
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
export function replay(run: Runs, step: number | StepRef, options?: ReplayOptions): Promise<Replay>;
/**
 * Replays the step that a hit or a suspect cites, from its run's file.
 *
 * @example
 * ```ts
 * import { replay, scanMotif } from "@hindcast/toolkit";
 *
 * for (const hit of (await scanMotif("recorded:")).hits) await replay(hit, { dryRun: true });
 * ```
 */
export function replay(step: StepRef, options?: ReplayOptions): Promise<Replay>;
export async function replay(run: Runs, ...rest: unknown[]): Promise<Replay> {
  const [step, given = {}] = withStep<[ReplayOptions?]>(run, rest, 1);
  const options = checkOptions(given, replayOptions);
  const { samples = 1, dryRun } = options;
  const loaded = await oneRun(run, optionsFor(approvalOptions, options));
  const site = { run: loaded, step: stepIn(loaded, step) };
  await using fix = options.fix === undefined ? undefined : await openFix(options.fix, options);
  const sampler = await openSampler(options, DEFAULT_MAX_CALLS);
  sampler.fixes = fix ? [fix] : [];
  const prepared = await prepareStep(site, sampler.fixes, sampler.setting);
  const outgoing = fix ? prepared.fixed.get(fix) : prepared.control;
  if (!outgoing) throw new HindcastError(changesNothing(fix!, `step ${site.step.index}`));
  if (fix) noteIdleModel([prepared], fix, sampler.setting);
  const replies: Step[] = [];
  sampler.planned = samples;
  const take = async () => replies.push(await sampler.sample(site, outgoing, fix?.info.name));
  if (!dryRun) await sampler.untilStopped(sampler.turns().map(take));
  const result = await sampler.saved<Replay>(withoutUndefined({
    kind: "replay",
    ...savedStepRef(site),
    fix: fix?.info.name,
    changes: fix && outgoing.changes?.(),
    original: site.step,
    samples: replies,
    ...sampler.spent(),
    estimate: dryRun ? await sampler.estimate([prepared], () => [outgoing]) : undefined,
  }));
  return displayable(result, options, () => import("./view/views.ts"));
}
