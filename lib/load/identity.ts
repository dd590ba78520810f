// A run's key. Where the log has a globally unique id, the key comes from that alone. Any other key is
// `<opening>-<place>`: the first part survives a move, and the second tells equal runs apart.

import { digestOf } from "../model/digest.ts";
import { callText } from "../model/steps.ts";
import type { Step, Trajectory } from "../model/trajectory.ts";

/** Stored references hold this text's digest, so a change to it, or to a reader's steps, needs a migration. */
function contentOf(steps: readonly Step[]): string {
  return steps.map(({ role, text, toolCalls, decision, start }) =>
    [role, start, text, decision?.chosen, ...toolCalls.map((call) => call.id + callText(call))].join("\0")
  ).join("\x01");
}

/** Tells a run from another that took its place. It covers the first `length` steps, so that the run may grow. */
export function fingerprintOf({ steps }: Pick<Trajectory, "steps">, length: number = steps.length): string {
  return `${length}.${digestOf(contentOf(steps.slice(0, length)), 12)}`;
}

/** A run that is in a set twice has a number after its key the second time. */
export function isKey(text: string): boolean {
  return /^[\da-f]{10}-?[\da-f]{10}(~\d+)?$/.test(text);
}

/** The part of a key that stays when the run moves. A key from a globally unique id has none. */
export function openingOf(key: string): string | undefined {
  return key[10] === "-" ? key.slice(0, 10) : undefined;
}

export function stemOf(name: string): string {
  const file = name.split(/[\\/]/).findLast(Boolean) ?? name;
  return file.replace(/(\.(jsonl?|ndjson|gz|traj|trajectory|eval|otlp|txt|log))+$/i, "") || file;
}

/** The id, unless a reader made it up from the file's name and the run's position. */
export function statedId(id: string, stem: string): string | undefined {
  const plain = id.replace(/~\d+$/, "");
  return plain.startsWith(stem) && /^(-\d+)?$/.test(plain.slice(stem.length)) ? undefined : plain;
}

/** Gives keys to the runs of one input, in their order. */
export class KeyMaker {
  readonly #uses = new Map<string, number>();

  /** `place` is the input's real path or URL. Without one, a run is known by all that it holds. */
  constructor(readonly stem: string, readonly place?: string) {}

  keyOf(run: Omit<Trajectory, "key">, uniqueId?: string): string {
    const global = uniqueId && digestOf(uniqueId, 20);
    if (global && this.#use(global) === 1) return global;
    const firstReply = run.steps.findIndex(({ role }) => role === "assistant");
    const opening = digestOf(contentOf(run.steps.slice(0, firstReply + 1 || 1)), 10);
    const keyAt = (place: string) => `${opening}-${digestOf(place, 10)}`;
    const place = `${this.place ?? fingerprintOf(run)}\0${statedId(run.id, this.stem)}`;
    const key = keyAt(place);
    if (this.#use(key) === 1) return key;
    // Runs that open alike go by their whole content, so that removing one leaves the others' keys alone.
    const twin = `${place}\0${fingerprintOf(run)}`;
    return keyAt(`${twin}\0${this.#use(twin)}`);
  }

  #use(name: string): number {
    const use = (this.#uses.get(name) ?? 0) + 1;
    this.#uses.set(name, use);
    return use;
  }
}
