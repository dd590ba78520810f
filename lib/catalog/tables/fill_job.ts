// Every thread writes its own rows to the catalog, so that none pile up in memory on their way to another.

import type { DatabaseSync, SQLInputValue } from "node:sqlite";
import type { Trajectory } from "../../model/trajectory.ts";
import type { Redactor } from "../../redact/redact.ts";
import { connect, inTransaction } from "../database.ts";
import type { Job } from "../jobs/job.ts";
import { serveJob } from "../jobs/workers.ts";
import { cleanedRun } from "./cleaned.ts";
import type { Row } from "./columns.ts";
import { parts, SEARCH_INDEX, STEP_BITS } from "./layout.ts";
import { partRows } from "./part_rows.ts";

const RUNS_PER_WRITE = 200;
const STEPS_PER_WRITE = 2000;

/** `node:sqlite` ends a text at a NUL, and takes every number for a fraction. */
function cellOf(value: unknown): SQLInputValue {
  if (typeof value === "string") return value.includes("\0") ? value.replaceAll("\0", "\ufffd") : value;
  if (typeof value === "boolean" || Number.isSafeInteger(value)) return BigInt(value as number);
  return value as number ?? null;
}

export function cleanedFor(names: string[], run: Trajectory, redact: Redactor): Trajectory {
  return cleanedRun(run, { redact, text: names.some((name) => !name.endsWith("_facts")) });
}

/** Writes the rows of cleaned runs to some parts of a catalog. */
export class PartWriter {
  #waiting: { entry: number; key: string; rows: Row[][] }[] = [];
  #steps = 0;

  constructor(readonly database: DatabaseSync, readonly names: string[]) {}

  add(run: Trajectory, entry: number): void {
    const made = new Map<unknown, object[]>();
    const rows = this.names.map((name) => partRows[name] ?? partRows[name.split("_")[0]])
      .map((make) => made.getOrInsertComputed(make, () => make(run)) as Row[]);
    this.#steps += run.steps.length;
    if (
      this.#waiting.push({ entry, key: run.key, rows }) >= RUNS_PER_WRITE || this.#steps >= STEPS_PER_WRITE
    ) this.flush();
  }

  flush(): void {
    const { database } = this;
    const waiting = this.#waiting.splice(0);
    this.#steps = 0;
    if (waiting.length === 0) return;
    const number = database.prepare(
      "insert into numbers (entry, key) values (?, ?) on conflict do update set key = key returning run",
    );
    const inserts = this.names.map((name) => {
      const columns = Object.keys(parts[name] ?? { text: "text" });
      const sql = name === SEARCH_INDEX
        ? `replace into ${name} (rowid, text) values ((?1 << ${STEP_BITS}) + cast(?2 as integer), ?4)`
        : `replace into ${name} values (?, ?, ?${", ?".repeat(columns.length)})`;
      return { columns, statement: database.prepare(sql) };
    });
    inTransaction(database, () => {
      for (const { entry, key, rows } of waiting) {
        const { run } = number.all(entry, key)[0];
        inserts.forEach(({ columns, statement }, at) =>
          rows[at].forEach((row, place) =>
            statement.run(run, cellOf(row.step ?? 0), place, ...columns.map((column) => cellOf(row[column])))
          )
        );
      }
    });
  }
}

interface Settings {
  path: string;
  names: string[];
}

/** Its value only marks a run as written. */
export function fillJob(writer: PartWriter, path: string): Job<boolean> {
  return {
    map(run, { entry, redact }) {
      if (entry) writer.add(cleanedFor(writer.names, run, redact), entry);
      return true;
    },
    flush: () => writer.flush(),
    shared: {
      names: writer.names,
      handover: { path, names: writer.names } satisfies Settings,
      entry: import.meta.url,
    },
  };
}

if (import.meta.main) {
  serveJob(({ path, names }: Settings, { held }) =>
    fillJob(new PartWriter(held.use(connect(path)), names), path)
  );
}
