// Causes that hold across tasks, and so can speak of a task that ran once or never passed.

import { differences } from "../../../motif/contrast/differences.ts";
import type { Difference } from "../../../motif/declarative/types.ts";
import { mean } from "../../../stats/mean.ts";
import { complexityOf } from "../../mine/declare.ts";
import type { Pattern } from "../../mine/pattern.ts";
import { assign, type Candidate, populationOf } from "../candidate.ts";
import { byTask, CAUSE_LEVEL, chanceOf, precisionOf, SEARCH_LEVEL, weigher } from "../chance.ts";
import type { Observed } from "../observe.ts";
import { callKeyOf, type Rule, rulesIn } from "./rule_search.ts";
import { describeRule, ruleEvidence } from "./rule_words.ts";

const LEAST_PRECISION = 0.88;
/** What holds in fewer tasks describes those tasks, and is no rule. */
const LEAST_TASKS = 3;
const MOST_RULES = 8;
/** A rule that finds this share of another cause's runs, at the same steps, is the same mistake. */
const SAME_MISTAKE = 0.7;
/** What a condition must reach among the runs that make the call. A threshold is the best of many, so it needs more. */
const [CONDITION_LEVEL, THRESHOLD_LEVEL] = [0.01, 0.0005];

/** A rule takes runs from a contrast that says the same of fewer tasks, or that a call was wrong and not why. */
const REPLACES: Partial<Record<Pattern[0], Difference>> = {
  record: "extra-call",
  above: "extra-call",
  below: "extra-call",
  unconfirmed: "unconfirmed",
  without: "skipped-lookup",
  unfollowed: "missing-call",
  never: "missing-call",
};

function rankReplacedBy({ pattern: [shape, tool] }: Rule): number {
  const difference = shape === "never" && !tool ? "no-call" : REPLACES[shape];
  return difference ? differences.indexOf(difference) : differences.length;
}

/** A rule does not explain a failure if a run of the same task broke it too, and passed. */
function unexcused({ steps }: Rule): Map<Observed, number> {
  const excused = new Set(
    steps.keys().filter(({ passed }) => passed).flatMap(({ tasks }) => tasks.slice(0, 1)),
  );
  return new Map(steps.entries().filter(([run]) => run.passed || !excused.has(run.tasks[0])));
}

/** Of two rules that fit equally, the earlier is the cause and the later its symptom. Then the simpler is taken. */
function causeFirst(a: Rule, b: Rule): number {
  return mean([...a.steps.values()]) - mean([...b.steps.values()]) ||
    complexityOf(a.pattern) - complexityOf(b.pattern);
}

/** Takes the rule that best explains the failures that are left, until none does. `found` are the causes so far. */
export function ruleCandidates(runs: readonly Observed[], found: Candidate[]): Candidate[] {
  const [rules, weigh, among, members] = [
    rulesIn(runs, LEAST_TASKS),
    weigher(runs),
    populationOf(runs),
    assign(found),
  ];
  const explained = new Map([...members].flatMap(([candidate, runs]) => runs.map((run) => [run, candidate])));
  const isOpen = (run: Observed, rule: Rule) => {
    const cause = explained.get(run);
    return run.passed || !cause ||
      (cause.steps.get(run) === rule.steps.get(run) && cause.rank === rankReplacedBy(rule));
  };
  const chanceFor = (rule: Rule): number => {
    const shown = [...rule.steps.keys()].filter((run) => isOpen(run, rule));
    if (byTask(shown.filter(({ passed }) => !passed)).length < LEAST_TASKS) return 1;
    if (precisionOf(populationOf(shown), among) < LEAST_PRECISION) return 1;
    const own = weigh(shown);
    const against = (others: Iterable<Observed>) => {
      const rest = weigh([...others].filter((run) => !rule.steps.has(run) && isOpen(run, rule)));
      return chanceOf(own, { failed: own.failed + rest.failed, passed: own.passed + rest.passed });
    };
    const callers = rules.get(callKeyOf(rule.pattern) ?? "")?.steps.keys();
    const isThreshold = rule.pattern[0] === "above" || rule.pattern[0] === "below";
    return callers && against(callers) > (isThreshold ? THRESHOLD_LEVEL : CONDITION_LEVEL)
      ? 1
      : against(runs);
  };
  // Rules that mark the same runs are one test. Their number and their first run tell them apart well enough.
  const tests =
    new Set(rules.values().map(({ steps }) => `${steps.size} ${steps.keys().next().value!.citation.key}`))
      .size;
  const open = new Set(
    rules.values().filter(({ steps }) => precisionOf(populationOf(steps.keys()), among) >= LEAST_PRECISION),
  );
  const chosen: Candidate[] = [];
  while (chosen.length < MOST_RULES) {
    // Once outcomes are known not to be random, the stricter level has done its job.
    const level = (found.length + chosen.length ? CAUSE_LEVEL : SEARCH_LEVEL) / tests;
    const [best] = Array.from(open, (rule) => ({ rule, p: chanceFor(rule) })).filter(({ p }) => p <= level)
      .sort((a, b) => a.p - b.p || causeFirst(a.rule, b.rule));
    if (!best) break;
    const { rule } = best;
    const same = [...members].filter(([other, own]) =>
      own.length &&
      own.filter((run) => other.steps.get(run) === rule.steps.get(run)).length >= SAME_MISTAKE * own.length
    );
    const candidate: Candidate = {
      basis: "rule",
      steps: unexcused(rule),
      // A bare call says less than any contrast.
      rank: Math.min(
        rankReplacedBy(rule),
        ...rule.pattern[0] === "calls" ? [] : same.map(([{ rank }]) => rank),
      ) - 0.5,
      among,
      evidence: ruleEvidence(rule, runs),
      describe: () => describeRule(rule.pattern),
    };
    chosen.push(candidate);
    for (const run of rule.steps.keys()) if (isOpen(run, rule)) explained.set(run, candidate);
    open.delete(rule);
  }
  return chosen;
}
