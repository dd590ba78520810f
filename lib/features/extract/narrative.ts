// What happened in a run, in Markdown, from its steps alone.

import { actionOf } from "../../signals/mod.ts";
import { turnsOf } from "../../load/narrow.ts";
import { focusedSteps, inFocus } from "../../model/steps.ts";
import { summarizeRun, totalTokens } from "../../model/summary.ts";
import { count, excerpt, groupDigits } from "../../model/text.ts";
import type { Step, Trajectory } from "../../model/trajectory.ts";

const NAMES_SHOWN = 8;
const QUOTE_LIMIT = 300;

function some(names: string[]): string {
  const rest = names.length - NAMES_SHOWN;
  return `${names.slice(0, NAMES_SHOWN).join(", ")}${rest > 0 ? ` and ${rest} more` : ""}`;
}

/** `Read ×4, Edit`, the commonest first. */
function tallied(names: string[]): string {
  const groups = [...Map.groupBy(names, (name) => name)].sort(([, a], [, b]) => b.length - a.length);
  return some(groups.map(([name, { length }]) => length > 1 ? `${name} ×${length}` : name));
}

function overview(run: Trajectory): string {
  const { steps, replies, toolCalls, errors, models, usage, cost } = summarizeRun(run);
  const parts = [
    count(replies, "reply", "replies") + (models.length ? ` from ${some(models)}` : ""),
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
  const lines: [label: string, text: string | undefined][] = [
    ["Asked", asked && excerpt(asked.text, QUOTE_LIMIT)],
    ["Called", tallied(calls.map(({ name }) => name))],
    [
      "Decided",
      tallied(steps.flatMap(({ decision }) => decision ? `${decision.name}: ${decision.chosen}` : [])),
    ],
    ["Other threads", tallied(others.map((thread) => threads[thread]?.label ?? `thread ${thread}`))],
    ["Wrote", some([...new Set(calls.flatMap((call) => actionOf(call).writes))])],
    [
      "Errors",
      failed[0] &&
      `${failed.length}, the first at step ${failed[0].index}: ${excerpt(failed[0].error ?? "")}`,
    ],
    ["Said last", answer && excerpt(answer.text, QUOTE_LIMIT)],
  ];
  return lines.flatMap(([label, text]) => text ? `- ${label}: ${text}` : []);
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
