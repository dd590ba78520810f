// What is followed of each run over time, and what could explain a change in it.

import { digestOf } from "../../model/digest.ts";
import { canonicalJson, withoutUndefined } from "../../model/json.ts";
import { focusedSteps } from "../../model/steps.ts";
import { summarizeRun } from "../../model/summary.ts";
import type { Metadata, Trajectory } from "../../model/trajectory.ts";
import { mean } from "../../stats/mean.ts";
import { promptDigests } from "./prompt_digests.ts";

/** A part of an agent that its makers change. */
export type Aspect = "prompt" | "tools" | "model" | "version";

/** None of it is a run's text. */
export interface RunFacts {
  start?: number;
  cost?: number;
  /** The mean milliseconds that its model calls took. */
  latency?: number;
  /** Set if a model call or the agent's own code ended in an error. A tool's errors are the motifs' concern. */
  hadError?: true;
  /** The prompt and its `sentences` are digests. The tools are their names, then `#` and a digest of their definitions. */
  setup: Partial<Record<Aspect | "sentences", string>>;
  metadata?: Metadata;
}

export function factsOf(run: Trajectory): RunFacts {
  const steps = focusedSteps(run);
  const { start, cost, models } = summarizeRun(run);
  const waits = steps.flatMap(({ role, start, end }) =>
    role === "assistant" && start !== undefined && end !== undefined ? end - start : []
  );
  const system = run.steps.find(({ role }) => role === "system")?.text;
  const prompt = system ? promptDigests(system) : undefined;
  const tools = run.tools.toSorted((a, b) => a.name < b.name ? -1 : 1);
  const { metadata } = run;
  const setup = withoutUndefined({
    prompt: prompt?.whole,
    sentences: prompt?.sentences,
    tools: tools.length ? `${tools.map(({ name }) => name)}#${digestOf(canonicalJson(tools), 6)}` : undefined,
    model: models.toSorted().join(" and ") || metadata?.model?.toString(),
    version: metadata?.version?.toString(),
  });
  const latency = waits.length ? mean(waits) : undefined;
  const hadError = steps.some(({ role, error }) => error && (role === "assistant" || role === "span")) ||
    undefined;
  return withoutUndefined({ start, cost, latency, hadError, setup, metadata });
}
