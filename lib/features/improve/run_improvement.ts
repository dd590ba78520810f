import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { Skipped } from "../../model/result.ts";
import { totalSpending } from "../../model/summary.ts";
import { count } from "../../model/text.ts";
import type { Detector } from "../../motif/detector.ts";
import { namedJudge } from "../../motif/open_judge.ts";
import type { MotifSource } from "../../motif/open_motifs.ts";
import { AnswerPending, type OpenedJudge } from "../../send/judge/judge.ts";
import { batchNamed } from "../../send/judge/names.ts";
import { type Random, seededRandom } from "../../stats/random.ts";
import { systemOf, toolsOf } from "../../wire/request.ts";
import type { Runs } from "../common/load_options.ts";
import { openRuns } from "../common/runs.ts";
import type { Cause } from "../explain/types.ts";
import { bestFix, withBest } from "../replay/best.ts";
import { forJudge, openGrading, withAnnotations } from "../replay/experiment.ts";
import { openSampler } from "../replay/open_sampler.ts";
import type { PreparedStep } from "../replay/request/prepare.ts";
import type { Site } from "../replay/request/replayable.ts";
import { prepareFaulty, subjectOf, untested } from "../replay/run_experiment.ts";
import type { Sampler } from "../replay/sampler.ts";
import { type AnnotatedRun, selectSteps } from "../replay/select.ts";
import type { Estimate, Experiment } from "../replay/types.ts";
import { causeIn, checkTestable, isCause, mistakeInWords, needsCheck } from "./cause.ts";
import { missedTool, whereCallWasDue } from "./missed_call.ts";
import type { ImproveOptions } from "./options.ts";
import { contrastsOf, PassingRuns, whereSameCallIsDue } from "./propose/contrast.ts";
import { leakFinder } from "./propose/leaks.ts";
import { Proposer } from "./propose/proposer.ts";
import { FixSearch } from "./search.ts";
import { splitByTask, taskOf } from "./split.ts";

const DEFAULT_MAX_CALLS = { steps: 300, withSuite: 1000 };

/** An earlier search's suite leaves runs that had its fix. Beside the agent's own, they are another agent's. */
function withoutLiveFixes(faulty: Site[][], healthy: Site[][], notes: Set<string>) {
  const isOwn = ([{ run }]: Site[]) => !run.steps.some(({ call }) => call?.fixes?.length);
  const own = faulty.filter(isOwn);
  if (!own.length) return { faulty, healthy };
  if (own.length < faulty.length) {
    notes.add(`Not replayed, as the proxy had applied a fix: ${count(faulty.length - own.length, "run")}.`);
  }
  return { faulty: own, healthy: healthy.filter(isOwn) };
}

/** The steps with the mistake, split by task, and all that the proposer may see of them. */
async function gather(
  runs: Runs,
  detector: Detector,
  options: ImproveOptions,
  sampler: Sampler,
  cause?: Cause,
) {
  const skipped: Skipped[] = [];
  const passing = new PassingRuns(cause);
  async function* keepingPassing(): AsyncGenerator<AnnotatedRun> {
    for await (const annotated of withAnnotations(runs, detector, options, skipped)) {
      passing.offer(annotated.run);
      yield annotated;
    }
  }
  // The same runs give the judge the same request, so that its answer can come from a batch or the cache.
  const random: Random = seededRandom(options.seed ?? 1);
  const { hits, ...selection } = await selectSteps(keepingPassing(), {
    ...options,
    detector,
    random,
    notInPassing: cause !== undefined,
    skipped,
  });
  const own = withoutLiveFixes(selection.faulty, selection.healthy, sampler.setting.notes);
  const due = cause ? whereSameCallIsDue(own.faulty, cause, passing) : own.faulty;
  const faulty = await prepareFaulty(due, { fixes: [], skipped }, sampler);
  const split = splitByTask(faulty);
  const contrasts = contrastsOf(split.seen, passing, split.heldOut);
  const { request } = (contrasts[0].failing as PreparedStep).control;
  const motif = { ...detector.info, ...cause && mistakeInWords(cause) };
  const evidence = { motif, contrasts, system: systemOf(request), tools: toolsOf(request) };
  const quotable = [
    ...faulty.map(([{ run }]) => run),
    ...contrasts.flatMap(({ passing }) => passing?.run ?? []),
  ];
  const leakIn = leakFinder(quotable, `${evidence.system}\n${JSON.stringify(evidence.tools)}`);
  return { hits, healthy: own.healthy, steps: faulty.flat(), split, evidence, leakIn, skipped };
}

