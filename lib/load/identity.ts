// A run's key. Where the log has a globally unique id, the key comes from that alone. Any other key is
// `<opening>-<place>`: the first part survives a move, and the second tells equal runs apart.
//
// A list item that holds a whole run and states no id goes by all its steps and its metadata, so an edit
// makes it another run. Two cases cannot be told apart: runs of one file that are equal in steps and metadata
// and have no ids, and a new run in the same file that begins with every step of the one that it replaced.

import { digestOf } from "../model/digest.ts";
import { canonicalJson } from "../model/json.ts";
import { callText } from "../model/steps.ts";
import type { Step, Trajectory } from "../model/trajectory.ts";

/** Stored references hold this text's digest, so a change to it, or to a reader's steps, needs a migration. */
function contentOf(steps: readonly Step[]): string {
  return steps.map(({ role, text, toolCalls, decision, start }) =>
    [role, start, text, decision?.chosen, ...toolCalls.map((call) => call.id + callText(call))].join("\0")
  ).join("\x01");
}

/**
 * Tells a run from another that took its place: its length, a digest of its steps, and one of its metadata if it has
 * any. With a `length` it covers only the first steps, to see whether a run has grown from another.
 */
export function fingerprintOf(
  { steps, metadata }: Pick<Trajectory, "steps" | "metadata">,
  length?: number,
): string {
  const covered = steps.slice(0, length);
  const facts = metadata && length === undefined ? `.${digestOf(canonicalJson(metadata), 6)}` : "";
  return `${covered.length}.${digestOf(contentOf(covered), 12)}${facts}`;
}

/** Stands in for the unique id of a run that is one item of a list, and so is written whole and does not grow. */
export const LIST_ITEM = "list item";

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
  return file.replace(/(\.(jsonl?|ndjson|gz|zst|traj|trajectory|eval|otlp|txt|log))+$/i, "") || file;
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
    const global = uniqueId && uniqueId !== LIST_ITEM && digestOf(uniqueId, 20);
    if (global && this.#use(global) === 1) return global;
    const firstReply = run.steps.findIndex(({ role }) => role === "assistant");
    const opening = digestOf(contentOf(run.steps.slice(0, firstReply + 1 || 1)), 10);
    const keyAt = (place: string) => `${opening}-${digestOf(place, 10)}`;
    const id = statedId(run.id, this.stem);
    const place = `${this.place ?? fingerprintOf(run)}\0${id}`;
    const mayGrow = uniqueId !== LIST_ITEM || id !== undefined;
    if (mayGrow && this.#use(keyAt(place)) === 1) return keyAt(place);
    // Such a run goes by its whole content, so that no key passes to another run that opens alike.
    const whole = `${place}\0${fingerprintOf(run)}`;
    return keyAt(`${whole}\0${this.#use(whole)}`);
  }

  #use(name: string): number {
    const use = (this.#uses.get(name) ?? 0) + 1;
    this.#uses.set(name, use);
    return use;
  }
}
