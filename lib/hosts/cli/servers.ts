// The commands that start the two other hosts.

import { command, runsOr } from "../../features/common/command.ts";
import { loadOptions } from "../../features/common/load_options.ts";
import { flag, wholeNumber } from "../../features/common/options.ts";
import { RECORDED } from "../../load/sources/schemes.ts";
import { count } from "../../model/text.ts";

export const commands = {
  ui: command({
    args: { runs: runsOr("the recorded runs") },
    options: loadOptions.extend({
      port: flag("<n>", "the port on 127.0.0.1; 0 takes any (default: 4747 if it is free)", wholeNumber),
    }),
    examples: ["ui", "ui logs/ --port 8080", "ui claude: --since 7d"],
    async run({ runs: source = RECORDED, json }, options) {
      const { url, token, runs } = await (await import("../ui/server.ts")).serveUi(source, options);
      const serving = `Serving ${count(runs, "run")} at ${url} (Ctrl-C stops it)`;
      // As it is: the usual way to print would take the token for a secret.
      console.log(json ? JSON.stringify({ kind: "ui", url, token, runs }) : serving);
    },
  }),
  mcp: command({
    flags: {
      budget: flag(
        "<calls>",
        "offer replay, experiment, improve and paid judges, up to this many calls in all",
        wholeNumber,
      ),
    },
    without: ["json"],
    examples: ["mcp", "mcp --budget 200"],
    run: async ({ budget }) => (await import("../mcp/server.ts")).serveMcp(budget),
  }),
};
