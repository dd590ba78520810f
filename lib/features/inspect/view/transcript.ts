import { argumentsLine } from "../../../model/arguments.ts";
import type { Hit } from "../../../model/motif.ts";
import { resultsOf } from "../../../model/steps.ts";
import { excerpt } from "../../../model/text.ts";
import type { RunCitation, Step, Thread, ToolCall } from "../../../model/trajectory.ts";
import type { Block, StepLine, TranscriptEntry } from "../../../render/blocks.ts";
import { quoted, type Span, spansOf, toned } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { tokens } from "../../../render/format.ts";
import { threadName } from "./charts.ts";
import { type MarkedRun, marksOf, type Remarks } from "./marks.ts";
import { isWaiting, stepBody, timeTaken } from "./step.ts";

/** Some of a run's steps under their own numbers, as `inspect --thread` gives them. */
export interface StepsInspection extends RunCitation {
  /** Always `steps`. */
  kind: "steps";
  /** The steps that were asked for. */
  steps: Step[];
  /** The run's threads, which name its agents. */
  threads?: Thread[];
  /** The motifs that fired on them. */
  hits: Hit[];
}

const MOST_CALLS = 6;

/** What a step did, else what it said. */
function summaryOf(step: Step): Span[] {
  const { decision, toolCalls, text, error } = step;
  if (isWaiting(step)) return [toned("muted", "waiting for the reply…")];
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

/** What a thread was asked first. */
export function askedOf(steps: Step[]): string {
  return steps.find(({ role, injected }) => role === "user" && !injected)?.text ?? "";
}

export type Transcribed = Pick<MarkedRun, "id" | "threads"> & Remarks & {
  key?: string;
  /** The steps that the page cites. */
  cited?: ReadonlySet<number>;
};

/** Some or all of a run's steps, each with the results of its calls and the marks that fall on them. */
export function entriesOf(run: Transcribed, steps: Step[]): TranscriptEntry[] {
  const { id: trajectory, key, threads, cited } = run;
  const marksAt = Map.groupBy(marksOf(run), ({ step }) => step);
  const names = new Map<number, string>();
  const nameOf = (thread: number) => names.getOrInsertComputed(thread, () => threadName(threads, thread));
  const lineOf = (step: Step): StepLine => {
    const flags: StepLine["flags"] = (marksAt.get(step.index) ?? [])
      .map(({ tone, label, note }) => ({ tone, label, note: quoted(note) }));
    if (step.error !== undefined) flags.push({ tone: "bad", label: "error" });
    const figures = [step.usage && `${tokens(step.usage.output)} out`, timeTaken(step)];
    const isSubAgent = step.role === "assistant" && step.thread > 0 && !threads[step.thread]?.rewound;
    return {
      step: { trajectory, key, step: step.index },
      role: step.role,
      label: step.name ?? (isSubAgent ? nameOf(step.thread) : step.role),
      depth: depthOf(threads, step.thread),
      summary: summaryOf(step),
      figures: figures.filter(Boolean).join(" · "),
      flags,
    };
  };
  const byThread = Map.groupBy(steps, ({ thread }) => thread);
  const agentOf = ({ thread, role }: Step) => [
    toned("strong", nameOf(thread)),
    quoted(thread && role !== "user" ? ` ${excerpt(askedOf(byThread.get(thread)!), 120)}` : "", "muted"),
  ];
  const results = resultsOf(steps);
  const setting = { run: { trajectory, key }, resultOf: (call: ToolCall) => results.get(call) };
  // Beside others, a result has to say which call it answers.
  const resultLine = (call: ToolCall, hasOthers: boolean) => {
    const line = results.has(call) && lineOf(results.get(call)!);
    if (!line || !hasOthers) return line || [];
    return { ...line, summary: [quoted(`${excerpt(argumentsLine(call), 60)} → `), ...spansOf(line.summary)] };
  };
  const answers = new Set(results.values());
  return steps.filter((step) => !answers.has(step)).map((step, at, leads) => {
    const own = step.toolCalls.flatMap((call) => results.get(call) ?? []);
    return {
      ...lineOf(step),
      results: step.toolCalls.flatMap((call) => resultLine(call, own.length > 1)),
      agent: step.thread === (leads[at - 1]?.thread ?? 0) ? undefined : agentOf(step),
      isCited: cited && [step, ...own].some(({ index }) => cited.has(index)),
      body: () => stepBody(step, setting),
    };
  });
}

export function transcriptOf(run: Transcribed, steps: Step[]): Block {
  return { type: "transcript", entries: entriesOf(run, steps) };
}

export function stepsView(
  { trajectory, key, steps, hits, threads = [] }: Omit<StepsInspection, "kind">,
): Block[] {
  if (!steps.length) return [block.text("No steps.")];
  return [transcriptOf({ id: trajectory, key, threads, hits }, steps)];
}
