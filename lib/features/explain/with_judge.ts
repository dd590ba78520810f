// Adds what a judge finds to an explanation that was made with no model.

import { builtinMotifs } from "../../../motifs/mod.ts";
import type { RunSet } from "../../catalog/run_set.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { Interval, ProgressOptions } from "../../model/result.ts";
import type { OpenedJudge } from "../../send/judge/judge.ts";
import { wilson } from "../../stats/wilson.ts";
import { causeMaker } from "./cause.ts";
import { judgeRuns } from "./judged/judge_runs.ts";
import type { JudgedCause } from "./judged/types.ts";
import type { Observed } from "./observe.ts";
import type { Cause, Explanation } from "./types.ts";

/** The runs that shares are counted among, by key: the failed ones, or if there are none, those with no outcome. */
interface ShareBase {
  size: number;
  /** Those that were left to the judge. */
  left: Set<string>;
  /** Those of them that it read. */
  read: Set<string>;
}

/** A pattern has seen every run. The share of any other cause is estimated from the runs that were read. */
function shareOf({ motif, runs }: JudgedCause, { size, left, read }: ShareBase): Interval {
  const members = runs.filter(({ key }) => left.has(key)).length;
  if (!motif.question || read.size === left.size) return wilson(members, size);
  const { value, low, high } = wilson(members, read.size);
  const scale = left.size / size;
  return { value: value * scale, low: low * scale, high: high * scale };
}

function causeConverter(observed: readonly Observed[], base: ShareBase, unlabelled: Set<string>) {
  const byKey = new Map(observed.map((run) => [run.citation.key, run]));
  const causeOf = causeMaker(observed);
  return (judged: JudgedCause): Cause => {
    const { name, description, motif, patternCheck } = judged;
    const mistakes = new Map(judged.runs.map((mistake) => [byKey.get(mistake.key)!, mistake]));
    const cause = causeOf({
      basis: "judge",
      steps: new Map(Array.from(mistakes, ([run, { step }]) => [run, step])),
      rank: Infinity,
      among: { failed: 0, passed: 0 },
      describe: () => ({
        name: name[0].toUpperCase() + name.slice(1),
        description,
        advice: motif.advice,
        motif,
      }),
      evidence: (run) => ({ why: mistakes.get(run)!.why, quote: mistakes.get(run)!.quote }),
    }, [...mistakes.keys()]);
    const withNoOutcome = judged.runs.filter(({ key }) => unlabelled.has(key)).length || undefined;
    return withoutUndefined({
      ...cause,
      share: shareOf(judged, base),
      unlabelled: withNoOutcome,
      patternCheck,
    });
  };
}

/** Has the judge read the unexplained runs and those with no outcome. `observed` has every run of the set. */
export async function withJudge(
  explanation: Explanation,
  observed: readonly Observed[],
  set: RunSet,
  judge: OpenedJudge,
  options: ProgressOptions & { sample?: number },
): Promise<Explanation> {
  const unexplained = new Set(explanation.unexplained.map(({ key }) => key));
  const unlabelled = new Set(set.members.filter(({ outcome }) => !outcome).map(({ key }) => key));
  const known = new Set(observed.map(({ citation }) => citation.key));
  const left = set.members.filter(({ key }) =>
    known.has(key) && (unexplained.has(key) || unlabelled.has(key))
  );
  const takenNames = [...builtinMotifs, ...explanation.causes.map(({ motif }) => motif)].map(({ name }) =>
    name
  );
  const { causes, report, read } = await judgeRuns(set, left, judge, { ...options, takenNames });

  const counted = explanation.failed ? unexplained : unlabelled;
  const base = {
    size: explanation.failed || unlabelled.size,
    left: counted,
    read: read.intersection(counted),
  };
  const explained = new Set(causes.flatMap(({ runs }) => runs.map(({ key }) => key)));
  const leads = new Map(report.ungrouped.map(({ key, step, why }) => [key, { lead: { step, why } }]));
  return {
    ...explanation,
    causes: [...explanation.causes, ...causes.map(causeConverter(observed, base, unlabelled))]
      .sort((a, b) => b.share.value - a.share.value || b.runs.length - a.runs.length),
    unexplained: explanation.unexplained.filter(({ key }) => !explained.has(key))
      .map((run) => ({ ...run, ...leads.get(run.key) })),
    judged: report,
    skipped: explanation.skipped.map((row) =>
      row.source.startsWith("motif ")
        ? { ...row, reason: "it is a question, which explain puts to its judge only if --motif names it." }
        : row
    ),
  };
}
