import type { Hit } from "../../model/motif.ts";
import { elapsed, focusedSteps, inputText, resultsOf } from "../../model/steps.ts";
import { summarizeRun, type UsageAndCost } from "../../model/summary.ts";
import type { Step, Trajectory } from "../../model/trajectory.ts";
import type { FlatCall, FlatHit, FlatRun, FlatStep, SpendingColumns, TimeColumns } from "./row_types.ts";

function runRowOf(run: Trajectory): FlatRun {
  const summary = summarizeRun(run);
  return {
    trajectory: run.id,
    format: run.format,
    source: run.source ?? null,
    task_id: run.taskId ?? null,
    task: run.task ?? null,
    success: run.outcome?.success ?? null,
    reward: run.outcome?.reward ?? null,
    models: summary.models.join(",") || null,
    steps: summary.steps,
    replies: summary.replies,
    tool_calls: summary.toolCalls,
    errors: summary.errors,
    started_at: isoTime(summary.start),
    duration_ms: summary.duration ?? null,
    ...spendingOf(summary),
    key: run.key,
    name: run.name ?? null,
    reason: run.outcome?.reason ?? null,
    metadata: run.metadata ? JSON.stringify(run.metadata) : null,
  };
}

function stepRowsOf(run: Trajectory): FlatStep[] {
  return focusedSteps(run).map((step) => ({
    trajectory: run.id,
    step: step.index,
    thread: step.thread,
    agent: run.threads[step.thread]?.label ?? null,
    parent: step.parent ?? null,
    role: step.role,
    name: step.name ?? null,
    injected: step.injected ?? false,
    text: step.text,
    reasoning: step.reasoning ?? null,
    tool_calls: step.toolCalls.length,
    call_id: step.toolCallId ?? null,
    decision: step.decision?.name ?? null,
    chosen: step.decision?.chosen ?? null,
    confidence: step.decision?.confidence ?? step.confidence ?? null,
    model: step.model ?? null,
    stop_reason: step.stopReason ?? null,
    failed: step.error !== undefined,
    error: step.error ?? null,
    ...timesOf(step),
    ...spendingOf(step),
    key: run.key,
  }));
}

function callRowsOf(run: Trajectory): FlatCall[] {
  const results = resultsOf(run.steps);
  return focusedSteps(run).flatMap(({ index, thread, toolCalls }) =>
    toolCalls.map((call) => {
      const result = results.get(call);
      return {
        trajectory: run.id,
        step: index,
        thread,
        call_id: call.id,
        tool: call.name,
        input: inputText(call),
        result_step: result?.index ?? null,
        output: result?.text ?? null,
        failed: result ? result.error !== undefined : null,
        error: result?.error ?? null,
        ...timesOf(result),
        key: run.key,
      };
    })
  );
}

export function hitRowOf({ trajectory, step, motif, severity, note, key }: Hit): FlatHit {
  return { trajectory, step, motif, severity, note, key };
}

/** A cleaned run's rows in the tables that need no scan. */
export const rowMakers = {
  runs: (run: Trajectory) => [runRowOf(run)],
  steps: stepRowsOf,
  calls: callRowsOf,
} as const;

function isoTime(time: number | undefined): string | null {
  return new Date(time ?? NaN).toJSON();
}

function timesOf({ start, end }: Partial<Step> = {}): TimeColumns {
  return {
    started_at: isoTime(start ?? end),
    duration_ms: elapsed(start, end) ?? null,
  };
}

export function spendingOf({ usage, cost }: UsageAndCost): SpendingColumns {
  return {
    input_tokens: usage?.input ?? null,
    output_tokens: usage?.output ?? null,
    cache_read_tokens: usage?.cacheRead ?? null,
    cache_write_tokens: usage?.cacheWrite ?? null,
    reasoning_tokens: usage?.reasoning ?? null,
    cost: cost ?? null,
  };
}
