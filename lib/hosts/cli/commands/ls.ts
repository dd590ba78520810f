import { type Command, Option } from "commander";
import { type ListOptions, listRuns } from "../../../features/list/list.ts";
import { runFields } from "../../../catalog/row_query.ts";
import { count } from "../../../model/text.ts";
import { listView } from "../../../features/list/view.ts";
import { examples, repeated, withJson, withLoadOptions } from "../options.ts";
import { print, printBlocks, printNote, terminalProgress } from "../output.ts";

const SCREEN_ROWS = 40;
const PIPED_ROWS = 200;

async function ls(runs: string[], flags: ListOptions & { json?: boolean; all?: boolean }): Promise<void> {
  const list = await listRuns(runs.length ? runs : undefined, { ...flags, onProgress: terminalProgress() });
  if (flags.json) return print(list, flags);
  const usual = Deno.stdout.isTerminal() ? SCREEN_ROWS : PIPED_ROWS;
  const rows = flags.all || flags.limit !== undefined ? Infinity : usual;
  await printBlocks(listView(list, { rows, charts: false }));
  // On stderr, where `grep` cannot hide it.
  if (list.runs.length > rows) {
    await printNote(`Showing ${rows} of ${count(list.runs.length, "run")}; --all or --json gives them all.`);
  }
  const isFiltered = flags.new || flags.where || flags.failed || flags.since;
  if (runs.length || list.runs.length || isFiltered) return;
  await printNote(
    `Record one with "hindcast run -- <command>", or list logs: "hindcast ls logs/", "hindcast ls claude:".`,
  );
}

export function define(command: Command): void {
  command
    .argument(
      "[runs...]",
      "files, folders, globs, sessions, claude:, codex: or gemini: (default: the recorded runs)",
    )
    .addOption(new Option("--sort <field>", "largest, newest or A first (default: start)").choices(runFields))
    .option("--reverse", "turn the order round")
    .option(
      "--where <condition>",
      "keep rows such as 'cost>1', 'outcome=pass' or 'task~login'; repeatable",
      repeated,
    )
    .option("--new", "only runs that no session holds")
    .option("--all", "show every row, however many there are");
  examples(
    withJson(withLoadOptions(command)),
    "ls claude: --since 7d",
    "ls logs/ --sort cost --limit 10",
    "ls logs/ --where 'errors>0' --where 'duration>5m' --json",
  ).action(ls);
}
