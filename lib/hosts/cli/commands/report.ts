import type { Command } from "commander";
import { projectMotifs } from "../../../motif/open_motifs.ts";
import { type ReportOptions, writeReport } from "../../../features/report/write.ts";
import { examples, repeated, withJson, withLoadOptions } from "../options.ts";
import { print, terminalProgress } from "../output.ts";

export function define(command: Command): void {
  command
    .argument("[sources...]", "runs, a session, or one notebook (default: last)")
    .option("-o, --out <file>", "the page to write (default: hindcast-report.html)")
    .option("--title <text>", "the page's title")
    .option("--motif <name>", "look only for this motif; repeatable", repeated)
    .option("--no-text", "leave out all prompts and outputs")
    .option("--no-code", "leave out a notebook's code");
  examples(
    withJson(withLoadOptions(command)),
    "report logs/ -o findings.html",
    "report last --no-text",
    "report hindcast.ipynb --no-code",
  )
    .action(async (sources: string[], flags: ReportOptions & { json?: boolean; motif?: string[] }) => {
      const options = {
        ...flags,
        motifs: flags.motif ?? await projectMotifs(),
        onProgress: terminalProgress(),
      };
      await print(await writeReport(sources.length > 1 ? sources : sources[0] ?? "last", options), flags);
    });
}
