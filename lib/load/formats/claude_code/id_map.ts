/** How many characters at the end of an id nearly always tell it from the others. */
const TELLING = 6;

function tailOf(id: string): number {
  let hash = 0;
  for (let at = Math.max(0, id.length - TELLING); at < id.length; at++) hash = hash * 33 + id.charCodeAt(at);
  return hash & 0x3fffffff;
}

/** A map for random ids that were cut out of a line. V8 is slow to hash such a piece itself. */
export class IdMap<Value> {
  readonly #byTail = new Map<number, { id: string; value: Value }>();
  readonly #clashing = new Map<string, Value>();

  get(id: string): Value | undefined {
    const first = this.#byTail.get(tailOf(id));
    return first && (first.id === id ? first.value : this.#clashing.get(id));
  }

  /** Gives the value that it replaces. */
  set(id: string, value: Value): Value | undefined {
    const tail = tailOf(id);
    const first = this.#byTail.get(tail);
    const before = first && (first.id === id ? first.value : this.#clashing.get(id));
    if (!first) this.#byTail.set(tail, { id, value });
    else if (first.id === id) first.value = value;
    else this.#clashing.set(id, value);
    return before;
  }
}
