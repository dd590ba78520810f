import { ANSWER, choiceTest, NEXT_ACTION } from "../../../motifs/decisions/choices.ts";
import { inFocus } from "../../model/steps.ts";
import type { Decision, Step, Trajectory } from "../../model/trajectory.ts";

/** A decision with its place in a run. */
export interface RunDecision extends Decision {
  /** The step that made it. */
  step: number;
  /** False for one that was derived from a model's reply. */
  recorded: boolean;
  /** For a choice of a tool, its place in the step's `toolCalls`. */
  call?: number;
}

/** A log with no tool definitions still shows that the tools which were called were on offer. */
function toolNames({ tools, steps }: Trajectory): string[] {
  if (tools.length) return tools.map(({ name }) => name);
  const calls = steps.filter(({ role }) => role === "assistant").flatMap(({ toolCalls }) => toolCalls);
  return [...new Set(calls.map(({ name }) => name))];
}

function recorded(step: number, { name, options, chosen, confidence }: Decision): RunDecision {
  return confidence === undefined
    ? { step, recorded: true, name, options, chosen }
    : { step, recorded: true, name, options, chosen, confidence };
}

function derive(step: Step, options: string[], chosen: string, call?: number): RunDecision {
  const decision: RunDecision = { step: step.index, recorded: false, name: NEXT_ACTION, options, chosen };
  if (step.confidence !== undefined) decision.confidence = step.confidence;
  if (call !== undefined) decision.call = call;
  return decision;
}

/**
 * The decisions of any run, in order: those that were recorded, and each choice of a tool or of answering
 * instead. The options of such a choice are the tools on offer and `(answer)`.
 *
 * @example
 * ```ts
 * import { decisionsOf, loadTrajectory } from "@hindcast/toolkit";
 *
 * const run = await loadTrajectory([
 *   { role: "user", content: "Say hello." },
 *   { role: "assistant", content: "Hello." },
 * ]);
 * console.log(decisionsOf(run).map(({ chosen }) => chosen));
 * ```
 */
export function decisionsOf(run: Trajectory): RunDecision[] {
  const decisions: RunDecision[] = [];
  let everything: string[] | undefined;
  const isChoice = choiceTest(run.steps);
  const offered: string[][] = [];
  for (const step of run.steps) {
    if (step.changed?.tools) offered[step.thread] = [...step.changed.tools, ANSWER];
    if (!inFocus(run, step.index)) continue;
    if (step.decision) decisions.push(recorded(step.index, step.decision));
    if (!isChoice(step)) continue;
    const options = offered[step.thread] ?? (everything ??= [...toolNames(run), ANSWER]);
    if (step.toolCalls.length === 0) decisions.push(derive(step, options, ANSWER));
    step.toolCalls.forEach(({ name }, call) => decisions.push(derive(step, options, name, call)));
  }
  return decisions;
}
