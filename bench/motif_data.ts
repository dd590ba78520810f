// The real runs that the bundled motifs are measured on, in two halves that share no task.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { basename, relative } from "node:path";
import { gunzipSync } from "node:zlib";
import { loadTrajectories, loadTrajectory, type Trajectory } from "../mod.ts";
import { shared } from "./measure.ts";

export interface RealRun extends Trajectory {
  set: string;
  half: "tuning" | "held-out";
}

function halfOf(group: string): RealRun["half"] {
  return createHash("sha1").update(group).digest()[0] % 2 ? "held-out" : "tuning";
}

/** Failed runs with a labelled cause, and successful ones, from public benchmarks. */
export async function labelledRuns(): Promise<RealRun[]> {
  const folder = `${shared}/root-cause`;
  const rows = readdirSync(folder).sort().flatMap((file) =>
    gunzipSync(readFileSync(`${folder}/${file}`)).toString().trim().split("\n").map((line) =>
      JSON.parse(line)
    )
  );
  return await Promise.all(rows.map(async ({ id, set, group, task, messages, label }) => ({
    ...await loadTrajectory({ task, messages }),
    id,
    set,
    half: halfOf(group),
    outcome: { success: label === null },
  })));
}

/** The sets of `outcomes/`. The motifs were not tuned to the last two. */
const OUTCOME_SETS: [set: string, path: string, half: RealRun["half"]][] = [
  ["mini-swe-agent", "mini-swe", "tuning"],
  ["tau2 claude-sonnet-4-5", "tau2/airline.claude-sonnet-4-5.json.gz", "tuning"],
  ["tau2 gpt-4o", "tau2/airline.gpt-4o.json.gz", "tuning"],
  ["tau2 gpt-oss-120b", "tau2/airline.gpt-oss-120b.json.gz", "tuning"],
  ["AgentDojo banking", "agentdojo-banking.jsonl.gz", "tuning"],
  ["tau2 gpt-4.1-mini", "tau2/airline.gpt-4.1-mini.json.gz", "held-out"],
  ["AgentDojo travel", "agentdojo-travel.jsonl.gz", "held-out"],
];

/** Many runs of the same tasks by further agents, passed and failed. */
export async function outcomeRuns(): Promise<RealRun[]> {
  const folder = `${shared}/outcomes`;
  const rows = readFileSync(`${folder}/mini-swe.csv`, "utf8").trim().split(/\r?\n/).map((line) =>
    line.split(",")
  );
  const outcomes = new Map(rows.map(([, outcome, task]) => [task, { success: outcome === "pass" }]));
  const runs: RealRun[] = [];
  for (const [set, path, half] of OUTCOME_SETS) {
    (await loadTrajectories(`${folder}/${path}`)).forEach((run, at) => {
      const outcome = outcomes.get(run.id);
      runs.push({
        ...run,
        id: outcome ? run.id : `${set}#${at}`,
        set,
        half,
        outcome: outcome ?? run.outcome,
      });
    });
  }
  return runs;
}

/** Logs of every format. Only those of tau-bench have outcomes in any number. */
export async function corpusRuns(): Promise<RealRun[]> {
  const folder = `${shared}/corpus/traces`;
  return (await loadTrajectories(folder)).map((run) => {
    const path = relative(folder, run.source ?? "");
    const [set] = path.split(/[\\/]/);
    const domain = /airline|telecom/.exec(path)?.[0];
    const group = set === "tau-bench" ? `tau-${domain}:${run.taskId?.replace(`${domain}/`, "")}` : path;
    const id = `${basename(path)}#${run.id.split("#").at(-1)}`;
    return { ...run, id, set, half: halfOf(group) };
  });
}
