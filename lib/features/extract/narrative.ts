// What happened in a run, in Markdown, from its steps alone.

import { firstNames } from "../../render/format.ts";
import { actionOf } from "../../signals/mod.ts";
import { turnsOf } from "../../load/narrow.ts";
import { focusedSteps, inFocus } from "../../model/steps.ts";
import { summarizeRun, totalTokens } from "../../model/summary.ts";
import { count, excerpt, groupDigits } from "../../model/text.ts";
import type { Step, Trajectory } from "../../model/trajectory.ts";

const NAMES_SHOWN = 8;
const QUOTE_LIMIT = 300;

/** `Read ×4, Edit`, the commonest first. */
function tallied(names: string[]): string {
  const groups = [...Map.groupBy(names, (name) => name)].sort(([, a], [, b]) => b.length - a.length);
  return firstNames(
    groups.map(([name, { length }]) => length > 1 ? `${name} ×${length}` : name),
    NAMES_SHOWN,
  );
}

function overview(run: Trajectory): string {
  const { steps, replies, toolCalls, errors, models, usage, cost } = summarizeRun(run);
  const parts = [
    count(replies, "reply", "replies") + (models.length ? ` from ${firstNames(models, NAMES_SHOWN)}` : ""),
    count(toolCalls, "tool call"),
    count(errors, "error"),
    usage && `${groupDigits(totalTokens(usage) ?? 0)} tokens`,
    cost !== undefined && `$${cost.toFixed(cost < 0.1 ? 4 : 2)}`,
  ].filter(Boolean);
  const outcome = run.outcome ? ` The task ${run.outcome.success ? "succeeded" : "failed"}.` : "";
  return `Run ${run.id} (${run.format}) has ${count(steps, "step")}: ${parts.join(", ")}.${outcome}`;
}

function turnLines(steps: Step[], { threads }: Trajectory): string[] {
  const calls = steps.flatMap((step) => step.toolCalls);
  const asked = steps.find(({ role, injected }) => role === "user" && !injected);
  const answer = steps.findLast(({ role, thread, text }) =>
    role === "assistant" && thread === 0 && text.trim()
  );
  const failed = steps.filter((step) => step.error !== undefined);
  const others = [...new Set(steps.map(({ thread }) => thread))].filter(Boolean);
  const decided = steps.flatMap(({ decision }) => decision ? `${decision.name}: ${decision.chosen}` : []);
  const [failure] = failed;
  const lines = {
    "Asked": asked && excerpt(asked.text, QUOTE_LIMIT),
    "Called": tallied(calls.map(({ name }) => name)),
    "Decided": tallied(decided),
    "Other threads": tallied(others.map((thread) => threads[thread]?.label ?? `thread ${thread}`)),
    "Wrote": firstNames([...new Set(calls.flatMap((call) => actionOf(call).writes))], NAMES_SHOWN),
    "Errors": failure && `${failed.length}, the first at step ${failure.index}: ${excerpt(failure.error!)}`,
    "Said last": answer && excerpt(answer.text, QUOTE_LIMIT),
  };
  return Object.entries(lines).flatMap(([label, text]) => text ? `- ${label}: ${text}` : []);
}

export function narrativeOf(run: Trajectory): string {
  const turns = turnsOf(run);
  const parts = turns.length
    ? turns.map(({ first, last }) =>
      run.steps.slice(first, last + 1).filter(({ index }) => inFocus(run, index))
    )
    : [focusedSteps(run)];
  const sections = parts.flatMap((steps, turn) => {
    if (steps.length === 0) return [];
    const title = `Turn ${turn + 1}, steps ${steps[0].index} to ${steps[steps.length - 1].index}`;
    return [title, ...turnLines(steps, run)].join("\n");
  });
  return [overview(run), ...sections].join("\n\n");
}
