import { existsSync, mkdirSync, statSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import * as z from "zod";
import { projectRedactor } from "../../load/project.ts";
import { RECORDED } from "../../load/sources/resolve.ts";
import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { runArgument } from "../../model/run_name.ts";
import { writeAtomically, writeUserFile } from "../../store/files.ts";
import { displayable } from "../common/display.ts";
import { loadOptions, onProgress } from "../common/load_options.ts";
import { signal } from "../common/motif_options.ts";
import { flag, localPath, positiveInteger } from "../common/options.ts";
import { oneRun } from "../common/runs.ts";
import { configFor } from "./config.ts";
import { notebookText, readNotebook } from "./file.ts";
import { findJupyter, INSTALL_JUPYTER, INSTALL_KERNEL } from "./jupyter.ts";
import { starterNotebook } from "./starter.ts";
import type { NotebookRun, StarterNotebook } from "./view.ts";

const views = () => import("./view.ts");

export const createOptions = loadOptions.omit({ cwd: true, onProgress: true })
  .extend({ out: flag("-o, --out <file>", "the notebook to write (default: hindcast.ipynb)", localPath) });

export const runOptions = z.strictObject({
  out: flag("-o, --out <file>", "save to this file in place of the notebook's own", localPath),
  timeout: flag("<seconds>", "the longest that one cell may take (default: 600)", positiveInteger),
  onProgress,
  signal,
});

/**
 * Writes a starter notebook for some runs, and beside it a `deno.json` that maps `@hindcast/toolkit` to the
 * running copy. A `deno.json` that is there already keeps all its entries.
 */
export async function createNotebook(
  sources: string[],
  { out = "hindcast.ipynb", ...loading }: z.output<typeof createOptions>,
): Promise<StarterNotebook> {
  const path = resolve(out);
  if (existsSync(path)) throw new HindcastError(`${out} exists already. Name another file with --out.`);
  const source = sources.length > 1 ? sources : sources[0] ?? RECORDED;
  // A wrong name should show now, and not in the first cell.
  if (sources.length > 0) await oneRun(source, { ...loading, limit: 1 });

  const folder = dirname(path);
  const config = await configFor(folder);
  const kept = withoutUndefined({ cwd: relative(folder, ".") || undefined, ...loading });
  mkdirSync(folder, { recursive: true });
  writeUserFile(config.path, config.text);
  writeUserFile(path, notebookText(starterNotebook(Object.keys(kept).length ? [source, kept] : [source])));
  const { jupyter, kernel } = await findJupyter();
  const commands = [
    ...jupyter ? [] : [INSTALL_JUPYTER],
    ...kernel ? [] : [INSTALL_KERNEL],
    `jupyter lab ${runArgument({ id: out })}`,
  ];
  return displayable({ kind: "notebook", path, config: config.path, commands }, {}, views);
}

/**
 * Runs a notebook on Deno's kernel and saves its outputs, with secrets removed. Jupyter is not needed. If a cell
 * fails, the outputs up to its error are saved and the promise rejects.
 */
export async function runNotebook(
  file: string,
  options: z.output<typeof runOptions> = {},
): Promise<NotebookRun> {
  const { executeNotebook } = await import("./execute.ts");
  const { out = file, timeout = 600 } = options;
  const [source, path] = [resolve(file), resolve(out)];
  const [notebook, folder] = [readNotebook(source), dirname(source)];
  const redact = await projectRedactor({ cwd: folder });
  const { ran, failure } = await executeNotebook(notebook, { ...options, folder, timeout, redact });
  mkdirSync(dirname(path), { recursive: true });
  if (existsSync(path)) writeUserFile(path, notebookText(notebook));
  else writeAtomically(path, notebookText(notebook), statSync(source).mode & 0o777);
  if (failure) throw new HindcastError(`${file}: ${failure}`);
  const outputs = ran.flatMap((cell) => cell.outputs ?? []).length;
  return displayable({ kind: "notebook-run", path, cells: ran.length, outputs }, {}, views);
}
