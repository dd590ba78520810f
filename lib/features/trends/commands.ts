import { command, runsOr } from "../common/command.ts";
import { trendOptions, trends } from "./trends.ts";

export const commands = {
  trends: command({
    args: { runs: runsOr("the recorded runs") },
    options: trendOptions,
    examples: ["trends", "trends claude: --since 30d --every 1d", "trends logs/ --by version"],
    run: ({ runs }, options) => trends(runs, options),
  }),
};
