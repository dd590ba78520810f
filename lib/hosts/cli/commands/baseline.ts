import type { Command } from "commander";
import { type BaselineOptions, saveBaseline } from "../../../features/diff/baseline.ts";
import { projectMotifs } from "../../../motif/open_motifs.ts";
import { examples, withJson, withLoadOptions } from "../options.ts";
import { print, printNote, terminalProgress } from "../output.ts";

async function save(runs: string[], flags: BaselineOptions & { json?: boolean }): Promise<void> {
  const options = {
    ...flags,
    motifs: await projectMotifs(),
    onProgress: terminalProgress(),
    onLog: printNote,
  };
  await print(await saveBaseline(runs, options), flags);
}

export function define(command: Command): void {
  examples(command, "baseline save .hindcast/runs");
  const saving = command.command("save")
    .description(
      "Write a small summary of some runs, with none of their text, for `trace diff` to compare with.",
    )
    .argument("<runs...>", "files, folders, globs, run ids or sessions")
    .option("--name <name>", "save it as .hindcast/baselines/<name>.json (default: main)")
    .option("-o, --out <file>", "save it at this path instead");
  examples(withJson(withLoadOptions(saving)), "baseline save .hindcast/runs", "baseline save logs/ --name v2")
    .action(save);
}
