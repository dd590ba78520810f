import { argumentsText } from "../../model/arguments.ts";
import { focusedSteps } from "../../model/steps.ts";
import { totalSpending } from "../../model/summary.ts";
import type { Step, Trajectory } from "../../model/trajectory.ts";
import { rowMakers, spendingOf } from "./flatten.ts";

/** What a search looks through in a step. A match never spans two of them. */
function piecesOf({ text, reasoning, error, name, toolCalls, decision }: Step): string[] {
  const calls = toolCalls.map((call) => `${call.name} ${argumentsText(call)}`);
  return [text, reasoning, error, name, decision?.chosen, ...calls].filter((piece) => piece) as string[];
}

/** Split at spaces and punctuation, as `search_words` holds them. Upper case first, as one letter can have two lower forms. */
export function wordsIn(text: string): string[] {
  return text.toUpperCase().toLowerCase().replaceAll("ς", "σ").toWellFormed().split(/[\s\0-/:-@[-`{-~]+/);
}

function threadRowsOf(run: Trajectory): object[] {
  const byThread = Map.groupBy(focusedSteps(run), ({ thread }) => thread);
  return run.threads.map(({ label, parent }, thread) => {
    const steps = byThread.get(thread) ?? [];
    return { thread, agent: label, parent, steps: steps.length, ...spendingOf(totalSpending(steps)) };
  });
}

/** A cleaned run's rows, by the name of a part or else of its table. A part takes the columns that it has. */
export const partRows: Record<string, (run: Trajectory) => object[]> = {
  ...rowMakers,
  threads: threadRowsOf,
  metadata: ({ metadata = {} }) => Object.entries(metadata).map(([name, value]) => ({ name, value })),
  search_index: (run) =>
    focusedSteps(run).map((step) => ({ step: step.index, text: piecesOf(step).join("\n") })),
  search_text: (run) =>
    focusedSteps(run).map((step) => ({
      step: step.index,
      speaker: step.name ?? step.role,
      pieces: JSON.stringify(piecesOf(step)),
    })),
  // Runs repeat themselves, so their distinct words are several times quicker to look through than their text.
  search_words: (
    run,
  ) => [{ words: [...new Set(wordsIn(focusedSteps(run).flatMap(piecesOf).join(" ")))].join(" ") }],
};
