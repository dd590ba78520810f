/** What a file holds of each trace, in the order that the traces first appear. */
export class Traces<Part> {
  readonly #parts = new Map<string, Part[]>();
  readonly #warnings: string[] = [];
  #last?: { id: string; parts: Part[] };

  readonly warn = (message: string): void => {
    this.#warnings.push(message);
  };

  add(traceId: string, part: Part): void {
    // Comparing an id with the last one is quicker than hashing it, and a trace's parts mostly come together.
    if (traceId !== this.#last?.id) this.#last = { id: traceId, parts: this.#parts.getOrInsert(traceId, []) };
    this.#last.parts.push(part);
  }

  has(traceId: string): boolean {
    return this.#parts.has(traceId);
  }

  /** Frees each trace as it is taken. An unreadable line names no trace, so the first gets the warnings. */
  *take(): Generator<{ id: string; parts: Part[]; warnings: string[] }> {
    this.#last = undefined;
    for (const [id, parts] of this.#parts) {
      this.#parts.delete(id);
      yield { id, parts, warnings: this.#warnings.splice(0) };
    }
  }
}
