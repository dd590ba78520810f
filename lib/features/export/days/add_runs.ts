// Adds runs to tables that are partitioned by day.

import { readFileSync } from "node:fs";
import pMap from "p-map";
import type { Member } from "../../../catalog/member.ts";
import type { RunSet } from "../../../catalog/run_set.ts";
import type { Cleaning } from "../../../catalog/tables/cleaned.ts";
import type { IsolationOptions } from "../../../isolate/sandbox.ts";
import { digestOf } from "../../../model/digest.ts";
import { HindcastError } from "../../../model/error.ts";
import { canonicalJson } from "../../../model/json.ts";
import type { Detector } from "../../../motif/detector.ts";
import type { MotifError } from "../../../motif/scan_run.ts";
import { filesBelow } from "../../../store/user_files.ts";
import { type Destination, destinationAt } from "../destination.ts";
import type { ExportTable } from "../plan.ts";
import type { ExportedFile } from "../view.ts";
import { Day, INDEX_FOLDER } from "./day.ts";
import { PartWriter } from "./part_writer.ts";
import { dayOfRun, doTasks, tasksOf } from "./tasks.ts";

const TOGETHER = { concurrency: 16 };

interface Addition extends IsolationOptions {
  /** An absolute path, or an address. */
  out: string;
  tables: readonly ExportTable[];
  cleaning: Cleaning;
  detectors: readonly Detector[];
}

interface Added {
  runs: number;
  unchanged: number;
  /** Their paths are within the folder. */
  files: ExportedFile[];
  errors: MotifError[];
}

/** Tables that were made without text must not gain it because a flag was forgotten. */
async function checkShape(destination: Destination, { out, tables, cleaning }: Addition): Promise<void> {
  const name = `${INDEX_FOLDER}/tables.txt`;
  const wanted = `${tables.join(", ")}, ${cleaning.text ? "with" : "without"} text`;
  const stored = await destination.read(name);
  if (!stored) return await destination.write(name, `${wanted}\n`);
  const found = new TextDecoder().decode(stored).trim();
  if (found === wanted) return;
  throw new HindcastError(
    `${out} holds ${found}, and this export would add ${wanted}. Give the same --table and --no-text as before, or another --out.`,
  );
}

/** What decides a motif's hits. A recipe's own stamp would change with each clone of the project. */
function essenceOf({ info, recipe, declared, local }: Detector): unknown {
  if (!recipe || !("file" in recipe)) return [info.name, recipe ?? declared ?? String(local?.detect)];
  const { path, folder } = recipe.file;
  return [info.name, (folder ? filesBelow(folder) : [path]).map((file) => readFileSync(file, "latin1"))];
}

/** A run's version changes when its rows would. Its id and source depend on what it is read with, and do not count. */
function versionsOf(set: RunSet, detectors: readonly Detector[]): Map<string, string> {
  const { reading } = set.finder.lister.reader;
  const settings = digestOf(
    canonicalJson([reading.turn, reading.from, reading.to, detectors.map(essenceOf)]),
    16,
  );
  const versionOf = (member: Member) =>
    digestOf(settings + canonicalJson({ ...member.row(), id: "", source: "", warnings: [] }), 12);
  return new Map(set.members.map((member) => [member.key, versionOf(member)]));
}

/** Writes the runs that the tables lack, and those that have changed in the place of their old rows. */
export async function addRuns(set: RunSet, addition: Addition): Promise<Added> {
  const { out, tables, cleaning, detectors } = addition;
  const destination = destinationAt(out, set.finder.lister.reader.downloads.store);
  await checkShape(destination, addition);
  const opened = await pMap(
    new Set(set.members.map(dayOfRun)),
    (day) => Day.open(day, tables, destination),
    TOGETHER,
  );
  const days = new Map(opened.map((day) => [day.day, day]));
  const versions = versionsOf(set, detectors);
  const due = set.members.filter((member) =>
    days.get(dayOfRun(member))!.versionOf(member.key) !== versions.get(member.key)
  );
  const dueDays = new Set(due.map(dayOfRun));
  const changing = opened.filter(({ day, hasStrays }) => hasStrays || dueDays.has(day));
  await pMap(changing, (day) => day.claim(), TOGETHER);
  try {
    const writer = new PartWriter(destination, tables, cleaning, detectors);
    const written = await doTasks(tasksOf(due, days), set, writer, addition);
    // The next export tries these again.
    for (const key of written.flatMap(({ doubtful }) => doubtful)) versions.set(key, "");
    const parts = written.flatMap(({ parts }) => parts);
    for (const [day, own] of Map.groupBy(parts, ({ day }) => day)) {
      const entries = own.map((
        { name, keys },
      ) => [name, Object.fromEntries(keys.map((key) => [key, versions.get(key)]))]);
      await days.get(day)!.enter(Object.fromEntries(entries), writer.copyWithout);
    }
    for (const day of changing) await day.commit();
    return {
      runs: parts.reduce((sum, { keys }) => sum + keys.length, 0),
      unchanged: set.members.length - due.length,
      files: tables.flatMap((_, place) => parts.map(({ files }) => files[place])),
      errors: written.flatMap(({ errors }) => errors),
    };
  } catch (error) {
    // What cannot be removed now is removed by the next export.
    await pMap(changing, (day) => day.abandon(), TOGETHER).catch(() => {});
    throw error;
  }
}
