import type { Motif, Past } from "../../lib/model/motif.ts";
import { callKey, stepExcerpt } from "../../lib/model/steps.ts";
import type { Step } from "../../lib/model/trajectory.ts";
import { actionOf } from "../../lib/signals/action.ts";
import { mayProgress } from "../../lib/signals/waiting.ts";
import { choiceTest, isStandIn } from "./choices.ts";
import { lanesOf } from "./lanes.ts";
import type { Limits } from "./thresholds.ts";

const LONGEST_CYCLE = 4;
/** Polls and silent commands may make progress that does not show, so a hit takes this many times the rounds. */
const POLLING_FACTOR = 3;
const SILENCE = /^\s{0,9}(?:$|\((?:\w{1,30} completed with )?no (?:output|content)\))/i;

/** The choices made for one decision, in order. */
export interface Series {
  steps: readonly Step[];
  /** Whether the choices at two positions went the same way. */
  same(a: number, b: number): boolean;
  /** Whether the choices in a range might make progress that their results do not show. */
  mayProgressUnseen?(first: number, end: number): boolean;
}

export function recordedSeries(past: Past): Series[] {
  const choices = lanesOf(past).flatMap(({ byName }) => [...byName.values()].map((named) => named.choices));
  return choices.map(({ steps, values }) => ({ steps, same: (a, b) => values[a] === values[b] }));
}

/** A healthy agent calls one tool many times running, so a reply repeats only with its arguments and results. */
export function replySeries(past: Past): Series {
  const steps: Step[] = [];
  const answers: string[][] = [];
  const isChoice = choiceTest(past.steps);
  for (const step of past.steps) {
    if (isChoice(step)) {
      steps.push(step);
      answers.push([]);
    } else if (answers.length && (step.role === "tool" || step.role === "user")) {
      answers[answers.length - 1].push(step.text);
    }
  }
  const said = ({ toolCalls, text }: Step) => toolCalls.length ? toolCalls.map(callKey).join() : text;
  // A trace that keeps no outputs cannot show that they were the same.
  const isKnown = (at: number) => !isStandIn(steps[at]) || answers[at].some(Boolean);
  const same = (a: number, b: number) =>
    isKnown(a) && answers[a].length === answers[b].length && answers[a].every((text, at) =>
      text === answers[b][at]
    ) &&
    said(steps[a]) === said(steps[b]);
  const mayProgressUnseen = (first: number, end: number) =>
    answers.slice(first, end).flat().every((text) => SILENCE.test(text)) ||
    steps.slice(first, end).some(({ toolCalls }, at) =>
      toolCalls.some((call) => mayProgress(actionOf(call), call, answers[first + at][0]))
    );
  return { steps, same, mayProgressUnseen };
}

/** Whether the `period` choices from `first` are a shorter cycle twice or more. */
function isShorterCycle({ same }: Series, first: number, period: number): boolean {
  const shorter = period === 4 ? 2 : 1;
  for (let at = first + shorter; at < first + period; at++) if (!same(at, at - shorter)) return false;
  return period > 1;
}

function describe({ steps }: Series, first: number, end: number, period: number): string {
  const choices = steps.slice(first, first + period).map((step) =>
    step.decision?.chosen ?? stepExcerpt(step, period === 1 ? 100 : 60)
  );
  const what = period === 1
    ? `chose ${choices[0]} ${end - first} times running`
    : `went round ${choices.join(" → ")} for ${end - first} choices`;
  const { decision, index } = steps[first];
  const where = `steps ${index} to ${steps[end - 1].index}`;
  return decision
    ? `${decision.name} ${what} (${where})`
    : `The model ${what}, with the same results (${where})`;
}

/** The stretches of `least` or more choices that go round `period` choices, each where it became that long. */
function hitsOf(series: Series, period: number, least: number): { step: number; note: string }[] {
  const { steps, same, mayProgressUnseen } = series;
  const hits = [];
  for (let first = 0, end = period; end <= steps.length; end++) {
    if (end < steps.length && same(end, end - period)) continue;
    if (end - first >= least && !isShorterCycle(series, first, period)) {
      const last = first +
        least * (mayProgressUnseen?.(first, first + period) ? POLLING_FACTOR * period : 1) - 1;
      if (last < end) hits.push({ step: steps[last].index, note: describe(series, first, end, period) });
    }
    first = end - period + 1;
  }
  return hits;
}

/** Both wait for the end of a thread, since a repeat is only one once its result is known to be the same. */
export function repeatChecks({ loop, oscillation }: Limits, seriesOf: (past: Past) => Series[]): Motif[] {
  const loopsIn = (series: Series) => {
    let hits = hitsOf(series, 1, loop);
    // The first time round a cycle repeats nothing.
    for (let period = 2; period <= LONGEST_CYCLE; period++) {
      hits = hits.concat(hitsOf(series, period, period + Math.max(loop, period)));
    }
    return hits;
  };
  return [{
    name: "decision-loop",
    description: `Repeats a choice, or a short cycle of choices, ${loop} times running`,
    severity: "error",
    advice: "Give the loop a way out: cap the attempts, and let the decision see what was already tried.",
    detect: () => false,
    end: (past) => seriesOf(past).flatMap(loopsIn),
  }, {
    name: "decision-oscillation",
    description: `Goes back and forth between two options of one decision for ${oscillation} choices`,
    severity: "error",
    advice: "Rule out an option once it has failed, or switch only on new evidence.",
    detect: () => false,
    end: (past) => seriesOf(past).flatMap((series) => hitsOf(series, 2, oscillation)),
  }];
}
