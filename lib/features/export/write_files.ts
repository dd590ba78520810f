// An export of one file for each table, or of one file in all.

import { createReadStream } from "node:fs";
import { join, resolve } from "node:path";
import type { Cleaning } from "../../catalog/tables/cleaned.ts";
import { statOf } from "../../load/folder.ts";
import { HindcastError } from "../../model/error.ts";
import type { Skipped } from "../../model/result.ts";
import type { Detector } from "../../motif/detector.ts";
import type { MotifError } from "../../motif/scan_run.ts";
import { addressOf, isS3, parseAddress } from "../../s3/address.ts";
import { storeOnDemand } from "../../s3/open_store.ts";
import { TemporaryFolder } from "../../store/temporary_folder.ts";
import { notebookProgress } from "../common/display.ts";
import type { LoadOptions, Runs } from "../common/load_options.ts";
import { streamRuns } from "../common/runs.ts";
import { Output } from "./output.ts";
import type { Plan } from "./plan.ts";
import { addRun, openSink } from "./sinks.ts";
import type { Export } from "./view.ts";

export type Exported = Omit<Export, "kind" | "format"> & { errors: MotifError[] };

/** A filter that matches nothing is an answer; empty files for a wrong source would only hide the mistake. */
export function refuseNoRuns({ failed, since }: LoadOptions, [first]: Skipped[]): void {
  if (failed || since) return;
  const why = first ? `${first.source}: ${first.reason}` : "Name a log or a folder of logs.";
  throw new HindcastError(`There is no run to export. ${why}`);
}

/** The same for every name of a file or an object. Absent if there is no such file. */
function placeOf(name: string, cwd: string): string | undefined {
  if (!isS3(name)) return statOf(resolve(cwd, name)) && Deno.realPathSync(resolve(cwd, name));
  const { bucket, key } = parseAddress(name);
  return addressOf(bucket, key);
}

export async function writeFiles(
  runs: Runs,
  plan: Plan,
  cleaning: Cleaning,
  detectors: readonly Detector[],
  options: LoadOptions & { out: string },
): Promise<Exported> {
  const { cwd = "." } = options;
  using outputs = new DisposableStack();
  const staging = isS3(options.out) ? outputs.use(new TemporaryFolder()).path : undefined;
  const files = await Array.fromAsync(plan.files, async ({ path, table }, place) => {
    const output = outputs.use(new Output(staging ? join(staging, String(place)) : resolve(cwd, path)));
    return { path, rows: 0, output, sink: await openSink(output, plan.format, table, cleaning.text) };
  });
  const replaced = new Set(files.flatMap(({ path }) => placeOf(path, cwd) ?? []));

  const skipped: Skipped[] = [];
  const errors: MotifError[] = [];
  let count = 0;
  for await (const run of streamRuns(runs, { onProgress: notebookProgress(), ...options }, skipped)) {
    const source = replaced.size > 0 && run.source && placeOf(run.source, cwd);
    if (source && replaced.has(source)) {
      throw new HindcastError(
        `The export would replace ${source}, which it is reading. Choose another --out.`,
      );
    }
    errors.push(...await addRun(files, run, detectors, cleaning));
    count++;
  }
  if (count === 0) refuseNoRuns(options, skipped);
  for (const { sink } of files) sink.finish();
  for (const { output } of files) output.commit();
  const store = storeOnDemand();
  for (const { path, output } of staging ? files : []) {
    await (await store()).write(path, createReadStream(output.path));
  }
  return {
    runs: count,
    files: files.map(({ path, rows, output }) => ({ path, rows, bytes: output.bytes })),
    skipped,
    errors,
  };
}
