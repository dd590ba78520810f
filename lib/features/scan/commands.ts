import type { Severity } from "../../model/motif.ts";
import type { ScanResult } from "../../motif/summary.ts";
import { command, runsOrRecorded } from "../common/command.ts";
import { motifs } from "../common/motif_options.ts";
import { toggle } from "../common/options.ts";
import { type CiFlags, ciFlags, finishGate } from "../gate/flags.ts";
import { allow, failOn, scanReport } from "./gate.ts";
import { scanMotif, scanMotifOptions } from "./scan.ts";

/** What `scan` and `motif scan` share. */
export const scanGate = {
  options: scanMotifOptions,
  flags: { fail: toggle("exit 1 if a motif of severity error fires"), failOn, allow, ...ciFlags },
  finish: (scan: ScanResult, flags: CiFlags & { failOn?: Severity; allow?: number }) =>
    finishGate(
      () => scanReport(scan, flags.failOn, flags.allow),
      flags,
      flags.fail || flags.failOn || flags.allow !== undefined,
    ),
};

export const commands = {
  scan: command({
    ...scanGate,
    args: { runs: runsOrRecorded },
    flags: { motifs, ...scanGate.flags },
    examples: ["scan logs/", "scan claude: --since 7d", "scan last --fail"],
    run: ({ runs, motifs }, options) => scanMotif(runs, motifs, options),
  }),
};
