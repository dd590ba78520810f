import * as z from "zod";
import { Prices } from "../../load/prices.ts";
import { projectRedactor } from "../../load/project.ts";
import { located } from "../../load/sources/paths.ts";
import type { ProgressOptions } from "../../model/result.ts";
import type { Tool } from "../../model/trajectory.ts";
import { openSender, type SendingOptions } from "../../send/sender.ts";
import { configOf } from "../../store/config.ts";
import { storeFolder } from "../../store/project.ts";
import { notebookProgress } from "../common/display.ts";
import { onProgress, type Runs, someRuns } from "../common/load_options.ts";
import { sendingOptions } from "../common/motif_options.ts";
import { anObject, flag } from "../common/options.ts";
import { oneRun } from "../common/runs.ts";
import { suppliedBy } from "./request/imported.ts";
import type { Supplied } from "./request/replayable.ts";
import { Sampler } from "./sampler.ts";
import type { SavedResult } from "./types.ts";

/** Options of every function that replays steps. */
export interface SamplingOptions extends SendingOptions, ProgressOptions {
  /** A captured run of the same agent, or a folder of its extracts, with the prompt and tools for imported steps. */
  like?: Runs;
  /** The system prompt that imported steps are sent with. */
  system?: string;
  /** The tools that imported steps are sent with. */
  tools?: Tool[];
  /** Whether to keep what was paid for in `.hindcast/`. Defaults to true. */
  save?: boolean;
}

export const samplingOptions = sendingOptions.extend({
  model: flag("<provider:model>", "the model to ask, as provider:model; an imported run needs one"),
  like: flag(
    "<run>",
    "a captured run, or its extracts, with the prompt and tools that a log lacks",
    someRuns,
  ),
  system: z.string().optional(),
  tools: z.array(anObject<Tool>()).optional(),
  save: z.boolean().optional(),
  onProgress,
});

async function suppliedLike(like: Runs, { cwd, approveAddress }: SamplingOptions): Promise<Supplied> {
  const { suppliedIn } = await import("../../fix/edited/parts.ts");
  const inFolder = typeof like === "string" && suppliedIn(located(like, { cwd }));
  return inFolder || suppliedBy(await oneRun(like, { cwd, approveAddress }));
}

export async function openSampler(
  options: SamplingOptions,
  defaultMaxCalls: number,
  earlier?: SavedResult,
): Promise<Sampler> {
  const { model, baseUrl, save = true, onProgress = notebookProgress() } = options;
  const store = storeFolder(options);
  const like = options.like === undefined ? {} : await suppliedLike(options.like, options);
  const { system = like.system, tools = like.tools } = options;
  const config = await configOf(options);
  const setting = {
    sender: await openSender(options, defaultMaxCalls),
    supplied: { system, tools },
    model,
    defaultModel: config.model,
    baseUrl,
    redact: await projectRedactor(options),
    notes: new Set<string>(),
  };
  const prices = new Prices(config.prices);
  return new Sampler(setting, { store: save ? store : undefined, prices, onProgress, earlier });
}
