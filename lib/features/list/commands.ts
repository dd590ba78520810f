import { count } from "../../model/text.ts";
import { command, runsOr } from "../common/command.ts";
import { toggle } from "../common/options.ts";
import { printBlocks, printNote } from "../common/terminal.ts";
import { listOptions, listRuns } from "./list.ts";
import { listView } from "./view.ts";

const SCREEN_ROWS = 40;
const PIPED_ROWS = 200;
const HOW_TO_START =
  `Record one with "hindcast run -- <command>", or list logs: "hindcast ls logs/", "hindcast ls claude:".`;

export const commands = {
  ls: command({
    args: { runs: runsOr("the recorded runs") },
    options: listOptions,
    flags: { all: toggle("show every row, however many there are") },
    examples: [
      "ls claude: --since 7d",
      "ls logs/ --sort cost --limit 10",
      "ls logs/ --by model",
      "ls logs/ --where 'errors>0' --where 'duration>5m' --json",
    ],
    async run({ runs, all, json }, options) {
      const list = await listRuns(runs, options);
      if (json) return list;
      const usual = Deno.stdout.isTerminal() ? SCREEN_ROWS : PIPED_ROWS;
      const rows = all || options.limit !== undefined ? Infinity : usual;
      await printBlocks(listView(list, { rows, charts: false }));
      // On stderr, where `grep` cannot hide it.
      if (list.runs.length > rows && !list.groups) {
        await printNote(
          `Showing ${rows} of ${count(list.runs.length, "run")}; --all or --json gives them all.`,
        );
      }
      const isFiltered = options.new || options.where || options.failed || options.since;
      if (!runs && !list.runs.length && !isFiltered) await printNote(HOW_TO_START);
    },
  }),
};
