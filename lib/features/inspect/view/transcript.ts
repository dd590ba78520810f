import { argumentsLine } from "../../../model/arguments.ts";
import type { Hit } from "../../../model/motif.ts";
import { excerpt } from "../../../model/text.ts";
import type { RunCitation, Step, Thread } from "../../../model/trajectory.ts";
import { type Block, quoted, type Span, toned, type TranscriptEntry } from "../../../render/blocks.ts";
import * as block from "../../../render/build.ts";
import { tokens } from "../../../render/format.ts";
import { type MarkedRun, marksOf, type Remarks } from "./marks.ts";
import { stepBody, timeTaken } from "./step.ts";

/** Some of a run's steps under their own numbers, as `inspect --thread` gives them. */
export interface StepsInspection extends RunCitation {
  /** Always `steps`. */
  kind: "steps";
  /** The steps that were asked for. */
  steps: Step[];
  /** The motifs that fired on them. */
  hits: Hit[];
}

const MOST_CALLS = 6;

/** What a step did, else what it said. */
function summaryOf(step: Step): Span[] {
  const { decision, toolCalls, text, error } = step;
  if (decision) return [toned("muted", `${decision.name} → `), toned("strong", decision.chosen)];
  if (error !== undefined) return [toned("bad", "× "), quoted(excerpt(text || error), "bad")];
  const calls = toolCalls.slice(0, MOST_CALLS).flatMap((call, at) => [
    toned("code", `${at ? "  " : ""}${call.name} `),
    quoted(argumentsLine(call), "muted"),
  ]);
  if (calls.length) return calls;
  if (step.role === "tool" && !text) return [toned("muted", "no output")];
  const isSpeech = !step.injected && text !== "" && (step.role === "user" || step.role === "assistant");
  return [quoted(excerpt(text || step.reasoning || "", 240), isSpeech ? undefined : "muted")];
}

function depthOf(threads: Thread[], thread: number): number {
  let depth = 0;
  for (let at = threads[thread]?.parent; at !== undefined && depth < 3; at = threads[at]?.parent) depth++;
  return depth;
}

/** Some or all of a run's steps, with the marks that fall on them. */
export function transcriptOf(run: Pick<MarkedRun, "id" | "threads"> & Remarks, steps: Step[]): Block {
  const { id: trajectory, threads } = run;
  const marksAt = Map.groupBy(marksOf(run), ({ step }) => step);
  const entries = steps.map((step): TranscriptEntry => {
    const flags: TranscriptEntry["flags"] = (marksAt.get(step.index) ?? [])
      .map(({ tone, label, note }) => ({ tone, label, note: quoted(note) }));
    if (step.error !== undefined) flags.push({ tone: "bad", label: "error" });
    const figures = [step.usage && `${tokens(step.usage.output)} out`, timeTaken(step)];
    return {
      step: { trajectory, step: step.index },
      role: step.role,
      label: `${threads.length > 1 && step.thread ? `${step.thread}·` : ""}${step.name ?? step.role}`,
      depth: depthOf(threads, step.thread),
      summary: summaryOf(step),
      figures: figures.filter(Boolean).join(" · "),
      flags,
      body: () => stepBody(step),
    };
  });
  return { type: "transcript", entries };
}

export function stepsView({ trajectory, steps, hits }: Omit<StepsInspection, "kind">): Block[] {
  if (!steps.length) return [block.text("No steps.")];
  return [transcriptOf({ id: trajectory, threads: [], hits }, steps)];
}
