/** A result nearly always answers one of so many latest calls. */
const NEAR = 8;

/** The latest item under each call id. It hashes the ids only once a call further back is asked for. */
export class CallIndex<Item> {
  readonly #ids: string[] = [];
  readonly #items: Item[] = [];
  readonly #older = new Map<string, Item>();
  #hashed = 0;

  set(id: string, item: Item): void {
    this.#ids.push(id);
    this.#items.push(item);
  }

  get(id: string): Item | undefined {
    const near = Math.max(0, this.#ids.length - NEAR);
    for (let at = this.#ids.length - 1; at >= near; at--) if (this.#ids[at] === id) return this.#items[at];
    for (; this.#hashed < near; this.#hashed++) {
      this.#older.set(this.#ids[this.#hashed], this.#items[this.#hashed]);
    }
    return this.#older.get(id);
  }
}
