// A call that was never made shows only at a run's end, where it may be too late to make it. If passing runs
// always make it before some other call, the reply to replay is the one that made that other call.

import { escapePattern } from "../../model/text.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { DeclarativeMotif } from "../../motif/declarative/types.ts";
import type { Cause } from "../explain/types.ts";

/** The tool that the cause's runs never call, if that is all that its motif says. */
export function missedTool(
  { motif: { never, unlike = [], after, match, expect } }: Cause,
): string | undefined {
  if (after || match || expect) return undefined;
  const tools = new Set(
    unlike.map(({ difference, tool }) =>
      difference === "missing-call" || difference === "skipped-lookup" ? tool : undefined
    ),
  );
  if (never) tools.add(Object.keys(never).length === 1 ? never.tool?.replace(/\\(.)/g, "$1") : undefined);
  return tools.size === 1 ? [...tools][0] : undefined;
}

/** The step at which each tool is first called, in that order. */
function firstCalls({ steps }: Trajectory): Map<string, number> {
  const first = new Map<string, number>();
  for (const { index, toolCalls } of steps) for (const { name } of toolCalls) first.getOrInsert(name, index);
  return first;
}

/**
 * `next` is the earliest tool that passing runs call only after `missed`, and that most failed runs without `missed`
 * call. `skipped` are the tools that passing runs call on their way to `missed`, and those failed runs do not.
 */
async function orderAround(missed: string, runs: AsyncIterable<Trajectory>) {
  const [later, notLater, onTheWay] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const lacking: Map<string, number>[] = [];
  for await (const run of runs) {
    const first = firstCalls(run);
    const dueAt = first.get(missed);
    if (run.outcome?.success === false && dueAt === undefined) lacking.push(first);
    for (const [tool, step] of run.outcome?.success ? first : []) {
      (step > (dueAt ?? Infinity) ? later : notLater).add(tool);
      if (step <= (dueAt ?? -1)) onTheWay.add(tool);
    }
  }
  const isUsual = (tool: string) => 2 * lacking.filter((first) => first.has(tool)).length > lacking.length;
  return {
    next: [...later.difference(notLater)].find(isUsual),
    skipped: [...onTheWay].filter((tool) => !isUsual(tool)),
  };
}

/** The cause, with a motif that fires where the missed call was due. It is unchanged if the runs show no such place. */
export async function whereCallWasDue(
  cause: Cause,
  missed: string,
  runs: AsyncIterable<Trajectory>,
  notes: string[],
): Promise<Cause> {
  const { next, skipped } = await orderAround(missed, runs);
  if (next === undefined) return cause;
  notes.push(`Passing runs call ${missed} before ${next}, so the replies that called ${next} were replayed.`);
  const advice = `Call \`${missed}\` before you call \`${next}\`.`;
  const motif: DeclarativeMotif = {
    name: cause.motif.name,
    description: `Calls \`${next}\` without calling \`${missed}\` first`,
    severity: cause.motif.severity,
    advice,
    match: { tool: escapePattern(next) },
    without: { tool: escapePattern(missed) },
    expect: { tool: skipped.map(escapePattern).join("|") },
  };
  return { ...cause, motif, advice };
}
