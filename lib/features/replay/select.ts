// Picks the steps of an experiment, holding only a bounded sample of the runs.

import { HindcastError } from "../../model/error.ts";
import type { Skipped } from "../../model/result.ts";
import { focusedSteps, inFocus } from "../../model/steps.ts";
import type { Step, Trajectory } from "../../model/trajectory.ts";
import type { Detector } from "../../motif/detector.ts";
import { sum } from "../../stats/mean.ts";
import { type Random, shuffled } from "../../stats/random.ts";
import { gradeOf } from "./grade.ts";
import { replyBehind, type Site } from "./request/replayable.ts";

/** More than an experiment under the default cap could tell apart. */
const MOST_STEPS = { faulty: 60, healthy: 20, lookAlike: 10 };
/** Healthy calls are kept for this many tools before it is known which the mistake uses. */
const MOST_TOOLS = 20;

/** A run, with the steps that are annotated for the motif. */
export interface AnnotatedRun {
  run: Trajectory;
  annotations: { step: number; hit: boolean }[];
}

export interface SelectionPlan {
  detector: Detector;
  /** Leaves out the hits that nobody has annotated. */
  annotatedOnly?: boolean;
  /** Leaves out the hits in runs that passed, where the step did no harm. */
  notInPassing?: boolean;
  random: Random;
  signal?: AbortSignal;
  skipped: Skipped[];
}

/** A fair sample of the runs that have such steps, and then of their steps. */
class Reservoir {
  #runs: Site[][] = [];
  #seen = 0;

  constructor(readonly size: number, readonly random: Random) {}

  offer(run: Trajectory, steps: Step[]): void {
    if (!steps.length) return;
    const place = this.#seen++ < this.size ? this.#runs.length : Math.floor(this.random() * this.#seen);
    if (place < this.size) this.#runs[place] = shuffled(steps, this.random).map((step) => ({ run, step }));
  }

  take(): Site[][] {
    let each = this.size;
    while (sum(this.#runs.map((sites) => Math.min(each, sites.length))) > this.size) each--;
    return this.#runs.map((sites) => sites.slice(0, each).sort((a, b) => a.step.index - b.step.index));
  }
}

/** Healthy calls of the tools that the mistake calls. A fix that overshoots spoils these first. */
class LookAlikes {
  #byTool = new Map<string, Reservoir>();
  #faultyTools = new Set<string>();

  constructor(readonly random: Random) {}

  offer(run: Trajectory, faulty: Step[], healthy: Step[]): void {
    for (const { name } of faulty.flatMap(({ toolCalls }) => toolCalls.slice(0, 1))) {
      this.#faultyTools.add(name);
    }
    const calling = healthy.filter(({ toolCalls }) => toolCalls.length);
    for (const [tool, steps] of Map.groupBy(calling, ({ toolCalls }) => toolCalls[0].name)) {
      if (!this.#byTool.has(tool) && !this.#faultyTools.has(tool) && this.#byTool.size >= MOST_TOOLS) {
        continue;
      }
      this.#byTool.getOrInsert(tool, new Reservoir(MOST_STEPS.lookAlike, this.random)).offer(run, steps);
    }
  }

  /** They take the places of up to half of the other healthy steps' runs. */
  among(others: Site[][]): Site[][] {
    const taken = [...this.#faultyTools].flatMap((tool) => this.#byTool.get(tool)?.take() ?? []);
    const alike = shuffled(taken, this.random).slice(0, MOST_STEPS.lookAlike);
    const steps = new Set(alike.flat().map(({ step }) => step));
    const rest = others.slice(0, MOST_STEPS.healthy - alike.length)
      .map((sites) => sites.filter(({ step }) => !steps.has(step)));
    return [...alike, ...rest.filter(({ length }) => length)];
  }
}

function isHealthy(step: Step): boolean {
  return step.role === "assistant" && !step.error && !step.call?.played &&
    gradeOf(step, { mistake: false }) === "good";
}

/** How many replies have the mistake, and a sample of them and of healthy ones, grouped by run. */
export async function selectSteps(runs: AsyncIterable<AnnotatedRun>, plan: SelectionPlan) {
  const { detector, random, skipped } = plan;
  const faulty = new Reservoir(MOST_STEPS.faulty, random);
  const healthy = new Reservoir(MOST_STEPS.healthy, random);
  const lookAlikes = new LookAlikes(random);
  let hits = 0;
  let hasRuns = false;
  let firstFailure: string | undefined;
  for await (const { run, annotations: all } of runs) {
    hasRuns = true;
    const findings = await detector.scan(run);
    const marks = new Map(findings.hits.map(({ step }) => [step, true]));
    const annotations = all.filter(({ step }) => inFocus(run, step));
    for (const { step, hit } of annotations) marks.set(step, hit);
    const [suspect, chosen] = [new Set<Step>(), new Set<Step>()];
    for (const [index, isHit] of marks) {
      const reply = isHit ? replyBehind({ run, step: run.steps[index] }) : undefined;
      const isWanted = isHit && !(plan.notInPassing && run.outcome?.success) &&
        (!plan.annotatedOnly || annotations.some(({ step }) => step === index));
      // A reply that was played back belongs to the run that it came from, and is no new evidence.
      if (reply?.call?.played) continue;
      if (reply) suspect.add(reply);
      if (reply && isWanted) chosen.add(reply);
      else if (isWanted) {
        skipped.push({ source: `${run.id}, step ${index}`, reason: "no model's reply is behind it" });
      }
    }
    for (const { message } of findings.errors) {
      skipped.push({ source: run.id, reason: `the motif failed: ${message}` });
    }
    firstFailure ??= findings.errors.at(0)?.message;
    hits += chosen.size;
    faulty.offer(run, [...chosen]);
    if (hits && plan.signal?.aborted) break;
    // Where the motif failed, it is not known which steps are fine.
    if (findings.errors.length) continue;
    const fine = focusedSteps(run).filter((step) => isHealthy(step) && !suspect.has(step));
    healthy.offer(run, fine);
    lookAlikes.offer(run, [...chosen], fine);
  }
  if (hits) return { hits, faulty: faulty.take(), healthy: lookAlikes.among(healthy.take()) };
  if (!hasRuns) {
    throw new HindcastError('There are no runs to replay. Record one with "hindcast run -- <command>".');
  }
  const { name } = detector.info;
  if (firstFailure !== undefined) throw new HindcastError(`The motif ${name} failed: ${firstFailure}`);
  throw new HindcastError(
    `${name} has no hit on a model's reply in these runs, and none is annotated, so there is nothing to replay.`,
  );
}
