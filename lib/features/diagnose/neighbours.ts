// Compares a run with the passing runs of its task, as `explain` does for many.

import { basename, dirname, extname, join, resolve } from "node:path";
import type { Member } from "../../catalog/member.ts";
import { listFolder, statOf } from "../../load/folder.ts";
import { focusedSteps } from "../../model/steps.ts";
import { count } from "../../model/text.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { taskDigests } from "../../motif/contrast/compile.ts";
import { conductOf } from "../../motif/contrast/conduct.ts";
import { differences } from "../../motif/contrast/differences.ts";
import { sum } from "../../stats/mean.ts";
import type { LoadOptions, Runs } from "../common/load_options.ts";
import { openRuns } from "../common/runs.ts";
import { evidenceOf } from "../contrast/evidence.ts";
import { type ComparedRun, type Finding, Norms } from "../contrast/norms.ts";
import { byScore, type Lead } from "./lead.ts";

/** One diagnosis reads no more than this, unless it is told where to look. */
const [MOST_BYTES, MOST_RUNS] = [64_000_000, 300];
const MOST_NOISE = 0.3;
/** The shares of the score that go to the first differences. The offline judge hands out the rest. */
const SHARES = [0.6, 0.12];

export interface Differences {
  leads: Pick<Lead, "step" | "why">[];
  note: string;
}

/** The run's own file, and the files of its kind beside it if they are not too large. */
function filesNear(source: string, cwd = "."): string[] {
  const path = resolve(cwd, source);
  if (!statOf(path)?.isFile) return [];
  const isRecording = basename(dirname(dirname(path))) === ".hindcast";
  const alike = listFolder(dirname(path)).files.filter((name) =>
    isRecording || extname(name) === extname(path)
  );
  const choices = [alike.map((name) => join(dirname(path), name)), [path]];
  return choices.find((files) => sum(files.map((file) => statOf(file)?.size ?? 0)) <= MOST_BYTES) ?? [];
}

function compared(run: Trajectory, passed: boolean): ComparedRun & { id: string } {
  return { id: run.id, tasks: taskDigests(run), passed, conduct: conductOf(focusedSteps(run)) };
}

/** Passing runs vary more in what they look up and say than in what they do, so those differences come last. */
function likeliestFirst(findings: Finding[]): Finding[] {
  const isWeak = ({ kind, noise }: Finding) =>
    Number(/lookup|figure|question/.test(kind.difference) && noise > 0.02);
  const rank = ({ kind }: Finding) => differences.indexOf(kind.difference);
  const sorted = findings.toSorted((a, b) =>
    isWeak(a) - isWeak(b) || a.step - b.step || rank(a) - rank(b) || a.noise - b.noise
  );
  return [...Map.groupBy(sorted, ({ step }) => step).values()].map(([first]) => first);
}

/** Undefined if no passing run of the task is found. `beside` says where to look; by default, near a failed run's file. */
export async function differencesOf(
  run: Trajectory,
  { beside, cwd, score }: LoadOptions & { beside?: Runs },
): Promise<Differences | undefined> {
  const near = beside ?? filesNear(run.source ?? "", cwd);
  if (Array.isArray(near) && near.length === 0) return undefined;
  using set = await openRuns(near, { cwd, score, onProgress() {} }, { forRates: true });
  const isOwnTask = (member: Member) =>
    run.taskId
      ? member.taskId === run.taskId
      : member.own("task")?.slice(0, 20) === run.task?.trim().replace(/\s+/g, " ").slice(0, 20);
  const others = set.members.filter(({ key, outcome }) => outcome && key !== run.key);
  if (!others.some((member) => member.outcome!.success && isOwnTask(member))) return undefined;
  // Other tasks show which arguments vary among passing runs.
  const wanted = others.toSorted((a, b) => Number(isOwnTask(b)) - Number(isOwnTask(a))).slice(0, MOST_RUNS);
  const [own, all] = [compared(run, false), []] as [
    ReturnType<typeof compared>,
    ReturnType<typeof compared>[],
  ];
  for await (const [member, other] of set.runs(wanted)) all.push(compared(other, member.outcome!.success));
  const norms = new Norms([...all, own]);
  const passing = norms.passingOf(own);
  if (!passing.length) return undefined;
  const findings = likeliestFirst(norms.findingsOf(own).filter(({ noise }) => noise <= MOST_NOISE));
  const leads = findings.slice(0, SHARES.length).map((finding) => {
    const { why, beside } = evidenceOf(own, finding, passing);
    return {
      step: finding.step,
      why: `${why.replaceAll("`", "")}${beside ? ` See step ${beside[1]} of ${beside[0].id}.` : ""}`,
    };
  });
  const found = leads.length ? "" : ", and no difference stands out";
  return { leads, note: `It was compared with ${count(passing.length, "passing run")} of its task${found}.` };
}

/** The offline judge's leads, with the differences first and as their steps' reasons. */
export function withDifferences(prior: Lead[], { leads }: Differences): Lead[] {
  const rest = 1 - sum(SHARES.slice(0, leads.length));
  const merged = new Map(prior.map((lead) => [lead.step, { ...lead, score: lead.score * rest }]));
  leads.forEach((lead, at) =>
    merged.set(lead.step, { ...lead, score: SHARES[at] + (merged.get(lead.step)?.score ?? 0) })
  );
  return byScore([...merged.values()]);
}
