// The judged path of `explain`, in two rounds: read each run of a sample, then group the mistakes and draft the rules.

import pMap from "p-map";
import type { Member } from "../../../catalog/member.ts";
import type { RunSet } from "../../../catalog/run_set.ts";
import { HindcastError } from "../../../model/error.ts";
import type { ProgressOptions } from "../../../model/result.ts";
import { stepRefOf } from "../../../model/run_name.ts";
import { excerpt } from "../../../model/text.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import type { OpenedJudge } from "../../../send/judge/judge.ts";
import { accountOf, JudgeQuestions } from "../../common/judge_questions.ts";
import { inRandomOrder, loadInOrder } from "../../common/sample.ts";
import { motifOf } from "./draft_motif.ts";
import { type Faulted, type Grouping, groupMistakes } from "./group_mistakes.ts";
import { promptLines } from "./prompt_lines.ts";
import { draftRules, rulesOf } from "./prompt_rules.ts";
import { type Reading, readRun } from "./read_run.ts";
import type { JudgedCause, JudgedMistake, JudgedReport } from "./types.ts";
import { addUnreadRuns } from "./unread_runs.ts";

/** The most mistakes that one call can group well. */
const MOST_RUNS = 200;
/** The grouping and the rules. */
const LATER_CALLS = 2;
/** The share of the cap that is kept for retries, and the share of the sample that goes to passing runs. */
const [RETRY_SHARE, PASSING_SHARE] = [0.1, 0.2];
/** This many passing runs are read even if few runs are left to the judge. */
const LEAST_PASSING = 20;
/** Patterns are tested on this many passing runs, which is free. */
const PASSING_CASES = 100;
/** Among this few mistakes, a single one is a cause. */
const FEW_MISTAKES = 4;

interface JudgeRunsOptions extends ProgressOptions {
  /** The most runs to read. */
  sample?: number;
  /** The names of other motifs, which none of the judge's may take. */
  takenNames?: Iterable<string>;
}

/** The runs to read, and some passing ones. The choice depends only on the runs and the cap, so a repeat is cached. */
async function drawSample(set: RunSet, left: Member[], judge: OpenedJudge, sample = MOST_RUNS) {
  const affordable = Math.max(1, judge.maxCalls - LATER_CALLS - Math.floor(judge.maxCalls * RETRY_SHARE));
  const room = Math.min(sample, affordable);
  const passed = set.members.filter(({ outcome }) => outcome?.success);
  const passing = await loadInOrder(set, inRandomOrder(passed).slice(0, PASSING_CASES));
  const withRules = passing.filter((run) => promptLines(run, judge.redact).length > 0);
  const spare = Math.min(LEAST_PASSING, room - left.length);
  const forRules = withRules.slice(
    0,
    Math.max(spare, Math.floor(Math.min(room, left.length) * PASSING_SHARE)),
  );
  const suspects = await loadInOrder(set, inRandomOrder(left).slice(0, room - forRules.length));
  return { toRead: [...suspects, ...forRules], passing };
}

/** What a dry run takes an unanswered reading to be, so that it counts the calls that would follow. */
function assumedReading(run: Trajectory, judge: OpenedJudge): Reading {
  const mistake = { ...stepRefOf(run, 0), why: "why ".repeat(50), quote: "", kind: "kind ".repeat(10) };
  return {
    run,
    lines: promptLines(run, judge.redact),
    breaches: [],
    ...!run.outcome?.success && { mistake },
  };
}

const mistakeOf = ({ mistake: { kind: _kind, ...mistake } }: Faulted): JudgedMistake => mistake;

function causesOf(
  { groups, examples }: Grouping,
  suspects: Reading[],
  passing: Trajectory[],
  takenNames: Set<string>,
): JudgedCause[] {
  const least = suspects.filter(({ mistake }) => mistake).length > FEW_MISTAKES ? 2 : 1;
  return groups.filter(({ members }) => members.length >= least).map(({ draft, members }) => {
    const steps = new Map(members.map(({ run, mistake }) => [run, mistake.step]));
    const unseen = suspects.filter((reading) => !examples.has(reading)).map(({ run }) => run);
    const cases = [...unseen, ...passing].map((run) => ({ run, step: steps.get(run) }));
    const judged = motifOf(draft, cases, takenNames);
    const { description } = judged.motif;
    return { name: excerpt(draft.name, 100), description, ...judged, runs: members.map(mistakeOf) };
  }).sort((a, b) => b.runs.length - a.runs.length);
}

/** Finds causes among the runs that are `left`, and broken rules among those and the set's passing runs. */
export async function judgeRuns(
  set: RunSet,
  left: Member[],
  judge: OpenedJudge,
  options: JudgeRunsOptions = {},
): Promise<{ causes: JudgedCause[]; report: JudgedReport; read: Set<string> }> {
  if (!judge.write) {
    throw new HindcastError(
      `${judge.name} gives only scores, and explain needs a judge that writes, such as an LLM.`,
    );
  }
  const questions = new JudgeQuestions(judge, options.onProgress);
  const { toRead, passing } = await drawSample(set, left, judge, options.sample);
  questions.expect(toRead.length);
  const answers = await pMap(toRead, (run) => readRun(questions, run), { concurrency: judge.concurrency });
  const readings = answers.flatMap((reading, at) =>
    reading ?? (judge.dryRun ? assumedReading(toRead[at], judge) : [])
  );
  const suspects = readings.filter(({ run }) => !run.outcome?.success);
  const faulted = suspects.filter((reading): reading is Faulted => reading.mistake !== undefined);

  const goesOn = !questions.waiting && !questions.stopped;
  const [groups, hasRules] = [
    goesOn && faulted.length > 0,
    goesOn && readings.some(({ lines }) => lines.length),
  ];
  questions.expect(Number(groups) + Number(hasRules));
  const [grouping, drafted] = await Promise.all([
    groups && groupMistakes(questions, faulted),
    hasRules && draftRules(questions, readings),
  ]);

  const takenNames = new Set(options.takenNames);
  const causes = grouping ? causesOf(grouping, suspects, passing, takenNames) : [];
  const grouped = new Set(causes.flatMap(({ runs }) => runs.map(({ key }) => key)));
  const isReal = (reading: Reading) => answers.includes(reading);
  const read = suspects.filter(isReal);
  const report = {
    judge: judge.name,
    left: left.length,
    read: read.length,
    faultless: read.filter(({ mistake }) => !mistake).length,
    passingRead: readings.filter(isReal).length - read.length,
    ungrouped: faulted.filter(isReal).map(mistakeOf).filter(({ key }) => !grouped.has(key)),
    rules: rulesOf(drafted || { rules: [], examples: new Set() }, readings.filter(isReal), takenNames),
    notes: questions.notes,
    ...accountOf(judge, questions.problems),
  };
  const readKeys = new Set(read.map(({ run }) => run.key));
  await addUnreadRuns(causes, set, left.filter(({ key }) => !readKeys.has(key)));
  return { causes, report, read: readKeys };
}
