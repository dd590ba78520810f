import { existsSync } from "node:fs";
import type { DatabaseSync } from "node:sqlite";
import type { Skipped } from "../model/result.ts";
import { isS3 } from "../s3/address.ts";
import { mayRead } from "../store/places.ts";
import { catalogPath, inTransaction, isDamage, openDatabase, removeCatalog } from "./database.ts";
import { unpackHeads } from "./heads.ts";
import type { FileResult } from "./jobs/reader.ts";

const DAY_MS = 24 * 3_600_000;
const KEPT_MS = 30 * DAY_MS;
/** V8 holds no string past 512 MB. */
const LONGEST_LIST = 256_000_000;

/** A file in one state, read in one way. */
export interface EntryName {
  path: string;
  variant: string;
  stamp: string;
}

/** What is kept of a file. An entry that is still being worked out has no heads. */
export interface Entry extends Partial<Pick<FileResult, "heads" | "values" | "skipped">> {
  entry: number;
}

/** The values of a job, by its names and a digest of its settings. */
export interface JobName {
  names: string[];
  settings: string;
}

/** What is known about runs, shared by every process of a project. In memory where nothing can be written. */
export class Catalog implements Disposable {
  #opened?: { database: DatabaseSync; path?: string };

  constructor(readonly store: string, private readonly isPrivate = false) {}

  get #connection() {
    return this.#opened ??= openDatabase(this.store, this.isPrivate ? undefined : catalogPath(this.store));
  }

  get database(): DatabaseSync {
    return this.#connection.database;
  }

  /** Absent if it is in memory. */
  get path(): string | undefined {
    return this.#connection.path;
  }

  /** After a fault the work goes on in memory. A damaged file is made again by the next process. */
  abandon(fault: unknown): void {
    const { path } = this;
    if (!path) throw fault;
    this.database.close();
    if (isDamage(fault)) removeCatalog(path);
    this.#opened = openDatabase(this.store);
  }

  #attempt<Result>(work: (database: DatabaseSync) => Result): Result | undefined {
    try {
      return work(this.database);
    } catch (error) {
      this.abandon(error);
    }
  }

  /** Each file's entry, if it has one in this state. */
  find(files: EntryName[], { names, settings }: JobName): (Entry | undefined)[] {
    return this.#attempt((database) => {
      const found: Entry[] = [];
      const rows = database.prepare(`
        select file.key as place, entry, heads, skipped,
          (select max(list) from results where results.entry = entries.entry and settings = :settings
            and job in (select value from json_each(:names)) having count(*) = :count) as list
        from json_each(:files) as file cross join entries
          on entries.path = file.value ->> 0 and variant = file.value ->> 1 and stamp = file.value ->> 2`);
      const given = {
        files: JSON.stringify(files.map(({ path, variant, stamp }) => [path, variant, stamp])),
      };
      for (
        const row of rows.all({ ...given, names: JSON.stringify(names), count: names.length, settings })
      ) {
        const { place, entry, skipped, list } = row as Record<string, string | undefined>;
        found[Number(place)] = {
          entry: Number(entry),
          heads: row.heads as Uint8Array ?? undefined,
          values: list?.split("\n").filter(Boolean),
          skipped: skipped ? JSON.parse(skipped) as Skipped : undefined,
        };
      }
      return found;
    }) ?? [];
  }

  /** Gives files new entries in the place of their old ones. `secrets` is a digest of what is kept out of them. */
  begin(files: EntryName[], secrets: string): number[] {
    return this.#write((database) => {
      this.#tidy(secrets);
      const [forget, add, number] = [
        "delete from entries where path = ? and (variant = ? and stamp != ? or secrets != ?)",
        "insert or ignore into entries (path, variant, stamp, secrets, written) values (?, ?, ?, ?, ?)",
        "select entry from entries where path = ? and variant = ?",
      ].map((sql) => database.prepare(sql));
      return files.map(({ path, variant, stamp }) => {
        forget.run(path, variant, stamp, secrets);
        add.run(path, variant, stamp, secrets, Date.now());
        return Number(number.get(path, variant)!.entry);
      });
    }) ?? [];
  }

  /** An entry that another process has replaced meanwhile gets nothing. */
  finish(results: [entry: number, result: FileResult][], { names, settings }: JobName): void {
    this.#write((database) => {
      const setHeads = database.prepare(
        "update entries set heads = ?, skipped = ? where entry = ? and heads is null",
      );
      const setValues = database.prepare(
        "replace into results select entry, ?, ?, ? from entries where entry = ?",
      );
      for (const [entry, { heads, values, skipped, keeps }] of results) {
        if (keeps !== "nothing") setHeads.run(heads, skipped ? JSON.stringify(skipped) : null, entry);
        if (keeps !== "all" || values.reduce((size, { length }) => size + length, 0) > LONGEST_LIST) continue;
        for (const name of names) setValues.run(name, settings, values.join("\n"), entry);
      }
    });
  }

  /** The files in which a run was seen whose key passes a test. */
  pathsWith(test: (key: string) => boolean): string[] {
    return this.#attempt((database) => {
      const headsOf = database.prepare("select heads from entries where entry = ?");
      const entries = database.prepare("select entry, path from entries where heads not null order by path")
        .all();
      return entries.filter(({ entry }) => {
        const [row] = headsOf.all(entry);
        const heads = row && unpackHeads(row.heads as Uint8Array);
        return heads &&
          Array.from({ length: heads.length }, (_, place) => heads.get("key", place)).some(test);
      }).map(({ path }) => String(path));
    }) ?? [];
  }

  /** Removes all that is known of some files. */
  forget(paths: string[]): void {
    const sql = "delete from entries where path in (select value from json_each(?))";
    this.#write((database) => database.prepare(sql).run(JSON.stringify(paths)));
  }

  note(name: string): string | undefined {
    const sql = "select value from notes where name = ?";
    return this.#attempt((database) => database.prepare(sql).get(name))?.value as string | undefined;
  }

  setNote(name: string, value: string): void {
    this.#attempt((database) => database.prepare("replace into notes values (?, ?)").run(name, value));
  }

  [Symbol.dispose](): void {
    this.#opened?.database.close();
    this.#opened = undefined;
  }

  #write<Result>(work: (database: DatabaseSync) => Result): Result | undefined {
    return this.#attempt((database) => inTransaction(database, () => work(database)));
  }

  /** Once a day, forgets the files that are gone and the entries that are old. */
  #tidy(secrets: string): void {
    const { database } = this;
    // A user's catalog serves many projects, each with secrets of its own.
    if (this.path?.startsWith(this.store)) {
      database.prepare("delete from entries where secrets != ?").run(secrets);
    }
    const today = "replace into notes select 'tidied', :day where ('tidied', :day) not in notes";
    if (!database.prepare(today).run({ day: String(Math.floor(Date.now() / DAY_MS)) }).changes) return;
    const forget = database.prepare("delete from entries where entry = ?");
    for (
      const { entry, path, written } of database.prepare("select entry, path, written from entries").all()
    ) {
      const isGone = !isS3(String(path)) && mayRead(String(path)) && !existsSync(String(path));
      if (isGone || Date.now() - Number(written) > KEPT_MS) forget.run(entry);
    }
    database.prepare("delete from notes where name glob 's3:*' and value ->> 0 < ?").run(
      Date.now() - KEPT_MS,
    );
    database.exec("delete from numbers where entry not in (select entry from entries)");
  }
}
