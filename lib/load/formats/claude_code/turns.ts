// A log keeps the turns that were rewound. Each line names its parent, so the turns form a tree.

import { asString, type JsonObject } from "../../../model/json.ts";

/** A typed prompt, with all that follows it up to the next. */
export interface Turn {
  parent?: Turn;
}

export class Turns {
  readonly #root: Turn = {};
  readonly #all: Turn[] = [];
  readonly #byLine = new Map<unknown, Turn>();
  /** The turn of the latest prompt. */
  #latest = this.#root;
  /** The session of the latest message, if that named its parent. */
  #linkedSession?: unknown;

  /** A line that holds no message, such as a hook's note, can still be a prompt's parent. */
  addLink({ uuid, parentUuid }: JsonObject): void {
    if (uuid) this.#byLine.set(uuid, this.#byLine.get(parentUuid) ?? this.#latest);
  }

  /** A line whose parent is missing, as after a compaction, goes on from the latest. */
  addMessage({ uuid, parentUuid, sessionId }: JsonObject, isPrompt: boolean): Turn {
    const startsOver = isPrompt && parentUuid === null && sessionId && sessionId === this.#linkedSession;
    const parent = startsOver ? this.#root : this.#byLine.get(parentUuid) ?? this.#latest;
    if (isPrompt) this.#all.push(this.#latest = { parent });
    // Only a prompt can rewind. A result that comes late has its parent in an earlier turn.
    if (uuid) this.#byLine.set(uuid, this.#latest);
    this.#linkedSession = asString(parentUuid) && sessionId;
    return this.#latest;
  }

  /** Each turn that the latest prompt does not go on from, with the first turn of its branch. */
  rewound(): Map<Turn | undefined, Turn> {
    const kept = new Set<Turn>();
    for (let turn: Turn | undefined = this.#latest; turn; turn = turn.parent) kept.add(turn);
    const branches = new Map<Turn | undefined, Turn>();
    const continued = new Set<Turn | undefined>();
    for (const turn of this.#all.filter((turn) => !kept.has(turn))) {
      branches.set(turn, !continued.has(turn.parent) && branches.get(turn.parent) || turn);
      continued.add(turn.parent);
    }
    return branches;
  }
}
