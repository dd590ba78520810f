// What the readers of coding agents' sessions share.

import { asObject, type JsonObject, withoutUndefined } from "../model/json.ts";
import { totalSpending } from "../model/summary.ts";
import type { Thread, ToolCall, Trajectory } from "../model/trajectory.ts";
import { allItems, type Item, withWarnings } from "./each_run.ts";
import type { Input } from "./format.ts";
import { metadataOf } from "./metadata.ts";
import { rewoundThread, type RunBuilder, type RunFacts, type StepDraft } from "./run_builder.ts";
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
  /** Set if `id` is the agent's own, so that copies of the log are one run. It names the kind of log. */
  idOf?: string;
}

/** The run of a session whose first thread is the main one. A session in which nothing happened has none. */
export function runOfSession(
  run: RunBuilder,
  threads: readonly SessionThread[],
  { stated, idOf, totals, ...facts }: SessionFacts,
): Trajectory[] {
  for (const { label, parent = 0, rewound } of threads.slice(1)) run.addThread({ label, parent, rewound });
  addStamped(run, threads.map(({ steps }) => steps));
  const [first] = run.steps;
  // Totals add something only where the steps lack some of the calls.
  const { input = 0, output = 0 } = totalSpending(run.steps).usage ?? {};
  const totalsAreMore = totals?.usage && totals.usage.input + totals.usage.output > input + output;
  const finished = run.finish({
    ...facts,
    uniqueId: idOf && fromSession(idOf, facts.id, first && { time: first.end, text: first.text }),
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

/** A session, then the sessions of its sub-agents, each with its parent's place in the list. */
export type Family<Session> = { session: Session; parent?: number }[];

/** Groups sessions by the one that a person began. A session whose parent is gone stands alone. */
export function familiesOf<Session extends JsonObject>(
  sessions: readonly Session[],
  parentOf: (session: Session) => unknown,
): Family<Session>[] {
  const ids = new Set<unknown>(sessions.flatMap(({ id }) => id ?? []));
  const children = Map.groupBy(sessions, parentOf);
  const placed = new Set<Session>();
  const roots = sessions.filter((session) => !ids.has(parentOf(session)));
  // After the roots, only sessions whose parents form a circle are left.
  return [...roots, ...sessions].flatMap((root) => {
    if (placed.has(root)) return [];
    placed.add(root);
    const family: Family<Session> = [{ session: root }];
    for (const [parent, { session }] of family.entries()) {
      for (const child of ids.has(session.id) && children.get(session.id) || []) {
        if (!placed.has(child)) family.push({ session: child, parent });
        placed.add(child);
      }
    }
    return [family];
  });
}

/** A compaction: the call that made the summary, where its tokens are known, and the summary as the model saw it. */
export function compaction(summary: string | undefined, call: Omit<StepDraft, "role">): StepDraft[] {
  const span: StepDraft[] = call.usage || call.error ? [{ ...call, role: "span", name: "compaction" }] : [];
  return summary ? [...span, { role: "user", text: summary, injected: true, end: call.end }] : span;
}

/** An entry of a log that is a tree, with the steps that it holds. */
export interface TreeEntry {
  id: unknown;
  parent: unknown;
  steps: StepDraft[];
}

/** The steps on the way to the last entry, then a thread for each branch that was left. */
export function threadsOfTree(entries: readonly TreeEntry[]): SessionThread[] {
  const places = new Map<unknown, number>();
  const parents = entries.map(({ id, parent }, place) => {
    // An entry whose parent is lost, as with a torn line, follows the one before it.
    const found = parent === null ? -1 : places.get(parent) ?? place - 1;
    if (id !== undefined) places.set(id, place);
    return found;
  });
  const threads: SessionThread[] = [];
  const threadAt: (SessionThread | undefined)[] = Array(entries.length);
  for (let leaf = entries.length - 1; leaf >= 0; leaf--) {
    if (threadAt[leaf]) continue;
    const thread = { ...threads.length > 0 && rewoundThread(0), steps: [] };
    threads.push(thread);
    for (let place = leaf; place >= 0 && !threadAt[place]; place = parents[place]) threadAt[place] = thread;
  }
  entries.forEach(({ steps }, place) => threadAt[place]!.steps.push(...steps));
  const [main = { steps: [] }, ...left] = threads;
  return [main, ...left.filter(({ steps }) => steps.length > 0).reverse()];
}
