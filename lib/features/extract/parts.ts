import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { pastsBefore } from "../../model/past.ts";
import { focusedSteps } from "../../model/steps.ts";
import type { Tool, Trajectory } from "../../model/trajectory.ts";
import { PART_FILES } from "../../store/parts.ts";
import { narrativeOf } from "./narrative.ts";

/** What a run was set up with, and what happened in it. */
export interface RunExtract {
  /** Names the result's view. */
  kind: "extract";
  /** The run's id. */
  id: string;
  /** The main agent's system prompt; absent if the log does not record it. */
  systemPrompt?: string;
  /** The first thing that the user asked. */
  userPrompt?: string;
  /** The tool definitions; empty if the log has none. */
  tools: Tool[];
  /** Turn by turn, what was asked, done and answered. No model is used. */
  summary: string;
}

/** The prompt that a thread started with, or the one in force where the focus starts. */
function systemPromptOf(
  { steps, focus }: Trajectory,
  thread = steps.find(({ role }) => role !== "span")?.thread,
): string | undefined {
  const own = steps.filter((step) => step.thread === thread);
  const firstReply = own.find(({ role }) => role === "assistant")?.index ?? Infinity;
  const changed = own.findLast(({ index, changed }) =>
    index <= (focus?.first ?? -1) && changed?.system !== undefined
  );
  const opening = own.filter(({ role, index }) => role === "system" && index < firstReply);
  return changed?.changed?.system ?? (opening.map(({ text }) => text).join("\n\n") || undefined);
}

export function extractOf(run: Trajectory, thread?: number): RunExtract {
  const last = run.steps.findLast((step) => step.thread === thread);
  if (thread !== undefined && !last) throw new HindcastError(`Run ${run.id} has no thread ${thread}.`);
  const asked = focusedSteps(run).filter((step) =>
    step.role === "user" && !step.injected && step.text.trim() && (!last || step.thread === thread)
  );
  return withoutUndefined({
    kind: "extract",
    id: run.id,
    systemPrompt: systemPromptOf(run, thread),
    userPrompt: (asked.find(({ thread }) => thread === 0) ?? asked[0])?.text ?? run.task,
    tools: last ? [...pastsBefore(run, last.index).before(last).tools] : run.tools,
    summary: narrativeOf(run),
  });
}

/** The parts that the log has, by the name of the file that each is saved as. */
export function extractFiles({ systemPrompt, userPrompt, tools, summary }: RunExtract) {
  const files = {
    [PART_FILES.system]: systemPrompt,
    [PART_FILES.user]: userPrompt,
    [PART_FILES.tools]: tools.length ? JSON.stringify(tools, null, 2) : undefined,
    "summary.md": summary,
  };
  return withoutUndefined(files) as Record<string, string>;
}
