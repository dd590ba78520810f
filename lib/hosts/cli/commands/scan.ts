import { type Command, InvalidArgumentError } from "commander";
import { projectMotifs } from "../../../motif/open_motifs.ts";
import { scanMotif, type ScanOptions } from "../../../features/scan/scan.ts";
import type { Severity } from "../../../model/motif.ts";
import { severities } from "../../../model/severity.ts";
import { scanFails } from "../../../features/scan/gate.ts";
import { type CiFlags, withCiOptions, writeCiFiles } from "../ci.ts";
import { examples, repeated, withJson, withLoadOptions } from "../options.ts";
import { print, printNote, terminalProgress } from "../output.ts";
import { withSendingOptions } from "../sending.ts";

export interface ScanFlags extends ScanOptions, CiFlags {
  json?: boolean;
  fail?: boolean;
}

function severity(text: string): Severity {
  const found = severities.find((name) => name === text);
  if (found) return found;
  throw new InvalidArgumentError("It must be error, warning or note.");
}

function withJudge(command: Command): Command {
  return withSendingOptions(
    command.option("--judge <name>", "answer motifs asked in words with provider:model or typesafe"),
  );
}

export function withScanOptions(command: Command): Command {
  return withCiOptions(withJson(withLoadOptions(withJudge(command))))
    .option("--fail", "exit 1 if a motif of severity error fires")
    .option("--fail-on <severity>", "exit 1 at this severity or above: error, warning or note", severity);
}

export async function scan(runs: string[], motifs: string[] | undefined, flags: ScanFlags): Promise<void> {
  const options = { ...flags, onProgress: terminalProgress(), onLog: printNote };
  const result = await scanMotif(runs.length ? runs : "last", motifs ?? await projectMotifs(), options);
  await print(result, flags);
  await writeCiFiles(result, flags);
  if ((flags.fail || flags.failOn) && scanFails(result, flags.failOn ?? "error")) Deno.exitCode = 1;
}

export function define(command: Command): void {
  command
    .argument("[runs...]", "files, folders, globs, run ids or sessions (default: last)")
    .option("--motif <name>", "run only this motif, by name or path; repeatable", repeated);
  examples(withScanOptions(command), "scan logs/", "scan claude: --since 7d", "scan last --fail")
    .action((runs: string[], flags: ScanFlags & { motif?: string[] }) => scan(runs, flags.motif, flags));
}
