// All that `explain` needs of one run. It depends on the run's file alone, so workers and the catalog can supply it.

import type { Member } from "../../catalog/member.ts";
import { stepLine } from "../../model/arguments.ts";
import { withoutUndefined } from "../../model/json.ts";
import { citationOf } from "../../model/run_name.ts";
import { focusedSteps } from "../../model/steps.ts";
import { excerpt } from "../../model/text.ts";
import type { Metadata, RunCitation, Trajectory } from "../../model/trajectory.ts";
import { abruptEnding } from "../../motif/context/ending.ts";
import { taskDigests } from "../../motif/contrast/compile.ts";
import { type Conduct, conductOf } from "../../motif/contrast/conduct.ts";
import type { Findings } from "../../motif/scan_run.ts";
import { firstOfEachMotif, motifJob, type PackedFindings, packFindings } from "../common/findings.ts";
import type { ContrastedRun } from "./contrast/norms.ts";
import { keyOf } from "../mine/pattern.ts";
import { addCircumstances, forEachAction, type ToolUse, toolUses } from "../mine/rules.ts";

interface Observation extends PackedFindings {
  conduct: Conduct;
  /** The digest of the task's text. */
  text?: string;
  /** The patterns of its actions, by key, each with its first step. */
  patterns: [key: string, step: number][];
  tools: ToolUse[][];
  lastReply: number;
  ending?: ReturnType<typeof abruptEnding>;
  /** The start of each step that a cause is likely to cite. */
  excerpts: Record<number, string>;
}

/** A run with an outcome, as `explain` holds it. */
export interface Observed extends Observation, ContrastedRun {
  citation: RunCitation;
  /** For people: the task's id, else the start of its text. */
  taskName: string;
  metadata: Metadata;
  reason?: string;
  cost?: number;
}

function observe(run: Trajectory, { hits, errors }: Findings): Observation {
  const steps = focusedSteps(run);
  const conduct = conductOf(steps, run.metadata);
  const patterns = new Map<string, number>();
  forEachAction(run, (call, context, step) => {
    patterns.getOrInsert(keyOf(["calls", call.name]), step);
    addCircumstances(call, context, (...pattern) => patterns.getOrInsert(keyOf(pattern), step));
  });
  const lastReply = (steps.findLast(({ role }) => role === "assistant") ?? steps.at(-1))?.index ?? 0;
  const cited = new Set([...patterns.values(), conduct.firstChange, conduct.stop, conduct.answer, lastReply]);

  return withoutUndefined({
    conduct,
    text: taskDigests({ task: run.task }).at(0),
    patterns: [...patterns],
    tools: toolUses(run),
    lastReply,
    ending: abruptEnding(steps, run.metadata),
    excerpts: Object.fromEntries(
      steps.filter(({ index }) => cited.has(index)).map((step) => [step.index, stepLine(step)]),
    ),
    ...packFindings({ hits: firstOfEachMotif(hits), errors }),
  });
}

export const observeJob = motifJob(import.meta, "explain", observe);

export function observedRun(member: Member, observation: Observation): Observed {
  const { taskId, outcome } = member;
  const model = member.own("models")?.[0];
  return {
    ...observation,
    citation: citationOf(member),
    tasks: [...taskDigests({ taskId }), ...observation.text ? [observation.text] : []],
    taskName: taskId ?? excerpt(member.own("task") ?? member.id, 60),
    passed: outcome?.success === true,
    metadata: { ...model && { model }, ...member.own("metadata") },
    reason: outcome?.reason,
    cost: member.own("cost"),
  };
}
