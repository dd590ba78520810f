import { type Command, Option } from "commander";
import { type ExportOptions, exportRuns } from "../../../features/export/mod.ts";
import { projectMotifs } from "../../../motif/open_motifs.ts";
import { RECORDED } from "../../../load/sources/schemes.ts";
import { FORMATS, TABLES } from "../../../features/export/plan.ts";
import { examples, repeated, withJson, withLoadOptions } from "../options.ts";
import { print, terminalProgress } from "../output.ts";

export function define(command: Command): void {
  command
    .argument("[sources...]", "files, folders, globs, runs or a session (default: all recorded runs)")
    .addOption(new Option("-f, --format <format>", "default: what --out says, else parquet").choices(FORMATS))
    .option("-o, --out <path>", "a folder (default: hindcast-export), or one .parquet, .csv or .jsonl file")
    .addOption(new Option("--table <name>", "write only this table").choices(TABLES))
    .option("--motif <name>", "list the hits of only this motif; repeatable", repeated)
    .option("--no-text", "leave out all prompts, outputs, arguments and error messages");
  examples(
    withJson(withLoadOptions(command)),
    "export logs/ -o tables",
    "export logs/ -o hits.csv --no-text",
    "export last --format otlp -o trace.json",
  ).action(async (sources: string[], flags: ExportOptions & { json?: boolean; motif?: string[] }) => {
    const options = {
      ...flags,
      motifs: flags.motif ?? await projectMotifs(),
      onProgress: terminalProgress(),
    };
    await print(await exportRuns(sources.length > 0 ? sources : RECORDED, options), flags);
  });
}
