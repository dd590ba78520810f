// `.hindcast/received.sqlite`: what a proxy that stays up must remember of more runs than memory should hold.

import { join } from "node:path";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { digestOf } from "../model/digest.ts";
import { HindcastError, messageOf } from "../model/error.ts";
import { ensurePrivateFile } from "./files.ts";
import { ensureFolder } from "./project.ts";

export const INDEX_FILE = "received.sqlite";
const BUSY_MS = 2000;

// In this mode a write survives a kill at once, and a loss of power cannot damage the file.
const SCHEMA = `pragma journal_mode = wal; pragma synchronous = normal; pragma secure_delete = on;
  create table if not exists entries (shelf text, name text, value text, time integer, unique (shelf, name));
  create table if not exists held (name text, line text, time integer);
  create index if not exists held_by_name on held (name)`;

/** Values of one kind, by name. Only a digest of each name is kept, as a name may hold a secret. */
export interface Shelf<Value> {
  get(name: string): Value | undefined;
  set(name: string, value: Value): void;
  delete(name: string): void;
  /** In the order that they were first set. */
  values(): Value[];
  clear(): void;
}

/** Lines that are held for a while, several to a name. */
export interface Holding {
  add(name: string, line: string): void;
  /** In the order that they were added. */
  get(name: string): string[];
  delete(name: string): void;
  /** Drops all but the latest `most` lines, and some of those that were added before a time. */
  trim(most: number, before: number): void;
}

function openFile(store: string): DatabaseSync {
  const path = join(ensureFolder(store), INDEX_FILE);
  if (!ensurePrivateFile(path)) throw new Error("it is no plain file");
  return new DatabaseSync(path, { timeout: BUSY_MS });
}

/** A small table of JSON values. If its file fails, it goes on in memory, so that no call is ever refused for it. */
export class RunIndex implements Disposable {
  /** Why it is no longer on the disk. */
  failure?: HindcastError;
  #database?: DatabaseSync;
  #statements = new Map<string, StatementSync>();

  /** With no `store` it is in memory from the start. */
  constructor(private readonly store?: string, private readonly onNote?: (message: string) => void) {}

  shelf<Value>(shelf: string): Shelf<Value> {
    const named = (name: string) => [shelf, digestOf(name, 24)];
    const parsed = (rows: object[]) => rows.map((row) => JSON.parse((row as { value: string }).value));
    const one = "from entries where shelf = ? and name = ?";
    const upsert =
      "insert into entries values (?1, ?2, ?3, ?4) on conflict do update set value = ?3, time = ?4";
    return {
      get: (name) => parsed(this.#query(`select value ${one}`, named(name)))[0],
      set: (name, value) => void this.#query(upsert, [...named(name), JSON.stringify(value), Date.now()]),
      delete: (name) => void this.#query(`delete ${one}`, named(name)),
      values: () => parsed(this.#query("select value from entries where shelf = ? order by rowid", [shelf])),
      clear: () => void this.#query("delete from entries where shelf = ?", [shelf]),
    };
  }

  readonly holding: Holding = {
    add: (name, line) => void this.#query("insert into held values (?, ?, ?)", [name, line, Date.now()]),
    get: (name) =>
      this.#query("select line from held where name = ? order by rowid", [name])
        .map((row) => (row as { line: string }).line),
    delete: (name) => void this.#query("delete from held where name = ?", [name]),
    trim: (most, before) => {
      this.#query("delete from held where rowid <= (select max(rowid) from held) - ?", [most]);
      // Only the oldest are looked at, so that no call waits long.
      this.#query("delete from held where rowid < (select min(rowid) from held) + 500 and time < ?", [
        before,
      ]);
    },
  };

  /** Forgets what was last set before a time, but for the shelf `kept`. */
  forgetBefore(time: number, kept: string): void {
    this.#query("delete from entries where time < ? and shelf != ?", [time, kept]);
  }

  [Symbol.dispose](): void {
    this.#database?.close();
    this.#database = undefined;
    this.#statements.clear();
  }

  #query(sql: string, values: SQLInputValue[]): object[] {
    const isOnDisk = this.store !== undefined && !this.failure;
    try {
      if (!this.#database) {
        this.#database = isOnDisk ? openFile(this.store) : new DatabaseSync(":memory:");
        this.#database.exec(SCHEMA);
      }
      return this.#statements.getOrInsertComputed(sql, () => this.#database!.prepare(sql)).all(...values);
    } catch (error) {
      if (!isOnDisk) throw error;
      this.failure = new HindcastError(
        `${join(this.store, INDEX_FILE)} cannot be used: ${messageOf(error)}.`,
      );
      this.onNote?.(`${this.failure.message} Until a restart, older runs cannot be found by their names.`);
      this[Symbol.dispose]();
      return this.#query(sql, values);
    }
  }
}
