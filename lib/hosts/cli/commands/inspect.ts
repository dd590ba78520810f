import { type Command, Option } from "commander";
import { type InspectOptions, inspectRun } from "../../../features/inspect/inspect.ts";
import { runStats } from "../../../features/stats/stats.ts";
import { examples, wholeNumber, withJson, withLoadOptions } from "../options.ts";
import { print } from "../output.ts";

export function define(command: Command): void {
  command
    .argument("[run]", "a file, a folder, a run id or its start", "last")
    .addOption(new Option("--step <n>", "show this step in full").argParser(wholeNumber).conflicts("thread"))
    .option("--thread <n>", "show only this thread, by number or label")
    .addOption(
      new Option("--stats", "break time, tokens and cost down by tool, thread and model").conflicts([
        "step",
        "thread",
      ]),
    );
  examples(
    withJson(withLoadOptions(command)),
    "inspect last",
    "inspect run.jsonl --step 12",
    "inspect claude:last --stats",
  )
    .action(async (run: string, flags: InspectOptions & { json?: boolean; stats?: boolean }) => {
      await print(await (flags.stats ? runStats : inspectRun)(run, flags), flags);
    });
}
