import { focusedSteps } from "../../../model/steps.ts";
import type { Step, Thread } from "../../../model/trajectory.ts";
import type { Axis, Block, SeriesLine, TimelineBlock } from "../../../render/blocks.ts";
import * as block from "../../../render/build.ts";
import { type MarkedRun, marksOf } from "./marks.ts";

/** More lines than this cannot be told apart. */
const MOST_LINES = 5;
const FLAG_TONES = { error: "bad", hit: "warn", suspect: "accent", annotation: "muted" } as const;

/** An agent's name, with its thread's number where another has the same. */
export function threadName(threads: Thread[], thread: number): string {
  const { label, parent } = threads[thread] ?? {};
  if (thread === 0) return label ?? "main";
  if (!label) return `${parent === undefined ? "thread" : "sub-agent"} ${thread}`;
  return threads.some((other, at) => at !== thread && other.label === label) ? `${label} ${thread}` : label;
}

function timeline(run: MarkedRun, steps: Step[], x: Axis): TimelineBlock {
  const used = [...new Set(steps.map(({ thread }) => thread))];
  const lanes = new Map(used.map((thread, lane) => [thread, lane]));
  const laneOf = (step: Step) => lanes.get(step.thread) ?? 0;
  const laneAt = new Map(steps.map((step) => [step.index, laneOf(step)]));
  const flag = (step: number, label: keyof typeof FLAG_TONES) => (
    { lane: laneAt.get(step) ?? 0, x: step, label, tone: FLAG_TONES[label] }
  );
  return {
    type: "timeline",
    title: "Timeline",
    x,
    trajectory: run.id,
    lanes: used.map((thread) => threadName(run.threads, thread)),
    bars: steps.map((step) => ({ lane: laneOf(step), from: step.index, to: step.index, group: step.role })),
    flags: [
      ...steps.filter(({ error }) => error !== undefined).map(({ index }) => flag(index, "error")),
      ...marksOf(run).filter(({ step }) => laneAt.has(step)).map(({ step, kind }) => flag(step, kind)),
    ],
  };
}

function contextSize(steps: Step[], threads: Thread[], x: Axis): Block {
  const calls = [...Map.groupBy(steps.filter(({ usage }) => usage?.input), ({ thread }) => thread)]
    .filter(([, replies]) => replies.length > 1);
  const lines = calls.slice(0, MOST_LINES).map(([thread, replies]) => ({
    name: threadName(threads, thread),
    style: "area" as const,
    points: replies.map(({ index, usage }): [number, number] => [index, usage?.input ?? 0]),
  }));
  const part = calls.length > MOST_LINES ? `, first ${MOST_LINES} of ${calls.length} threads` : "";
  return block.series(`Context size in tokens${part}`, { x, y: { format: "tokens" }, lines, short: true });
}

function costSoFar(steps: Step[], x: Axis): Block {
  let sum = 0;
  const points = steps.flatMap(({ index, cost }): SeriesLine["points"] => cost ? [[index, sum += cost]] : []);
  const lines: SeriesLine[] = points.length > 1 ? [{ name: "total", style: "step", points }] : [];
  return block.series("Cost so far", { x, y: { format: "dollars" }, lines, short: true });
}

/** What happened where, and what it took, along one axis of steps. */
export function runCharts(run: MarkedRun): Block[] {
  const steps = focusedSteps(run);
  if (steps.length === 0) return [];
  const x: Axis = { label: "step", domain: [steps[0].index, steps[steps.length - 1].index] };
  return block.all(timeline(run, steps, x), contextSize(steps, run.threads, x), costSoFar(steps, x));
}
