import type { FixSource } from "../../fix/open_fix.ts";
import { HindcastError } from "../../model/error.ts";
import type { Skipped } from "../../model/result.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { MotifSource } from "../../motif/open_motifs.ts";
import { seededRandom } from "../../stats/random.ts";
import { displayable } from "../common/display.ts";
import { projectOptions, type Runs, someRuns } from "../common/load_options.ts";
import { aMotif } from "../common/motif_options.ts";
import { checkOptions, optionsFor } from "../common/options.ts";
import { Arm, graderOf } from "./arm.ts";
import { withBest } from "./best.ts";
import { Candidate } from "./candidate.ts";
import { compare } from "./compare.ts";
import {
  DEFAULT_MAX_CALLS,
  type ExperimentOptions,
  experimentOptions,
  openFixes,
  openGrading,
  withAnnotations,
} from "./experiment.ts";
import { pairsOf } from "./history.ts";
import { openSampler } from "./open_sampler.ts";
import type { Site } from "./request/replayable.ts";
import { everyRequest, prepareAll, prepareFaulty, testedStep, untested } from "./run_experiment.ts";
import { loadExperiment } from "./saved.ts";
import { type AnnotatedRun, selectSteps } from "./select.ts";
import type { Experiment, FixResult } from "./types.ts";
import { Contest } from "./verdict/contest.ts";
import { extraOf } from "./verdict/trials.ts";

/** Options of {@link continueExperiment}. `fixes` is needed only for those that were given as code. */
export interface ContinueOptions extends ExperimentOptions {
  /** The runs, if they were not read from files. By default those that the experiment cites are loaded again. */
  runs?: Runs;
  /** The motif, if it was given as code. */
  motif?: MotifSource;
}

const continueOptions = experimentOptions.extend({ runs: someRuns.optional(), motif: aMotif.optional() });

/** The fixes that more samples could still give a verdict. */
function unsettledIn({ id, fixes }: Experiment): FixResult[] {
  const open = fixes.filter(({ verdict, history }) => verdict === "inconclusive" && history);
  if (open.length) return open;
  const why = fixes.some(({ history }) => history) ? "has no fix left without a verdict" : "holds no pairs";
  throw new HindcastError(`The experiment ${id} ${why}, so there is nothing to continue.`);
}

/** The experiment's steps in its own order, by their run. */
function sitesOf({ id, steps }: Experiment, runs: Map<string, Trajectory>): Site[][] {
  return [...Map.groupBy(steps, ({ key }) => key)].map(([key, cited]) =>
    cited.map(({ step: index, trajectory }) => {
      const [run, step] = [runs.get(key), runs.get(key)?.steps[index]];
      if (run && step) return { run, step };
      throw new HindcastError(`The run ${trajectory} of experiment ${id} has changed or is gone.`);
    })
  );
}

/**
 * Adds samples to an experiment's inconclusive fixes, on the same steps, and saves it under the same id. The pairs
 * that were paid for still count, and the 5% chance of a false `improved` holds however often this is done. It
 * gives up on no fix, so it ends with the verdicts or at the cap, which counts only the new calls.
 *
 * @param earlier An experiment, the start of a saved one's id, or `last`.
 *
 * @example
 * ```ts
 * import { continueExperiment, experiment } from "@hindcast/toolkit";
 *
 * const runs = [{ role: "user", content: "Greet me." }, { role: "assistant", content: "HELLO" }];
 * const scripted = (_url: string, { body }: RequestInit) =>
 *   Response.json({ choices: [{ message: { content: `${body}`.includes("softly") ? "Hello" : "HELLO" } }] });
 * const shouting = { name: "shouting", description: "Shouts", match: { text: "(?-i)HELLO" } };
 * const fixes = [{ name: "soft", hint: "Speak softly." }];
 * const first = await experiment(runs, shouting, { fixes, model: "openai:scripted", fetch: scripted, maxCalls: 6 });
 * const { best, calls } = await continueExperiment(first, { runs, fetch: scripted });
 * console.log(best?.name, calls); // soft 12
 * ```
 */
