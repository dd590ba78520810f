// What `explain` says of one run, among the other runs of its task.

import { basename, dirname, extname, join, resolve } from "node:path";
import type { Member } from "../../catalog/member.ts";
import type { RunSet } from "../../catalog/run_set.ts";
import { listFolder, statOf } from "../../load/folder.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { sum } from "../../stats/mean.ts";
import type { LoadOptions, Runs } from "../common/load_options.ts";
import { openRuns } from "../common/runs.ts";
import { findCauses } from "../explain/find_causes.ts";
import { type Observed, observedRun, observeJob } from "../explain/observe.ts";
import { unmarked } from "../explain/unmarked.ts";
import { byScore, type Lead } from "./lead.ts";

/** One diagnosis reads no more than this, unless it is told where to look. */
const MOST_BYTES = 64_000_000;
/** The share of the score that goes to the step that the comparison names. The offline judge hands out the rest. */
const SHARE = 0.6;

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

async function observed(set: RunSet): Promise<Observed[]> {
  return (await set.map(observeJob([], {}))).map((pair) => observedRun(...pair));
}

/** Null if the run has neighbours and nothing stands out; undefined if it has none. */
export async function leadFromNeighbours(
  run: Trajectory,
  { beside, cwd, score, approveAddress }: LoadOptions & { beside?: Runs },
): Promise<Pick<Lead, "step" | "why"> | null | undefined> {
  const options = { cwd, score, approveAddress, onProgress() {} };
  using near = await openRuns(beside ?? filesNear(run.source ?? "", cwd), options, { forRates: true });
  using alone = await openRuns(run, options);
  const taskOf = (member: Member) => member.taskId ?? member.own("task");
  const others = near.members.filter(({ key, outcome }) => outcome && key !== run.key);
  if (!others.some((member) => taskOf(member) === taskOf(alone.members[0]))) return undefined;
  const [own] = await observed(alone);
  const { causes, unexplained } = findCauses([...await observed(near.with(others)), {
    ...own,
    passed: false,
  }], []);
  const isOwn = ({ key }: { key: string }) => key === own.citation.key;
  // A check's reason and an ending from outside name no step of the agent's.
  const member = causes.filter(({ basis }) => basis === "contrast" || basis === "rule").flatMap(({ runs }) =>
    runs
  ).find(isOwn);
  const found = member ?? unexplained.find(isOwn)?.lead;
  if (!found) return null;
  const { step, why, passing } = found;
  return {
    step,
    why: unmarked(why) + (passing ? ` Compare step ${passing.step} of ${passing.trajectory}.` : ""),
  };
}

/** The offline judge's leads, with this one first. */
export function withLeadFirst(prior: Lead[], lead: Pick<Lead, "step" | "why">): Lead[] {
  const scaled = prior.map((each) => ({ ...each, score: each.score * (1 - SHARE) }));
  const score = SHARE + (scaled.find(({ step }) => step === lead.step)?.score ?? 0);
  return byScore([{ ...lead, score }, ...scaled.filter(({ step }) => step !== lead.step)]);
}
