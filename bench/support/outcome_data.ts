// The runs with outcomes that `explain` is measured on, and tau2's answer key.

import { globSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { resultsOf } from "../../lib/model/steps.ts";
import { loadTrajectories, type Trajectory } from "../../mod.ts";
import { shared } from "../measure.ts";

interface Action {
  name: string;
  arguments: unknown;
}

/** The airline domain's tools that change its database. Only the scoring knows them. */
const AIRLINE_WRITE = /^(?:book|cancel|update|send)_/;

export function agentDojo(suite: string): Promise<Trajectory[]> {
  return loadTrajectories(`${shared}/outcomes/agentdojo-${suite}.jsonl.gz`);
}

export const tau2Airline = [
  ...globSync(`${shared}/outcomes/tau2/airline.*`),
  ...globSync(`${shared}/corpus/traces/tau-bench/tau2-airline.*`),
].sort();

/** Whether a value has all that the key's has. Agents add fields that the tools ignore. */
function fits(given: unknown, wanted: unknown): boolean {
  if (typeof wanted !== "object" || wanted === null || typeof given !== "object" || given === null) {
    return given === wanted;
  }
  if (Array.isArray(wanted) && wanted.length !== Object.keys(given).length) return false;
  return Object.entries(wanted).every(([name, value]) => fits(Reflect.get(given, name), value));
}

/** By the key of each failed run that has one, the step of the first write that went through and is not in the answer key. */
export async function firstWrongWrites(file: string): Promise<Map<string, number>> {
  const { tasks } = JSON.parse(gunzipSync(readFileSync(file)).toString()) as {
    tasks: { id: string; evaluation_criteria: { actions?: Action[] } }[];
  };
  const steps = new Map<string, number>();
  for (const run of await loadTrajectories(file, { failed: true })) {
    const wanted = tasks.find(({ id }) => run.taskId?.endsWith(`/${id}`))!.evaluation_criteria.actions ?? [];
    const results = resultsOf(run.steps);
    const wrong = run.steps.find(({ toolCalls }) =>
      toolCalls.some((call) =>
        AIRLINE_WRITE.test(call.name) && results.get(call)?.error === undefined &&
        !wanted.some((action) => action.name === call.name && fits(call.input, action.arguments))
      )
    );
    if (wrong) steps.set(run.key, wrong.index);
  }
  return steps;
}