/** What the whole cap would take in replays, and the judge's requests on top. */
async function estimateOf(steps: PreparedStep[], sampler: Sampler, judge?: OpenedJudge): Promise<Estimate> {
  const replays = await sampler.estimate(steps, ({ control }) => [control]);
  const { usage = replays.usage, cost } = totalSpending(judge ? [replays, judge.spending()] : [replays]);
  return withoutUndefined({ calls: replays.calls, usage, cost });
}

async function searchFor(
  mistake: Cause | MotifSource,
  runs: Runs,
  options: ImproveOptions,
  firstNotes: string[],
): Promise<Experiment> {
  const [cause, motif] = isCause(mistake)
    ? [checkTestable(mistake, options), mistake.motif]
    : [undefined, mistake];
  const { suite, dryRun, seed = Math.random() * 2 ** 31 } = options;
  const onSuite = suite === undefined ? undefined : await import("./whole_tasks.ts");
  const ready = await onSuite?.checkSuite(suite!, options);
  const sampler = await openSampler(options, DEFAULT_MAX_CALLS[onSuite ? "withSuite" : "steps"]);
  const { sender, notes } = sampler.setting;
  for (const note of firstNotes) notes.add(note);
  const isByCheck = ready && cause && needsCheck(cause);
  await using detector = isByCheck
    ? (await import("./answer_check.ts")).answerDetector(ready, cause)
    : await openGrading(motif, options, sampler);
  const judge = await namedJudge(forJudge(options), sender);
  const { hits, healthy, steps, split, evidence, leakIn, skipped } = await gather(
    runs,
    detector,
    options,
    sampler,
    cause,
  );
  const isBatch = typeof options.judge === "string" && Boolean(batchNamed(options.judge.trim()));
  const proposer = new Proposer(evidence, leakIn, notes, judge, !isBatch);
  const plan = { ...options, ...split, healthy, detector, random: seededRandom(seed) };
  const search = new FixSearch(proposer, plan, sampler);
  let pending: string | undefined;
  if (dryRun) {
    for (let edits; (edits = await proposer.next());) await search.entriesFor(edits);
  } else {
    await sampler.untilStopped([
      search.run().catch((error) => {
        if (!(error instanceof AnswerPending)) throw error;
        pending = error.message;
      }),
    ]);
  }
  const { fixes, ...sampled } = search.result();
  const winner = bestFix(fixes);
  const trial = winner && await onSuite?.tryOnSuite(ready!, winner, sender.cap, plan);
  for (const note of trial?.notes ?? []) notes.add(note);
  const spent = sampler.spent();
  const besides = [judge && !dryRun ? judge.spending() : [], trial ?? []].flat();
  const result = withBest<Experiment>({
    kind: "experiment",
    ...subjectOf({ motif, detector }, sampler),
    ...isByCheck && { motifSource: undefined },
    cause: cause &&
      { name: cause.name, description: cause.description, runs: cause.runs.length, share: cause.share.value },
    hits,
    ...sampled,
    fixes: dryRun
      ? fixes.map(untested)
      : fixes.map((fix) => trial ? onSuite!.reviewedOnSuite(fix, trial.wholeTasks) : fix),
    wholeTasks: trial?.wholeTasks,
    search: withoutUndefined({
      judge: judge?.write && judge.name,
      seenTasks: new Set(split.seen.map(([{ run }]) => taskOf(run))).size,
      heldOutTasks: split.heldOut.size,
      dropped: proposer.dropped,
      pending,
    }),
    ...spent,
    ...{ cost: undefined, ...totalSpending([spent, ...besides]) },
    stopped: spent.stopped ?? trial?.stopped,
    estimate: dryRun ? await estimateOf(steps, sampler, judge) : undefined,
    skipped,
  });
  return pending ? { ...result, calls: 0 } : sampler.saved(result);
}

export async function runImprovement(
  runs: Runs,
  mistake: Cause | MotifSource | undefined,
  options: ImproveOptions,
): Promise<Experiment> {
  if (mistake && options.cause !== undefined) throw new HindcastError("Name a cause or a motif, not both.");
  if (mistake && !(isCause(mistake) && missedTool(mistake))) {
    return await searchFor(mistake, runs, options, []);
  }
  // The runs are read twice, which a stream would not allow.
  using set = await openRuns(runs, options, { whole: "each" });
  const notes: string[] = [];
  const cause = mistake && isCause(mistake) ? mistake : await causeIn(set, options, notes);
  const missed = missedTool(cause);
  return await searchFor(
    missed ? await whereCallWasDue(cause, missed, set, notes) : cause,
    set,
    options,
    notes,
  );
}
