import { canonicalJson, withoutUndefined } from "../../../model/json.ts";
import { focusedSteps } from "../../../model/steps.ts";
import type { Step, Trajectory } from "../../../model/trajectory.ts";
import { decisionsOf, type RunDecision } from "../../trace/decisions.ts";
import { digest } from "../profile.ts";
import { traceNodes } from "../../trace/tree.ts";

/** A decision as a diff of two runs compares it. */
export interface CourseDecision extends RunDecision {
  /** For a choice of a tool, its arguments as JSON with sorted keys. */
  input?: string;
  /** The same arguments as they were given. A baseline does not keep them. */
  given?: unknown;
}

/** All that a diff of two runs needs of one. In a baseline each of its texts is a digest. */
export interface Course {
  /** Set where texts are digests. */
  digested?: boolean;
  /** What the agent was asked. */
  task: string;
  /** Its distinct system prompts, joined. */
  prompt: string;
  /** Each tool's name and definition. */
  tools: [name: string, definition: string][];
  /** Its decisions, in the order of the trace's tree. */
  decisions: CourseDecision[];
}

/** Whether no span's steps go on after those of a later span have begun. */
function isInTreeOrder(steps: readonly Step[]): boolean {
  const open: number[] = [];
  return steps.every(({ index, role, parent }) => {
    if (role === "tool") return true;
    while (open.length > 0 && open.at(-1) !== parent) open.pop();
    if (open.at(-1) !== parent) return false;
    if (role === "span") open.push(index);
    return true;
  });
}

/** Work that runs side by side interleaves by chance, so each span and thread is read to its end first. */
function inTreeOrder(run: Trajectory): RunDecision[] {
  const decisions = decisionsOf(run);
  if (run.threads.length <= 1 && isInTreeOrder(run.steps)) return decisions;
  const agentOf = ({ step }: RunDecision) => run.threads[run.steps[step].thread]?.label ?? "";
  const inTree = traceNodes(run, decisions).nodes.map(({ decision }) => decision);
  const byAgent = Map.groupBy(inTree.filter((made) => made !== undefined), agentOf);
  return [...byAgent.keys()].sort().flatMap((agent) => byAgent.get(agent) ?? []);
}

export function courseOf(run: Trajectory): Course {
  const prompts = new Set<string>();
  for (const { role, text, changed } of focusedSteps(run)) {
    if (role === "system") prompts.add(text);
    if (changed?.system) prompts.add(changed.system);
  }
  const decisions: CourseDecision[] = inTreeOrder(run);
  for (const decision of decisions) {
    if (decision.call === undefined) continue;
    decision.given = run.steps[decision.step].toolCalls[decision.call].input;
    decision.input = canonicalJson(decision.given);
  }
  return {
    task: run.task ?? "",
    prompt: [...prompts].join("\n\n"),
    tools: run.tools.map((tool) => [tool.name, canonicalJson([tool.description ?? "", tool.parameters])]),
    decisions,
  };
}

export function withoutText(course: Course): Course {
  if (course.digested) return course;
  return {
    digested: true,
    task: course.task && digest(course.task),
    prompt: course.prompt && digest(course.prompt),
    tools: course.tools.map(([name, definition]) => [name, digest(definition)]),
    // A reply's options are the tools, which stand above once.
    decisions: course.decisions.map(({ step, recorded, name, options, chosen, confidence, input }) =>
      withoutUndefined({
        step,
        recorded,
        name,
        options: recorded ? options : [],
        chosen,
        confidence,
        input: input && digest(input),
      })
    ),
  };
}
