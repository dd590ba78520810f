// The catalog's file. It is only a cache: whatever is wrong with it costs time and nothing else.

import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { codeOf } from "../model/error.ts";
import { ensurePrivateFile } from "../store/files.ts";
import { mayReadEnvironment, mayWrite } from "../store/places.ts";
import { ensureFolder } from "../store/project.ts";
import { partDefinitions, partRemovals } from "./tables/layout.ts";

const FILE = "catalog.sqlite";
const BUSY_MS = 20_000;

/** An entry is a file in one state, read in one way. It never changes: a new one takes its place. */
const SCHEMA = [
  `CREATE TABLE entries (entry integer primary key autoincrement, path text, variant text, stamp text,
    secrets text, written integer, skipped text, heads blob, unique (path, variant))`,
  "CREATE TABLE results (entry integer, job text, settings text, list text, primary key (entry, job))",
  "CREATE TABLE numbers (run integer primary key autoincrement, entry integer, key text, unique (entry, key))",
  "CREATE TABLE notes (name text primary key, value text)",
  ...partDefinitions,
  `CREATE TRIGGER forget_entry after delete on entries begin
    delete from results where entry = old.entry; delete from numbers where entry = old.entry; end`,
  `CREATE TRIGGER forget_run after delete on numbers begin ${partRemovals} end`,
];

export function connect(path: string): DatabaseSync {
  const database = new DatabaseSync(path, { timeout: BUSY_MS });
  // What is deleted may be a secret that was not known as one when it was written.
  database.exec("pragma synchronous = off; pragma secure_delete = on; pragma temp_store = memory");
  return database;
}

export function inTransaction<Result>(database: DatabaseSync, work: () => Result): Result {
  database.exec("begin immediate");
  try {
    const result = work();
    database.exec("commit");
    return result;
  } finally {
    if (database.isTransaction) database.exec("rollback");
  }
}

/** Gives the database its tables, if it has none. False if it has others, as another release's or a stranger's does. */
function hasSchema(database: DatabaseSync): boolean {
  const own =
    "select sql from sqlite_schema where sql not null and name not glob 'sqlite_*' and not (type = 'table' and name glob 'search_index_*')";
  const found = () => database.prepare(own).all().map(({ sql }) => sql);
  if (found().length === 0) {
    database.exec("pragma journal_mode = wal");
    inTransaction(database, () => found().length || database.exec(`${SCHEMA.join(";")}; ${SECURE_SEARCH}`));
  }
  return found().join() === SCHEMA.join();
}

const SECURE_SEARCH = "insert into search_index (search_index, rank) values ('secure-delete', 1)";

function userCacheFolder(): string | undefined {
  if (!mayReadEnvironment()) return undefined;
  const { env, build: { os } } = Deno;
  const home = env.get("HOME");
  const usual = os === "windows"
    ? env.get("LOCALAPPDATA")
    : home && join(home, os === "darwin" ? "Library/Caches" : ".cache");
  const folder = env.get("XDG_CACHE_HOME") || usual;
  return folder && join(folder, "hindcast");
}

/** Reading never makes a `.hindcast/`: the current folder may be one of logs. */
export function catalogPath(store: string): string | undefined {
  const folder = existsSync(store) ? join(store, "cache") : userCacheFolder();
  return folder && mayWrite(folder) ? join(folder, FILE) : undefined;
}

/** Also removes the JSON indexes of version 0.1, which hold excerpts. */
export function removeCatalog(path: string): void {
  for (const name of readdirSync(dirname(path))) {
    if (name.startsWith(FILE) || /^index-\w+\.json$/.test(name)) {
      rmSync(join(dirname(path), name), { force: true });
    }
  }
}

/** A fault of SQLite's, such as a full disk, as opposed to one of a log or of the caller. */
export function isCatalogFault(error: unknown): boolean {
  return codeOf(error) === "ERR_SQLITE_ERROR";
}

export function isDamage(error: unknown): boolean {
  return /malformed|not a database|corrupt|unsupported file format/.test(String(error));
}

function openFile(path: string, store: string): DatabaseSync | undefined {
  if (path.startsWith(store)) ensureFolder(store);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  if (!ensurePrivateFile(path)) return undefined;
  let database;
  try {
    if (hasSchema(database = connect(path))) return database;
  } catch (error) {
    if (!isDamage(error)) throw error;
  }
  database?.close();
}

export function openDatabase(store: string, path?: string): { database: DatabaseSync; path?: string } {
  try {
    const database = path && (openFile(path, store) ?? (removeCatalog(path), openFile(path, store)));
    if (database) return { database, path };
  } catch {
    // The folder is read-only, or the disk is full.
  }
  const database = connect(":memory:");
  hasSchema(database);
  return { database };
}
