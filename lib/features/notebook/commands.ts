import * as z from "zod";
import { command, runsOr } from "../common/command.ts";
import { createNotebook, createOptions, runNotebook, runOptions } from "./notebook.ts";

export const commands = {
  notebook: command({
    args: { runs: runsOr("the recorded runs") },
    options: createOptions,
    examples: ["notebook logs/", "notebook run hindcast.ipynb"],
    run: ({ runs = [] }, options) => createNotebook(runs, options),
  }),
  "notebook run": command({
    description: "Run a notebook on Deno's kernel and save its outputs. Jupyter is not needed.",
    args: { file: z.string().describe("the notebook") },
    options: runOptions,
    interruptible: true,
    examples: ["notebook run hindcast.ipynb"],
    run: ({ file }, options) => runNotebook(file, options),
  }),
};