export async function continueExperiment(
  earlier: Experiment | string,
  options: ContinueOptions = {},
): Promise<Experiment> {
  options = checkOptions(options, continueOptions);
  if (typeof earlier === "string") earlier = loadExperiment(earlier, optionsFor(projectOptions, options));
  const unsettled = unsettledIn(earlier);
  const { motif = earlier.motifSource, runs = earlier.steps, model = earlier.model, dryRun } = options;
  if (!motif) {
    throw new HindcastError(`The motif ${earlier.motif} was given as code. Pass it again as motif.`);
  }
  await using stack = new AsyncDisposableStack();
  const sampler = await openSampler({ ...options, model }, DEFAULT_MAX_CALLS, earlier);
  const detector = stack.use(await openGrading(motif, options, sampler));
  if (detector.info.name !== earlier.motif) {
    throw new HindcastError(`The experiment is on ${earlier.motif}, not on ${detector.info.name}.`);
  }
  const given = await openFixes(options, stack);
  const stranger = given.find(({ info }) => !earlier.fixes.some(({ name }) => name === info.name));
  if (stranger) {
    throw new HindcastError(`An experiment takes no new fix, such as ${stranger.info.name}, later.`);
  }
  const isGiven = (name: string) => given.some(({ info }) => info.name === name);
  const others: FixSource[] = unsettled.filter(({ name }) => !isGiven(name));
  const opened = [...given, ...await openFixes({ ...options, fixes: others }, stack)];
  const fixes = unsettled.map(({ name }) => opened.find(({ info }) => info.name === name)!);

  const skipped: Skipped[] = [];
  const [keys, cited] = [new Set(earlier.steps.map(({ key }) => key)), new Map<string, Trajectory>()];
  async function* keepingCited(): AsyncGenerator<AnnotatedRun> {
    for await (const annotated of withAnnotations(runs, detector, options, skipped)) {
      if (keys.has(annotated.run.key)) cited.set(annotated.run.key, annotated.run);
      yield annotated;
    }
  }
  // A seed that was used before must not draw the same order again.
  const random = seededRandom((options.seed ?? Math.random() * 2 ** 31) + earlier.calls);
  const selection = await selectSteps(keepingCited(), { ...options, detector, random, skipped });
  const faulty = await prepareFaulty(sitesOf(earlier, cited), { fixes, skipped }, sampler);
  const { prepared: healthy } = await prepareAll(selection.healthy, fixes, sampler);
  const steps = faulty.flat();
  const control = new Arm(sampler, graderOf(detector), undefined, earlier.control);
  const candidates = unsettled.map((saved, at) => {
    const candidate = new Candidate(fixes[at], control, Contest.again(saved), saved);
    for (const pair of pairsOf(saved.history!, fixes[at], faulty)) {
      candidate.pairs.push(pair);
      candidate.contest.add(pair.run, pair.control, pair.candidate, extraOf(pair, faulty));
    }
    return candidate;
  });
  if (!dryRun) {
    await sampler.untilStopped([compare(candidates, { ...options, faulty, healthy, detector, random })]);
  }

  const results = earlier.fixes.map((fix) => candidates[unsettled.indexOf(fix)]?.result(steps) ?? fix);
  const result = sampler.saved(withBest<Experiment>({
    ...earlier,
    steps: earlier.steps.map((before, at) => {
      const { samples, mistakes } = testedStep(steps[at], control);
      return { ...before, samples: before.samples + samples, mistakes: before.mistakes + mistakes };
    }),
    control: control.result(),
    fixes: dryRun ? results.map(untested) : results,
    stopped: undefined,
    ...sampler.spent(),
    estimate: dryRun ? await sampler.estimate(steps, everyRequest) : undefined,
  }));
  return displayable(result, options, () => import("./view/views.ts"));
}
