// Watches a stream of yes-or-no events for a rise in their rate, by Page's CUSUM on the log-likelihood ratio.
//
// The usual rate is the estimate from all events so far, the suspicious ones included. That is the Bayesian
// prediction of the next event, so the few runs that a baseline rests on cause no more false alarms than many would.

import type { Rate } from "./fisher.ts";

/**
 * One sum looks for a large rise in the odds, which it sees soon, and one for a small rise. From a usual rate of almost
 * nothing, each looks for its `least`. `patience` sets its threshold; `bench/alerts.ts` measures what comes of them.
 */
const RISES = [
  { odds: 5, least: 0.05, patience: 3_800_000 },
  { odds: 2, least: 0.01, patience: 20_000_000 },
] as const;
const USUAL_MONITORS = 40;
/** Older events fade, so that the baseline follows an agent that has got better. */
const REMEMBERED = 5000;
const RECOVERY_EVIDENCE = 9.5;

/** The events since a sum was last at 0. */
interface Excursion extends Rate {
  sum: number;
}

/** All that a monitor knows, as plain JSON. */
export interface MonitorState {
  usual: Rate;
  /** Set if the usual rate was given. It is then neither waited for nor changed. */
  isFixed?: boolean;
  rises: Excursion[];
  /** While the rate is up: the events since it rose, and the evidence that it is back. */
  incident?: Rate & { recovery: Excursion };
}

/** A rise or a return, with the events that show it. They are the latest ones. */
export interface Change extends Rate {
  state: "started" | "over";
  usual: number;
}

const noExcursion = (): Excursion => ({ sum: 0, hits: 0, trials: 0 });
const estimate = ({ hits, trials }: Rate) => (hits + 0.5) / (trials + 1);
const withOdds = (rate: number, ratio: number) => rate * ratio / (1 + rate * (ratio - 1));
const evidence = (isHit: boolean, rate: number, against: number) =>
  Math.log(isHit ? rate / against : (1 - rate) / (1 - against));

function extend(excursion: Excursion, isHit: boolean, score: number): void {
  excursion.sum += score;
  excursion.hits += Number(isHit);
  excursion.trials++;
  if (excursion.sum <= 0) Object.assign(excursion, noExcursion());
}

export function newMonitor(usual: Rate = { hits: 0, trials: 0 }): MonitorState {
  return { usual: { ...usual }, rises: RISES.map(noExcursion) };
}

export function fixedMonitor(rate: number): MonitorState {
  return { ...newMonitor({ hits: rate * REMEMBERED, trials: REMEMBERED }), isFixed: true };
}

/** Adds an event to the baseline, and looks for no rise. */
export function learn({ usual, isFixed }: MonitorState, isHit: boolean): void {
  if (isFixed) return;
  const kept = Math.min(1, REMEMBERED / (usual.trials + 1));
  usual.hits = (usual.hits + Number(isHit)) * kept;
  usual.trials = (usual.trials + 1) * kept;
}

/** A sum that gathers evidence faster also strays further by chance, so its threshold is higher. */
function threshold(raised: number, usual: number, patience: number): number {
  const perEvent = raised * evidence(true, raised, usual) + (1 - raised) * evidence(false, raised, usual);
  return Math.log(patience * Math.max(perEvent, 0.04) ** 2);
}

function watchForRise(monitor: MonitorState, isHit: boolean, monitors: number): Change | undefined {
  const usual = estimate(monitor.usual);
  learn(monitor, isHit);
  for (const [at, rise] of monitor.rises.entries()) {
    const { odds, least, patience } = RISES[at];
    const raised = Math.max(withOdds(usual, odds), least);
    extend(rise, isHit, evidence(isHit, raised, usual));
    if (!isHit || rise.sum < threshold(raised, usual, patience * Math.max(1, monitors / USUAL_MONITORS))) {
      continue;
    }
    const { hits, trials } = rise;
    if (!monitor.isFixed) {
      // The baseline goes back to what it was before the rise.
      const before = Math.max(monitor.usual.trials - trials, 1);
      monitor.usual = { hits: Math.min(Math.max(monitor.usual.hits - hits, 0), before), trials: before };
    }
    monitor.rises = RISES.map(noExcursion);
    monitor.incident = { hits, trials, recovery: noExcursion() };
    return { state: "started", hits, trials, usual: monitor.usual.hits / monitor.usual.trials };
  }
}

function watchForReturn(monitor: MonitorState, isHit: boolean): Change | undefined {
  const [incident, usual] = [monitor.incident!, estimate(monitor.usual)];
  const { recovery } = incident;
  const during = estimate({ hits: incident.hits - recovery.hits, trials: incident.trials - recovery.trials });
  // Against a very high rate, one that had only fallen part of the way would pass for the usual one.
  const highest = Math.max(withOdds(usual, 9), 0.12);
  const raised = Math.min(Math.max(during, withOdds(usual, 2)), highest);
  incident.hits += Number(isHit);
  incident.trials++;
  extend(recovery, isHit, evidence(isHit, usual, raised));
  if (recovery.sum < RECOVERY_EVIDENCE) return undefined;
  delete monitor.incident;
  return {
    state: "over",
    hits: recovery.hits,
    trials: recovery.trials,
    usual: monitor.usual.hits / monitor.usual.trials,
  };
}

/** Takes the next event. `monitors` is how many are watched together, and share one allowance of false alarms. */
export function observe(monitor: MonitorState, isHit: boolean, monitors = 1): Change | undefined {
  return monitor.incident ? watchForReturn(monitor, isHit) : watchForRise(monitor, isHit, monitors);
}
