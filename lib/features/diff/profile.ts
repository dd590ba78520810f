import { unreadActions } from "../../load/text_actions/text_actions.ts";
import { digestOf } from "../../model/digest.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { Hit } from "../../model/motif.ts";
import { focusedSteps } from "../../model/steps.ts";
import { summarizeRun, totalTokens } from "../../model/summary.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { mean } from "../../stats/mean.ts";
import { decisionsOf } from "../trace/decisions.ts";

/** All that a diff of two sets needs of one run. It holds names and numbers, and none of the run's text. */
export interface RunProfile {
  /** A digest of the task's id. */
  taskId?: string;
  /** With no id, a digest of what the agent was asked. */
  task?: string;
  /** A digest of the suite or data set that its task is from. */
  domain?: string;
  /** A digest of its metadata `variant`. */
  variant?: string;
  /** The outcome, where that is known. */
  success?: boolean;
  /** Set if an error ended its outermost span. A trace often tells no more of its outcome than this. */
  crashed?: boolean;
  /** How many steps it has. */
  steps: number;
  /** How many replies had an action in their text that could not be read. */
  unreadActions?: number;
  /** Input and output tokens together. */
  tokens?: number;
  /** US dollars. */
  cost?: number;
  /** Milliseconds from its first step to its last. */
  time?: number;
  /** The models that replied. */
  models: string[];
  /** How many hits each motif had, if any. */
  hits: Record<string, number>;
  /** For each decision, how often each option was chosen. */
  choices: Record<string, Record<string, number>>;
  /** The mean confidence of each decision that has one. */
  confidence: Record<string, number>;
}

export function digest(text: string): string {
  return digestOf(text, 12);
}

function tally(names: string[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return Object.fromEntries(counts);
}

function hasCrashed({ steps }: Trajectory): boolean {
  const outermost = steps.findLast(({ role, parent }) => role === "span" && parent === undefined);
  if (outermost?.error === undefined || outermost.call) return false;
  return !steps.some(({ index, parent }) => index > outermost.index && parent === undefined);
}

/** Whether a run's outcome was judged, and not only read off a crash. */
export function isJudged({ success, crashed }: RunProfile): boolean {
  return success !== undefined && !crashed;
}

/** Adds what a label can change. */
export function labelled(
  { task, crashed, ...counts }: RunProfile,
  { taskId, outcome, metadata }: Pick<Trajectory, "taskId" | "outcome" | "metadata">,
): RunProfile {
  return withoutUndefined({
    taskId: taskId === undefined ? undefined : digest(String(taskId)),
    task: taskId === undefined ? task : undefined,
    variant: metadata?.variant === undefined ? undefined : digest(String(metadata.variant)),
    success: outcome?.success,
    crashed: outcome?.success ? undefined : crashed,
    ...counts,
  });
}

export function profileOf(run: Trajectory, hits: readonly Hit[]): RunProfile {
  const { steps, usage, cost, duration, models } = summarizeRun(run);
  const byName = [...Map.groupBy(decisionsOf(run), ({ name }) => name)];
  return withoutUndefined({
    task: run.task ? digest(run.task) : undefined,
    domain: run.metadata?.domain === undefined ? undefined : digest(String(run.metadata.domain)),
    crashed: hasCrashed(run) || undefined,
    steps,
    unreadActions: unreadActions(focusedSteps(run)) || undefined,
    tokens: totalTokens(usage),
    cost,
    time: duration,
    models,
    hits: tally(hits.map(({ motif }) => motif)),
    choices: Object.fromEntries(
      byName.map(([name, made]) => [name, tally(made.map(({ chosen }) => chosen))]),
    ),
    confidence: Object.fromEntries(byName.flatMap(([name, made]) => {
      const known = made.flatMap(({ confidence }) => confidence ?? []);
      return known.length ? [[name, mean(known)]] : [];
    })),
  });
}
