// Turns a candidate and its runs into a cause, with its counts.

import { withoutUndefined } from "../../model/json.ts";
import { excerpt } from "../../model/text.ts";
import { shareOf } from "../../motif/summary.ts";
import { sum } from "../../stats/mean.ts";
import { wilson } from "../../stats/wilson.ts";
import { type Candidate, populationOf } from "./candidate.ts";
import { byTask } from "./chance.ts";
import type { Observed } from "./observe.ts";
import type { Cause, CauseGroup, CauseRun } from "./types.ts";

const AGENT_FIELDS = ["variant", "agent", "model"];

function groupsOf(runs: readonly Observed[], nameOf: (run: Observed) => string): CauseGroup[] {
  return Array.from(Map.groupBy(runs, nameOf), ([name, { length }]) => ({ name, runs: length }))
    .filter(({ name }) => name).sort((a, b) => b.runs - a.runs);
}

/** Names an agent by the fields that tell it from the others. */
function agentNamer(runs: readonly Observed[]): (run: Observed) => string {
  const namesBy = (fields: string[]) => ({ metadata }: Observed) =>
    fields.flatMap((field) => metadata[field] ?? []).join(" ");
  const agentsBy = (fields: string[]) => groupsOf(runs, namesBy(fields)).length;
  const all = agentsBy(AGENT_FIELDS);
  const enough = AGENT_FIELDS.find((field) => agentsBy([field]) === all);
  return namesBy(enough ? [enough] : AGENT_FIELDS);
}

function costOf(runs: readonly Observed[]): number {
  return sum(runs.map(({ cost = 0 }) => cost));
}

/** One run of each task comes first, so that the first few show the mistake and not one task. */
function tasksInTurn(runs: Observed[]): Observed[] {
  return byTask(runs).sort((a, b) => b.length - a.length).flatMap((task) =>
    task.map((run, turn) => ({ run, turn }))
  )
    .sort((a, b) => a.turn - b.turn).map(({ run }) => run);
}

function memberOf(candidate: Candidate, run: Observed, agent: string): CauseRun {
  const step = candidate.steps.get(run)!;
  const reason = run.reason && excerpt(run.reason, 300);
  return withoutUndefined({
    ...run.citation,
    step,
    ...candidate.evidence(run),
    excerpt: run.excerpts[step],
    reason,
    agent: agent || undefined,
  });
}

/** Makes the causes of one set of runs. No two of their motifs get one name. */
export function causeMaker(all: readonly Observed[]): (candidate: Candidate, runs: Observed[]) => Cause {
  const [agentOf, totalCost, { failed }, names] = [
    agentNamer(all),
    costOf(all),
    populationOf(all),
    new Set<string>(),
  ];
  return (candidate, runs) => {
    const { basis, among, steps } = candidate;
    const [shown, cost, { motif, ...words }] = [
      populationOf(steps.keys()),
      costOf(runs),
      candidate.describe(),
    ];
    const name = !motif.name || names.has(motif.name)
      ? `${motif.name || "cause"}-${names.size + 1}`
      : motif.name;
    names.add(name);
    const seen = {
      failed: shareOf(shown.failed, among.failed),
      passed: shareOf(shown.passed, among.passed),
      keys: Array.from(steps.keys(), ({ citation }) => citation.key),
    };
    return withoutUndefined({
      kind: "cause",
      ...words,
      basis,
      motif: { ...motif, name },
      share: wilson(runs.length, failed),
      spend: cost ? { cost, share: cost / totalCost } : undefined,
      tasks: groupsOf(runs, ({ taskName }) => taskName),
      agents: groupsOf(runs, agentOf),
      seen: basis === "check" || !among.passed ? undefined : seen,
      runs: tasksInTurn(runs).map((run) => memberOf(candidate, run, agentOf(run))),
    });
  };
}
