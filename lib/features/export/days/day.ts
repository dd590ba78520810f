// One day of the tables. A part is some runs of that day, with a file of the same name in each table. The day's
// index says which parts count and which runs each holds, so that a run is never in the tables twice.

import * as z from "zod";
import { HindcastError } from "../../../model/error.ts";
import { asObject, parseIfJson } from "../../../model/json.ts";
import { checkVersion } from "../../../store/versioned.ts";
import type { Destination } from "../destination.ts";
import type { ExportTable } from "../plan.ts";

export const INDEX_FOLDER = "_hindcast";
const VERSION = 1;
/** Spark and DuckDB both read this name as null. */
const NO_DAY = "__HIVE_DEFAULT_PARTITION__";
/** Also matches what a copy that was cut short has left. */
const PART_FILE = /^\.?(part-\d+-\d+)\.parquet(\.\w+\.tmp)?$/;

const indexSchema = z.object({
  version: z.literal(VERSION),
  /** Counts the exports that have written to the day, and so keeps the names of their parts apart. */
  generation: z.int(),
  /** The last export that began to. */
  writer: z.string(),
  /** The version of each run, by its key, in each part. */
  parts: z.record(z.string().regex(/^part-\d+-\d+$/), z.record(z.string(), z.string())),
});
type Index = z.output<typeof indexSchema>;

export interface Part {
  day: string;
  name: string;
}

/** In UTC. */
export function dayOf(time: number | undefined): string {
  return new Date(time || NaN).toJSON()?.match(/^\d{4}-\d\d-\d\d/)?.[0] ?? NO_DAY;
}

export function fileOf(table: ExportTable, { day, name }: Part): string {
  return `${table}/day=${day}/${name}.parquet`;
}

export class Day {
  #index: Index = { version: VERSION, generation: 0, writer: "", parts: {} };
  /** The part that holds each run. */
  readonly #homes = new Map<string, string>();
  /** Files that no part has: an export that was stopped left them. */
  #strays: string[] = [];
  readonly #begun: Part[] = [];
  readonly #replaced: string[] = [];

  private constructor(
    readonly day: string,
    readonly tables: readonly ExportTable[],
    readonly destination: Destination,
  ) {}

  static async open(day: string, tables: readonly ExportTable[], destination: Destination): Promise<Day> {
    const opened = new Day(day, tables, destination);
    await opened.#load();
    return opened;
  }

  get hasStrays(): boolean {
    return this.#strays.length > 0;
  }

  /** Absent if the day does not have the run. */
  versionOf(key: string): string | undefined {
    return this.#index.parts[this.#homes.get(key) ?? ""]?.[key];
  }

  /** Comes before any change. An export that began earlier and is still at work will then fail. */
  async claim(): Promise<void> {
    Object.assign(this.#index, { generation: this.#index.generation + 1, writer: crypto.randomUUID() });
    await this.#save();
    for (const file of this.#strays) await this.destination.remove(file);
  }

  newPart(): Part {
    const name = `part-${this.#index.generation}-${this.#begun.length}`;
    this.#begun.push({ day: this.day, name });
    return { day: this.day, name };
  }

  /**
   * Enters the parts that were written. An older part with one of their runs is replaced by a copy without it, which
   * `copyWithout` makes.
   */
  async enter(
    parts: Index["parts"],
    copyWithout: (from: Part, to: Part, keys: Set<string>) => Promise<void>,
  ): Promise<void> {
    const again = Object.values(parts).flatMap(Object.keys).filter((key) => this.#homes.has(key));
    for (const [name, keys] of Map.groupBy(again, (key) => this.#homes.get(key)!)) {
      const dropped = new Set(keys);
      const rest = Object.entries(this.#index.parts[name]).filter(([key]) => !dropped.has(key));
      if (rest.length) {
        const copy = this.newPart();
        await copyWithout({ day: this.day, name }, copy, dropped);
        this.#index.parts[copy.name] = Object.fromEntries(rest);
      }
      delete this.#index.parts[name];
      this.#replaced.push(name);
    }
    Object.assign(this.#index.parts, parts);
  }

  async commit(): Promise<void> {
    if ((await this.#stored())?.writer !== this.#index.writer) {
      throw new HindcastError(
        `Another export has begun to add to the day ${this.day}. Run this one again when that is done.`,
      );
    }
    // From here on the parts may count, even if the store's answer is lost.
    this.#begun.length = 0;
    await this.#save();
    for (const name of this.#replaced) await this.#remove({ day: this.day, name });
  }

  /** Removes the parts that were begun and do not count. */
  async abandon(): Promise<void> {
    for (const part of this.#begun) await this.#remove(part);
  }

  get #indexName(): string {
    return `${INDEX_FOLDER}/day=${this.day}.json`;
  }

  async #remove(part: Part): Promise<void> {
    for (const table of this.tables) await this.destination.remove(fileOf(table, part));
  }

  #save(): Promise<void> {
    return this.destination.write(this.#indexName, JSON.stringify(this.#index));
  }

  async #stored(): Promise<Index | undefined> {
    const bytes = await this.destination.read(this.#indexName);
    const stored = asObject(bytes && parseIfJson(new TextDecoder().decode(bytes)));
    checkVersion(stored, VERSION, this.#indexName);
    return indexSchema.safeParse(stored).data;
  }

  async #load(): Promise<void> {
    const stored = await this.#stored();
    const files = new Map<string, string>();
    for (const folder of this.tables.map((table) => `${table}/day=${this.day}`)) {
      for (const file of await this.destination.list(folder)) {
        const name = PART_FILE.exec(file)?.[1];
        if (name) files.set(`${folder}/${file}`, name);
      }
    }
    if (!stored && files.size) {
      throw new HindcastError(
        `The tables have the day ${this.day}, but its index ${this.#indexName} is missing or damaged. ` +
          "Restore it, or remove that day from each table.",
      );
    }
    const { parts } = this.#index = stored ?? this.#index;
    for (const [name, runs] of Object.entries(parts)) {
      // The runs of a part that someone has removed are written again.
      const own = this.tables.map((table) => fileOf(table, { day: this.day, name }));
      if (!own.every((file) => files.has(file))) delete parts[name];
      else {
        for (const file of own) files.delete(file);
        for (const key in runs) this.#homes.set(key, name);
      }
    }
    this.#strays = [...files.keys()];
  }
}
