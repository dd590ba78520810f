import type { Command } from "commander";
import { importLabels, labelRuns } from "../../../features/label/label.ts";
import type { LoadOptions } from "../../../features/load/load.ts";
import { HindcastError } from "../../../model/error.ts";
import type { LabelResult } from "../../../model/listing.ts";
import { examples, withJson, withLoadOptions } from "../options.ts";
import { print } from "../output.ts";

interface LabelFlags extends LoadOptions {
  json?: boolean;
  task?: string;
  csv?: string;
}

function label(words: string[], flags: LabelFlags): Promise<LabelResult> {
  const last = words.at(-1) ?? "";
  const runs = words.slice(0, -1);
  const csv = flags.csv ?? (/\.[ct]sv$/i.test(last) ? last : undefined);
  if (csv !== undefined) {
    if (flags.task !== undefined) {
      throw new HindcastError("With a CSV, put task ids in its task column, not in --task.");
    }
    return importLabels(csv, { ...flags, among: flags.csv ? words : runs });
  }
  const verdict = last.toLowerCase();
  if (runs.length && verdict === "clear") return labelRuns(runs, null, flags);
  if (runs.length && (verdict === "pass" || verdict === "fail")) {
    return labelRuns(runs, { success: verdict === "pass", taskId: flags.task }, flags);
  }
  if (words.length && flags.task !== undefined) return labelRuns(words, { taskId: flags.task }, flags);
  throw new HindcastError(
    'Name the runs and then pass or fail, as in "hindcast label last fail", or give a CSV file.',
  );
}

export function define(command: Command): void {
  command
    .usage("[options] <runs...> pass|fail|clear, or [runs...] <labels.csv>")
    .argument(
      "[runs...]",
      "the runs, then pass, fail, clear or a CSV file with the columns run, outcome and task",
    )
    .option("--task <id>", "the task id, which joins runs of one task across sets")
    .option("--csv <file>", "the CSV file, if its name does not end in .csv");
  examples(
    withJson(withLoadOptions(command)),
    "label last fail --task login-bug",
    "label 'logs/good-*' pass",
    "label logs/ labels.csv",
  )
    .action(async (words: string[], flags: LabelFlags) => print(await label(words, flags), flags));
}
