import { command, runsArg } from "../common/command.ts";
import { reportOptions, writeReport } from "./report.ts";

export const commands = {
  report: command({
    args: { sources: runsArg.describe("runs, a session, one experiment, or one notebook").default(["last"]) },
    options: reportOptions,
    without: ["Paid calls"],
    examples: [
      "report logs/ -o findings.html",
      "report last --no-text",
      "report experiment:last",
      "report hindcast.ipynb --no-code",
    ],
    run: ({ sources }, options) => writeReport(sources.length > 1 ? sources : sources[0], options),
  }),
};
