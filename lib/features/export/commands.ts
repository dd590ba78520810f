import { RECORDED } from "../../load/sources/schemes.ts";
import { command, runsOr } from "../common/command.ts";
import { exportOptions, exportRuns } from "./export.ts";

export const commands = {
  export: command({
    args: { runs: runsOr("all recorded runs") },
    options: exportOptions,
    without: ["Paid calls"],
    examples: [
      "export logs/ -o tables",
      "export logs/ -o hits.csv --no-text",
      "export last --format otlp -o trace.json",
    ],
    run: ({ runs }, options) => exportRuns(runs ?? RECORDED, options),
  }),
};
