// An export's task as one of Spark's executors does it.

import { narrowed } from "../../../catalog/heads.ts";
import { ExecutorReader, type ReaderSetup } from "../../../catalog/jobs/executor.ts";
import { type LogFiles, type SetFields, withSetFields } from "../../../catalog/member.ts";
import { statOf } from "../../../load/folder.ts";
import type { ProjectSecrets } from "../../../load/project.ts";
import { UnreadableInput } from "../../../load/read.ts";
import { HindcastError } from "../../../model/error.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { openRecipe, type Recipe, shippedRecipes } from "../../../motif/recipe.ts";
import { createRedactor } from "../../../redact/redact.ts";
import { isS3 } from "../../../s3/address.ts";
import { serveTasks, shipped } from "../../../spark/executor.ts";
import { destinationAt } from "../destination.ts";
import type { ExportTable } from "../plan.ts";
import type { Part } from "./day.ts";
import { PartWriter, type Written } from "./part_writer.ts";

export const executorUrl: string = import.meta.url;

export interface ExportSetup extends ReaderSetup {
  out: string;
  tables: readonly ExportTable[];
  text: boolean;
  /** An executor writes text itself, so it must know what to remove. */
  secrets: ProjectSecrets;
  recipes: Recipe[];
  timeLimit?: number;
}

/** Some logs, each with the runs that are wanted of it, by the keys that it gives them. */
export type ExportTask = { files: LogFiles; runs: Record<string, SetFields & { part: Part }> }[];

async function* runsOf(task: ExportTask, reader: ExecutorReader): AsyncGenerator<[Part, Trajectory]> {
  for (const { files, runs } of reader.inTurn(task, ({ files }) => files)) {
    try {
      for await (const run of reader.readFiles(files)) {
        const wanted = runs[run.key];
        if (wanted) yield [wanted.part, withSetFields(narrowed(run, reader.reading).run, wanted)];
      }
    } catch (error) {
      // The driver reports each run that does not come back.
      if (!(error instanceof UnreadableInput)) throw error;
    }
  }
}

if (import.meta.main) {
  serveTasks<ExportSetup, ExportTask, Written & { notes: string[] }>(async (setup, held) => {
    const { out, tables, text, secrets, recipes, timeLimit } = setup;
    if (!isS3(out) && !statOf(out)) {
      throw new HindcastError(`An executor cannot see ${out}. Export to s3://, or to a disk that all share.`);
    }
    const notes: string[] = [];
    const detectors = await Array.fromAsync(
      shippedRecipes(recipes, shipped),
      async (recipe) => held.use(await openRecipe(recipe, { timeLimit, onLog: (note) => notes.push(note) })),
    );
    const reader = new ExecutorReader(setup);
    const destination = destinationAt(out, reader.downloads.store);
    const writer = new PartWriter(destination, tables, { redact: createRedactor(secrets), text }, detectors);
    return async (task) => ({ ...await writer.write(runsOf(task, reader)), notes: notes.splice(0) });
  });
}
