import { constants } from "node:os";
import { RECORDED } from "../../load/sources/schemes.ts";
import { command, runsOr } from "../common/command.ts";
import { onStopSignals } from "../common/stop_signals.ts";
import { exportOptions, exportRuns } from "./export.ts";

export const commands = {
  export: command({
    args: { runs: runsOr("all recorded runs") },
    options: exportOptions,
    without: ["Paid calls"],
    examples: [
      "export logs/ -o tables",
      "export s3://traces/agents -o s3://lake/hindcast --spark yarn",
      "export logs/ -o hits.csv --no-text",
      "export last --format otlp -o trace.json",
    ],
    async run({ runs }, options) {
      // An exit, unlike a death by the signal, removes the unfinished files.
      using _listening = onStopSignals((signal) => Deno.exit(128 + constants.signals[signal as "SIGINT"]));
      return await exportRuns(runs ?? RECORDED, options);
    },
  }),
};
