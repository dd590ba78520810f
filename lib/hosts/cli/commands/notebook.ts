import type { Command } from "commander";
import {
  createNotebook,
  type CreateNotebookOptions,
  runNotebook,
  type RunNotebookOptions,
} from "../../../features/notebook/notebook.ts";
import { examples, positiveInteger, withJson, withLoadOptions } from "../options.ts";
import { print, terminalProgress } from "../output.ts";
import { untilInterrupted } from "../sending.ts";

export function define(command: Command): void {
  command
    .enablePositionalOptions()
    .argument("[runs...]", "files, folders, globs, run ids or sessions (default: the recorded runs)")
    .option("-o, --out <file>", "the notebook to write (default: hindcast.ipynb)");
  examples(withJson(withLoadOptions(command)), "notebook logs/", "notebook run hindcast.ipynb")
    .action(async (runs: string[], { json, ...flags }: CreateNotebookOptions & { json?: boolean }) => {
      await print(await createNotebook(runs, flags), { json });
    });

  const run = command.command("run")
    .description("Run a notebook on Deno's kernel and save its outputs. Jupyter is not needed.")
    .argument("<file>", "the notebook")
    .option("-o, --out <file>", "save to this file in place of the notebook's own")
    .option("--timeout <seconds>", "the longest that one cell may take (default: 600)", positiveInteger);
  examples(withJson(run), "notebook run hindcast.ipynb")
    .action(async (file: string, flags: RunNotebookOptions & { json?: boolean }) => {
      const onProgress = terminalProgress();
      await print(
        await untilInterrupted((signal) => runNotebook(file, { ...flags, signal, onProgress })),
        flags,
      );
    });
}
