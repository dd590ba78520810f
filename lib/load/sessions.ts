// What the readers of coding agents' sessions share.

import { asObject, type JsonObject, withoutUndefined } from "../model/json.ts";
import { totalSpending } from "../model/summary.ts";
import type { Thread, ToolCall, Trajectory } from "../model/trajectory.ts";
import { allItems, type Item, withWarnings } from "./each_run.ts";
import type { Input } from "./format.ts";
import { metadataOf } from "./metadata.ts";
import type { RunBuilder, RunFacts, StepDraft } from "./run_builder.ts";
import { addStamped } from "./stamped.ts";
import { fromSession } from "./unique_id.ts";
import { NotUnderstood } from "./unread.ts";

/** The main agent's steps, or a sub-agent's. */
export interface SessionThread extends Thread {
  steps: StepDraft[];
}

interface SessionFacts extends Omit<RunFacts, "metadata"> {
  /** The metadata, but for `agent`, which is the format's name unless it is given. */
  stated?: JsonObject;
  /** The kind of log within which `id` is unique. Set it if the agent made the id, so that copies of the log are one run. */
  idScope?: string;
}

/** The run of a session whose first thread is the main one. A session in which nothing happened has none. */
export function runOfSession(
  run: RunBuilder,
  threads: readonly SessionThread[],
  { stated, idScope, totals, ...facts }: SessionFacts,
): Trajectory[] {
  for (const { label, parent = 0, rewound } of threads.slice(1)) run.addThread({ label, parent, rewound });
  addStamped(run, threads.map(({ steps }) => steps));
  const [first] = run.steps;
  // Totals add something only where the steps lack some of the calls.
  const { input = 0, output = 0 } = totalSpending(run.steps).usage ?? {};
  const totalsAreMore = totals?.usage && totals.usage.input + totals.usage.output > input + output;
  const finished = run.finish({
    ...facts,
    uniqueId: idScope && fromSession(idScope, facts.id, first && { time: first.end, text: first.text }),
    metadata: metadataOf({ agent: facts.format, ...stated }),
    totals: totalsAreMore || totals?.cost !== undefined ? withoutUndefined(totals!) : undefined,
  });
  // Where a log lacks the prompt, a sub-agent's must not pass for the task.
  const hasPrompt = run.steps.some(({ thread, role, injected }) =>
    thread === 0 && role === "user" && !injected
  );
  if (!hasPrompt && !facts.task) delete finished.task;
  return first ? [finished] : [];
}

/** The runs of a file of many sessions. One that is not understood becomes a warning, and the rest go on. */
export function eachSession<Session>(
  sessions: Iterable<Session>,
  nameOf: (session: Session) => unknown,
  read: (session: Session) => Trajectory[],
  warnings: string[] = [],
): Iterable<Trajectory> {
  const runs = Iterator.from(sessions).flatMap((session) => {
    try {
      return read(session);
    } catch (error) {
      if (!(error instanceof NotUnderstood)) throw error;
      warnings.push(`session ${nameOf(session)}: ${error.message.slice(0, -1)}; skipped`);
      return [];
    }
  });
  return withWarnings(runs, warnings);
}

/** The runs of an agent's printed events. A script may append many sessions to one file, and few events name their own. */
export function sessionsIn(
  input: Input,
  idOf: (event: JsonObject) => string | undefined,
  read: (events: Omit<Item, "name">[], id: string) => Trajectory[],
): Iterable<Trajectory> {
  const warnings: string[] = [];
  const events = Array.from(allItems(input, (message) => warnings.push(message)));
  const ids = events.map(({ value }) => idOf(asObject(value)));
  let id = ids.find(Boolean) ?? input.stem;
  const sessions = Map.groupBy(events, (_, place) => id = ids[place] || id);
  return eachSession(sessions, ([id]) => id, ([id, events]) => read(events, id), warnings);
}

export function warnOfEarlyEnd(run: RunBuilder): void {
  run.warn("the output ends before its result line, so its tokens are too low");
}

/** The reply that printed events are adding to. Any other step ends it. */
export function openReply(steps: StepDraft[]): StepDraft & { toolCalls: ToolCall[] } {
  const last = steps.at(-1);
  if (last?.role !== "assistant" || last.error) steps.push({ role: "assistant" });
  const reply = steps[steps.length - 1];
  return Object.assign(reply, { toolCalls: reply.toolCalls ?? [] });
}

/** A compaction: the call that made the summary, where its tokens are known, and the summary as the model saw it. */
export function compaction(summary: string | undefined, call: Omit<StepDraft, "role">): StepDraft[] {
  const span: StepDraft[] = call.usage || call.error ? [{ ...call, role: "span", name: "compaction" }] : [];
  return summary ? [...span, { role: "user", text: summary, injected: true, end: call.end }] : span;
}
