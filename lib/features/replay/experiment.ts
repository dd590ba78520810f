import * as z from "zod";
import { annotatedRuns } from "../../catalog/annotations.ts";
import type { FixRunner } from "../../fix/fix_runner.ts";
import { type FixSource, openFix } from "../../fix/open_fix.ts";
import { HindcastError } from "../../model/error.ts";
import type { Skipped } from "../../model/result.ts";
import type { Detector } from "../../motif/detector.ts";
import { type MotifOptions, type MotifSource, openMotif } from "../../motif/open_motifs.ts";
import { seededRandom } from "../../stats/random.ts";
import { readAnnotations } from "../../store/annotations.ts";
import { storeFolder } from "../../store/project.ts";
import { isName } from "../../store/user_files.ts";
import { displayable } from "../common/display.ts";
import type { LoadOptions, Runs } from "../common/load_options.ts";
import { checkOptions, flag, positiveInteger, repeated, toggle, wholeNumber } from "../common/options.ts";
import { setsOf } from "../common/runs.ts";
import { scanOptions } from "../scan/scan.ts";
import { someFixes } from "./fix_options.ts";
import { openSampler, type SamplingOptions, samplingOptions } from "./open_sampler.ts";
import { runExperiment } from "./run_experiment.ts";
import type { Sampler } from "./sampler.ts";
import type { AnnotatedRun } from "./select.ts";
import type { Experiment } from "./types.ts";

export const DEFAULT_MAX_CALLS = 200;

/** Options of {@link experiment}. */
export interface ExperimentOptions extends SamplingOptions, LoadOptions, MotifOptions {
  /** The fixes to try. With none, the result is the baseline: how often the mistake recurs. */
  fixes?: FixSource | readonly FixSource[];
  /** With no fix, the replays of each step. Defaults to 5. */
  samples?: number;
  /** The replies at healthy steps that screen a fix which won. Defaults to 6; 0 turns the check off. */
  healthySamples?: number;
  /** Replays only the steps that are annotated as hits. */
  annotatedOnly?: boolean;
  /** Makes the choice and order of steps repeatable. */
  seed?: number;
}

export const experimentOptions = scanOptions.extend({
  ...samplingOptions.shape,
  fixes: repeated(
    "--fix <fix>",
    "a fix to test: a name in .hindcast/fixes/, a file, or edited extracts",
    someFixes,
  ),
  samples: flag("-n, --samples <n>", "with no fix, the replays of each step (default: 5)", positiveInteger),
  healthySamples: flag("<n>", "the replies at healthy steps that screen a winner (default: 6)", wholeNumber),
  annotatedOnly: toggle("replay only the steps that are annotated as hits"),
  seed: flag("<n>", "make the choice and order of steps repeatable", z.number()),
});

export async function openFixes(
  options: ExperimentOptions,
  stack: AsyncDisposableStack,
): Promise<FixRunner[]> {
  const fixes: FixRunner[] = [];
  for (const source of [options.fixes ?? []].flat()) {
    const fix = stack.use(await openFix(source, options));
    const { name } = fix.info;
    if (fixes.some(({ info }) => info.name === name)) {
      throw new HindcastError(`Two fixes are named ${name}, so their verdicts could not be told apart.`);
    }
    fixes.push(fix);
  }
  return fixes;
}

/** The key is for the agent's model, so a judge gets it only where both go to the same address. */
export function forJudge<Options extends ExperimentOptions>(options: Options): Options {
  return { ...options, apiKey: options.baseUrl && options.apiKey };
}

/** Opens the motif that grades samples. If it asks a judge, those calls share the sampler's cap. */
export async function openGrading(
  motif: MotifSource,
  options: ExperimentOptions,
  sampler: Sampler,
): Promise<Detector> {
  const { sender, notes } = sampler.setting;
  const detector = await openMotif(motif, forJudge(options), sender);
  if (detector.recipe && "declared" in detector.recipe && detector.recipe.declared.never) {
    notes.add(
      'What was never done is replayed at the last reply. If it was due earlier, write a motif with "match" and "without".',
    );
  }
  if (!detector.local && !detector.recipe) {
    notes.add(
      "The calls that ask the motif's question count against the cap, but are not in the tokens or the cost.",
    );
  }
  return detector;
}

export async function* withAnnotations(
  runs: Runs,
  { info: { name } }: Detector,
  options: ExperimentOptions,
  skipped: Skipped[],
): AsyncGenerator<AnnotatedRun> {
  const saved = isName(name) ? readAnnotations(storeFolder(options), name).annotations : [];
  for await (const set of setsOf(runs, options, skipped, { whole: "each" })) {
    const { place } = await annotatedRuns(set, saved);
    for await (const run of set) {
      const annotations = place(run)
        .flatMap(({ annotation: { hit }, index: step }) => step === undefined ? [] : { step, hit });
      yield { run, annotations };
    }
  }
}

/**
 * Tests whether fixes remove a mistake. It replays the steps that the motif hit or that were annotated, with and
 * without each fix, and stops as soon as the evidence suffices, or at 200 calls unless `maxCalls` says otherwise.
 *
 * @example
 * ```ts
 * import { experiment } from "@hindcast/toolkit";
 *
 * const run = [{ role: "user", content: "Greet me." }, { role: "assistant", content: "HELLO" }];
 * const scripted = (_url: string, { body }: RequestInit) =>
 *   Response.json({ choices: [{ message: { content: `${body}`.includes("softly") ? "Hello" : "HELLO" } }] });
 * const { fixes } = await experiment(
 *   run,
 *   { name: "shouting", description: "Shouts", detect: (step) => step.text === "HELLO" },
 *   { fixes: [{ name: "soft", hint: "Speak softly." }], model: "openai:scripted", fetch: scripted },
 * );
 * console.log(fixes[0].verdict); // improved
 * ```
 */
export async function experiment(
  runs: Runs,
  motif: MotifSource,
  options: ExperimentOptions = {},
): Promise<Experiment> {
  options = checkOptions(options, experimentOptions);
  const { seed = Math.random() * 2 ** 31 } = options;
  await using stack = new AsyncDisposableStack();
  const sampler = await openSampler(options, DEFAULT_MAX_CALLS);
  const detector = stack.use(await openGrading(motif, options, sampler));
  const skipped: Skipped[] = [];
  const fixes = sampler.fixes = await openFixes(options, stack);
  const plan = { ...options, motif, detector, fixes, random: seededRandom(seed), skipped };
  const result = await runExperiment(withAnnotations(runs, detector, options, skipped), plan, sampler);
  return displayable(result, options, () => import("./view/views.ts"));
}
