// Logs in which sessions or entries name their parents.

import type { JsonObject } from "../model/json.ts";
import { rewoundThread, type StepDraft } from "./run_builder.ts";
import type { SessionThread } from "./sessions.ts";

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
