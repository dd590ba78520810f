import { readLabels } from "../store/labels.ts";
import type { RunHead } from "./jobs/job.ts";

/** The runs that one call reads. Each gets its label, and an id that no other has. */
export class RunSet {
  readonly #ids = new Set<string>();
  readonly #names = new Set<string>();
  #labelOf?: ReturnType<typeof readLabels>;

  constructor(readonly store: string) {}

  /** The head that the run has in this set; nothing if the run is in it already. */
  admit(own: RunHead): RunHead | undefined {
    const { id, source } = own;
    if (source === undefined) return { ...own, id: this.#claim(id, id) };
    const name = `${source}#${id}`;
    if (this.#names.has(name)) return undefined;
    this.#names.add(name);
    this.#labelOf ??= readLabels(this.store);
    return { ...own, id: this.#claim(id, name), ...this.#labelOf({ ...own, source }) };
  }

  #claim(id: string, otherwise: string): string {
    let free = this.#ids.has(id) ? otherwise : id;
    for (let use = this.#ids.size + 1; this.#ids.has(free); use++) free = `${id}~${use}`;
    this.#ids.add(free);
    return free;
  }
}
