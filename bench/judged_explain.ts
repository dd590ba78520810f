// The judged path of `explain` on failed mini-swe-agent runs, and how often a second reading agrees with it.
//
//   deno run -A bench/judged_explain.ts <judge> <second judge>
//
// With `batch:<folder>`, repeat it until no request is pending. The second judge reads each run afresh, with the
// causes' names and descriptions but not the first judge's account of the run.

import { parse } from "csv-parse/sync";
import pMap from "p-map";
import * as z from "zod";
import { JudgeQuestions } from "../lib/features/common/judge_questions.ts";
import { openRuns } from "../lib/features/common/runs.ts";
import { fitSteps } from "../lib/features/explain/judged/fit_steps.ts";
import { judgeRuns } from "../lib/features/explain/judged/judge_runs.ts";
import { namedJudge } from "../lib/motif/open_judge.ts";
import { loadTrajectory } from "../mod.ts";
import { printTable, shared } from "./measure.ts";

/** A fifth of these are passing runs, which are read for broken rules. */
const SAMPLE = 30;

const SECOND_READING =
  `You get a failed run of an AI agent, and a numbered list of causes of failure. Find the \
agent's first mistake that it never put right and that harmed the result. Explain it briefly in "analysis", give its \
"step", and give as "cause" the number of the cause that describes it, or null if none does.`;

const open = async (judge: string) => (await namedJudge({ judge, cache: !judge.startsWith("batch:") }))!;
const folder = `${shared}/outcomes/mini-swe`;
const rows = parse<Record<string, string>>(Deno.readTextFileSync(`${folder}.csv`), { columns: true });
const runs = await pMap(rows, async ({ run, outcome, task }) => (
  { ...await loadTrajectory(`${folder}/${run}`), key: task, outcome: { success: outcome === "pass" } }
), { concurrency: 1 });

using set = await openRuns(runs, {});
const failed = set.members.filter(({ outcome }) => !outcome?.success);
const { causes, report } = await judgeRuns(set, failed, await open(Deno.args[0]), { sample: SAMPLE });
console.log([...report.notes, ...report.problems].join("\n"));
if (report.pending) Deno.exit();

const second = new JudgeQuestions(await open(Deno.args[1]));
const listed = causes.map(({ name, description }, at) => ({ number: at + 1, name, description }));
const assigned = causes.flatMap((cause, at) => cause.runs.map((mistake) => ({ ...mistake, number: at + 1 })));
const checked = await pMap(assigned.toSorted((a, b) => a.key.localeCompare(b.key)), async (first) => {
  const run = runs.find(({ key }) => key === first.key)!;
  const again = await second.awaitAnswer(
    run.id,
    second.judge.write!({
      instructions: SECOND_READING,
      data: { causes: listed, steps: fitSteps(run, second.judge.redact).steps },
      schema: z.object({ analysis: z.string(), step: z.int(), cause: z.int().nullable() }),
      check: (value) => ({ value, faults: [] }),
    }),
  );
  return {
    number: first.number,
    sameCause: again?.cause === first.number,
    sameStep: again?.step === first.step,
  };
}, { concurrency: second.judge.concurrency });
console.log([...second.notes, ...second.problems].join("\n"));

printTable(
  `Causes of ${report.read} failed runs, with ${report.passingRead} passing ones read, in ${report.calls} calls`,
  ["cause", "motif", "runs", "second reading: same cause", "same step"],
  [...causes, undefined].map((cause, at) => {
    const own = checked.filter(({ number }) => !cause || number === at + 1);
    const agreed = (["sameCause", "sameStep"] as const).map((what) =>
      own.filter((each) => each[what]).length
    );
    return [
      cause?.name ?? "all",
      cause && (cause.motif.question ? "question" : "pattern"),
      own.length,
      ...agreed,
    ];
  }),
);
printTable(
  "Rules of the system prompt",
  ["rule", "motif", "broken in", "of"],
  report.rules.map((
    { motif, broken, read },
  ) => [motif.name, motif.question ? "question" : "pattern", broken.length, read]),
);
