import type { Step } from "../../model/trajectory.ts";

/** Microseconds since the Unix epoch. */
export interface TimeRange {
  start: number;
  end: number;
}

/** The year 2200. OTLP cannot hold a time before 1970 or far beyond this. */
const LATEST = 7.2e15;

/**
 * A span must have times, and a back end orders spans by nothing else. So a step that has none, or whose
 * own would put it out of order, follows the step before it by microseconds. A run with none is placed at `now`.
 */
export function timesOf(steps: readonly Step[], now: number) {
  const first = steps.values().map(({ start, end }) => microseconds(start ?? end)).find(Boolean) ??
    now * 1000;
  const times = new Map<Step, TimeRange>();
  let [clock, last] = [first - 1, first];
  for (const step of steps) {
    const [start, end] = [microseconds(step.start), microseconds(step.end)];
    // A result has its place when the tool ends, and anything else when it starts.
    const at = Math.max((step.role === "tool" ? end ?? start : start ?? end) ?? 0, clock + 1);
    const interval = step.role === "tool"
      ? { start: Math.min(start ?? at, at), end: at }
      : { start: at, end: Math.max(end ?? at, at) };
    times.set(step, interval);
    // Each call's span starts a microsecond after the one before.
    clock = at + step.toolCalls.length;
    last = Math.max(last, interval.end, clock);
  }
  return { times, whole: { start: first, end: last } };
}

function microseconds(milliseconds: number | undefined): number | undefined {
  const time = Math.round((milliseconds ?? NaN) * 1000);
  return time > 0 && time < LATEST ? time : undefined;
}
