// Every rule that some runs show, whatever their outcomes.

import { append } from "../../../model/append.ts";
import { keyOf, type Pattern, patternOf } from "../../mine/pattern.ts";
import { addOmissions, addThresholds, commonestTools } from "../../mine/rules.ts";
import type { Observed } from "../observe.ts";

export interface Rule {
  pattern: Pattern;
  /** The step at which each run first shows it. */
  steps: Map<Observed, number>;
}

/** The key of the plain call that a rule puts a condition on, if it does. */
export function callKeyOf([shape, first, second]: Pattern): string | undefined {
  return shape === "calls" || shape === "never"
    ? undefined
    : keyOf(["calls", shape === "without" ? second : first]);
}

/** By their keys, those that at least `fewest` runs show. */
export function rulesIn(runs: readonly Observed[], fewest: number): Map<string, Rule> {
  const paired = commonestTools(runs.flatMap(({ tools }) => tools));
  const shownBy = new Map<string, [Observed, number][]>();
  const omissions = new Map<string, [key: string, step?: number][]>();
  for (const run of runs) {
    for (const [key, step] of run.patterns) append(shownBy, key, [run, step]);
    const [uses = []] = run.tools;
    // Many runs call the same tools at the same steps.
    const own = omissions.getOrInsertComputed(uses.join(), () => {
      const [found, shown]: [[string, number?][], Map<string, number>] = [[], new Map(run.patterns)];
      addOmissions(uses, paired, (pattern, step) => {
        const call = callKeyOf(pattern);
        if (call === undefined || shown.has(call)) found.push([keyOf(pattern), step]);
      });
      return found;
    });
    for (const [key, step = run.lastReply] of own) append(shownBy, key, [run, step]);
  }
  addThresholds(shownBy);
  const common = [...shownBy].filter(([, { length }]) => length >= fewest);
  return new Map(
    common.map(([key, shown]) => [key, {
      pattern: patternOf(key),
      steps: new Map(shown.sort((a, b) => b[1] - a[1])),
    }]),
  );
}
