import { focusedSteps } from "./steps.ts";
import type { Step, Trajectory, Usage } from "./trajectory.ts";

/** Tokens and their price. */
export interface UsageAndCost {
  /** Absent if nothing recorded any. */
  usage?: Usage;
  /** US dollars. Absent unless every model call with usage has a known price. */
  cost?: number;
}

/** The totals of a run, or of the part of it that is in focus. */
export interface RunSummary extends UsageAndCost {
  /** How many steps there are. */
  steps: number;
  /** How many of them are model replies. */
  replies: number;
  /** How many tool calls the replies made. */
  toolCalls: number;
  /** How many steps failed. */
  errors: number;
  /** The models that replied, in order of first use. */
  models: string[];
  /** The earliest time, in milliseconds since the Unix epoch. */
  start?: number;
  /** Milliseconds from the earliest time to the latest. */
  duration?: number;
}

/** Adds to `total` in place. */
function addUsage(total: Usage, usage: Usage): Usage {
  total.input += usage.input;
  total.output += usage.output;
  if (usage.cacheRead !== undefined) total.cacheRead = (total.cacheRead ?? 0) + usage.cacheRead;
  if (usage.cacheWrite !== undefined) total.cacheWrite = (total.cacheWrite ?? 0) + usage.cacheWrite;
  if (usage.reasoning !== undefined) total.reasoning = (total.reasoning ?? 0) + usage.reasoning;
  return total;
}

export function totalTokens(usage: Usage | undefined): number | undefined {
  return usage && usage.input + usage.output;
}

export function isUnpriced({ usage, cost }: UsageAndCost): boolean {
  return cost === undefined && Boolean(totalTokens(usage));
}

/** The sum over steps or runs. A sum that left out an unknown price would read as the whole cost, so it has none. */
export function totalSpending(items: Iterable<UsageAndCost>): UsageAndCost {
  const total: UsageAndCost = {};
  let cost: number | undefined;
  let known = true;
  for (const item of items) {
    if (item.usage) addUsage(total.usage ??= { input: 0, output: 0 }, item.usage);
    if (item.cost !== undefined) cost = (cost ?? 0) + item.cost;
    else if (isUnpriced(item)) known = false;
  }
  if (known && cost !== undefined) total.cost = cost;
  return total;
}

function summarizeSteps(steps: readonly Step[]): RunSummary {
  const summary: RunSummary = { steps: steps.length, replies: 0, toolCalls: 0, errors: 0, models: [] };
  const models = new Set<string>();
  let first = Infinity;
  let last = -Infinity;
  for (const { role, toolCalls, error, model, start, end } of steps) {
    if (role === "assistant") summary.replies++;
    summary.toolCalls += toolCalls.length;
    if (error !== undefined) summary.errors++;
    if (model) models.add(model);
    first = Math.min(first, start ?? end ?? Infinity);
    last = Math.max(last, end ?? start ?? -Infinity);
  }
  summary.models = [...models];
  if (first <= last) Object.assign(summary, { start: first, duration: last - first });
  return Object.assign(summary, totalSpending(steps));
}

export function summarizeRun(run: Trajectory): RunSummary {
  const summary = summarizeSteps(focusedSteps(run));
  const { usage, cost } = run.focus ? {} : run.totals ?? {};
  if (usage) summary.usage = usage;
  if (cost !== undefined) summary.cost = cost;
  return summary;
}
