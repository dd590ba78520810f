import { existsSync, mkdirSync, statSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { RECORDED } from "../../load/sources/resolve.ts";
import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { aFunction, aNumber, aString, checkedOptions } from "../../model/option_check.ts";
import type { ProgressOptions } from "../../model/result.ts";
import { runArgument } from "../../model/run_name.ts";
import { writeAtomically, writeUserFile } from "../../store/files.ts";
import type { ProjectOptions } from "../../store/project.ts";
import type { NotebookRun, StarterNotebook } from "./view.ts";
import { displayable } from "../common/display.ts";
import type { LoadOptions } from "../load/load.ts";
import { aSignal, LOAD, PROJECT } from "../common/option_types.ts";
import { oneRun } from "../common/runs.ts";
import { projectRedactor } from "../../load/project_redactor.ts";

/** Options of {@link createNotebook}. */
export interface CreateNotebookOptions extends LoadOptions {
  /** The file to write, which must not exist yet. Defaults to `hindcast.ipynb`. */
  out?: string;
}

/** Options of {@link runNotebook}. */
export interface RunNotebookOptions extends ProjectOptions, ProgressOptions {
  /** Where to save the notebook with its outputs. Defaults to its own file. */
  out?: string;
  /** The seconds that one cell may take. Defaults to 600. */
  timeout?: number;
  /** Stops the notebook. */
  signal?: AbortSignal;
}

/**
 * Writes a starter notebook for some runs, and beside it a `deno.json` that maps `@hindcast/toolkit` to the
 * running copy. A `deno.json` that is there already keeps all its entries.
 *
 * @param runs Files, folders, globs, run ids or sessions. Defaults to the project's recorded runs.
 *
 * @example
 * ```ts
 * import { createNotebook } from "@hindcast/toolkit";
 *
 * const cwd = await Deno.makeTempDir();
 * await Deno.writeTextFile(`${cwd}/run.json`, JSON.stringify([{ role: "user", content: "Hello" }]));
 * const { commands } = await createNotebook("run.json", { cwd });
 * console.log(commands);
 * ```
 */
export async function createNotebook(
  runs: string | string[] = [],
  options: CreateNotebookOptions = {},
): Promise<StarterNotebook> {
  options = checkedOptions(options, { ...LOAD, out: aString });
  const [
    { notebookText },
    { starterNotebook },
    { configFor },
    { findJupyter, INSTALL_JUPYTER, INSTALL_KERNEL },
  ] = await Promise.all([
    import("./file.ts"),
    import("./starter.ts"),
    import("./config.ts"),
    import("./jupyter.ts"),
  ]);
  const { cwd = ".", out = "hindcast.ipynb", turn, from, to, score, since, limit, failed } = options;
  const path = resolve(cwd, out);
  if (existsSync(path)) throw new HindcastError(`${out} exists already. Name another file with --out.`);
  const sources = [runs].flat();
  const source = sources.length > 1 ? sources : sources[0] ?? RECORDED;
  // A wrong name should show now, and not in the first cell.
  if (sources.length > 0) await oneRun(source, { ...options, limit: 1 });

  const folder = dirname(path);
  const config = await configFor(folder);
  const kept = withoutUndefined({
    cwd: relative(folder, cwd) || undefined,
    turn,
    from,
    to,
    score,
    since,
    limit,
    failed,
  });
  mkdirSync(folder, { recursive: true });
  writeUserFile(config.path, config.text);
  writeUserFile(path, notebookText(starterNotebook(Object.keys(kept).length ? [source, kept] : [source])));
  const { jupyter, kernel } = await findJupyter();
  const commands = [
    ...jupyter ? [] : [INSTALL_JUPYTER],
    ...kernel ? [] : [INSTALL_KERNEL],
    `jupyter lab ${runArgument({ id: out })}`,
  ];
  return displayable<StarterNotebook>({ kind: "notebook", path, config: config.path, commands }, options);
}

/**
 * Runs a notebook on Deno's kernel and saves its outputs, with secrets removed. Jupyter is not needed. If a cell
 * fails, the outputs up to its error are saved and the promise rejects.
 *
 * @example
 * ```ts
 * import { runNotebook } from "@hindcast/toolkit";
 *
 * const cells = [{ cell_type: "code", metadata: {}, source: "6 * 7" }];
 * await Deno.writeTextFile("answer.ipynb", JSON.stringify({ nbformat: 4, nbformat_minor: 4, metadata: {}, cells }));
 * console.log(await runNotebook("answer.ipynb"));
 * ```
 */
export async function runNotebook(file: string, options: RunNotebookOptions = {}): Promise<NotebookRun> {
  options = checkedOptions(options, {
    ...PROJECT,
    onProgress: aFunction,
    out: aString,
    timeout: aNumber,
    signal: aSignal,
  });
  const [{ notebookText, readNotebook }, { executeNotebook }] = await Promise.all([
    import("./file.ts"),
    import("./execute.ts"),
  ]);
  const { cwd = ".", out = file, timeout = 600 } = options;
  const [source, path] = [resolve(cwd, file), resolve(cwd, out)];
  const [notebook, folder] = [readNotebook(source), dirname(source)];
  const redact = await projectRedactor({ cwd: folder });
  const { ran, failure } = await executeNotebook(notebook, { ...options, folder, timeout, redact });
  mkdirSync(dirname(path), { recursive: true });
  writeAtomically(path, notebookText(notebook), statSync(source).mode & 0o777);
  if (failure) throw new HindcastError(`${file}: ${failure}`);
  const outputs = ran.reduce((sum, cell) => sum + (cell.outputs?.length ?? 0), 0);
  return displayable<NotebookRun>({ kind: "notebook-run", path, cells: ran.length, outputs }, options);
}
