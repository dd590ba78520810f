// Several agents keep their sessions in SQLite, and may be writing while they are read.

import { join } from "node:path";
import process from "node:process";
import type { DatabaseSync } from "node:sqlite";
import { asObject, type JsonObject, parseIfJson } from "../model/json.ts";
import { isGranted } from "../store/places.ts";
import { statOf } from "./folder.ts";
import type { Input } from "./format.ts";

const BUSY_TIMEOUT_MS = 5000;

export function isDatabase({ opening }: Input): boolean {
  return opening.startsWith("SQLite format 3\0");
}

/** To read a database in WAL mode that no program has open, SQLite would leave two new files beside it. */
function connect(path: string): DatabaseSync {
  const { DatabaseSync } = process.getBuiltinModule("node:sqlite");
  const isAtRest = !statOf(`${path}-wal`) && !statOf(`${path}-journal`);
  // Deno opens a URI only with permission to read everything.
  const takesUris = isGranted({ name: "read" });
  const url = process.getBuiltinModule("node:url").pathToFileURL(path);
  return new DatabaseSync(isAtRest && takesUris ? `${url}?immutable=1` : path, { readOnly: true });
}

/** Another program's database, read-only and as it was at one moment. */
export class Database {
  readonly #connection: DatabaseSync;
  readonly #tables: Set<unknown>;

  /** `temporary` is a folder to remove at the end. */
  constructor(path: string, private readonly temporary?: string) {
    this.#connection = connect(path);
    try {
      this.#connection.exec(`pragma busy_timeout = ${BUSY_TIMEOUT_MS}; begin`);
      const tables = this.rows("select name from sqlite_master where type = 'table'");
      this.#tables = new Set(tables.map(({ name }) => name));
    } catch (error) {
      this[Symbol.dispose]();
      throw error;
    }
  }

  /** SQLite reads only files, so a download or a gzipped database is written to one first. */
  static of(input: Input): Database {
    if (input.path !== undefined) return new Database(Deno.realPathSync(input.path));
    const folder = Deno.makeTempDirSync({ prefix: "hindcast-" });
    Deno.writeFileSync(join(folder, "copy.db"), input.bytes);
    return new Database(join(folder, "copy.db"), folder);
  }

  has(...tables: string[]): boolean {
    return tables.every((table) => this.#tables.has(table));
  }

  rows(sql: string, ...values: string[]): JsonObject[] {
    return this.#connection.prepare(sql).all(...values);
  }

  [Symbol.dispose](): void {
    this.#connection.close();
    if (this.temporary) Deno.removeSync(this.temporary, { recursive: true });
  }
}

export function hasTables(input: Input, ...tables: string[]): boolean {
  if (!isDatabase(input)) return false;
  using database = Database.of(input);
  return database.has(...tables);
}

/** The JSON in a cell, which may be stored as text or as bytes. */
export function parseCell(cell: unknown): unknown {
  return parseIfJson(cell instanceof Uint8Array ? new TextDecoder().decode(cell) : cell);
}

export function objectIn(cell: unknown): JsonObject {
  return asObject(parseCell(cell));
}
