import type { Command } from "commander";
import { experiment, type ExperimentOptions } from "../../../features/replay/experiment.ts";
import { listExperiments, loadExperiment } from "../../../features/replay/saved.ts";
import { HindcastError } from "../../../model/error.ts";
import { type SimpleEdits, simpleFix } from "../../../fix/simple_fix.ts";
import type { Experiment } from "../../../features/replay/types.ts";
import { withSamplingOptions, withSimpleEdits } from "../fixes.ts";
import { examples, positiveInteger, repeated, wholeNumber, withJson, withLoadOptions } from "../options.ts";
import { print, printNote, terminalProgress } from "../output.ts";
import { untilInterrupted } from "../sending.ts";

interface Flags extends ExperimentOptions, SimpleEdits {
  motif?: string;
  fix?: string[];
  list?: boolean;
  show?: string;
  fail?: boolean;
  json?: boolean;
}

function run(runs: string[], { motif, fix = [], ...flags }: Flags): Promise<Experiment> {
  if (!motif) {
    throw new HindcastError('Name the mistake with --motif. "hindcast scan" shows those that recur.');
  }
  const fixes = [...fix, simpleFix(flags) ?? []].flat();
  const options = { ...flags, fixes, onProgress: terminalProgress(), onLog: printNote };
  return untilInterrupted((signal) => experiment(runs.length ? runs : "last", motif, { ...options, signal }));
}

async function action(runs: string[], flags: Flags): Promise<void> {
  if (flags.list) return print(listExperiments(), flags);
  const result = flags.show ? loadExperiment(flags.show) : await run(runs, flags);
  await print(result, flags);
  if (result.control.failed && !result.control.samples) Deno.exitCode = 2;
  else if (flags.fail && !result.fixes.some(({ verdict }) => verdict === "improved")) Deno.exitCode = 1;
}

export function define(command: Command): void {
  command
    .argument("[runs...]", "files, folders, globs, run ids or sessions (default: last)")
    .option("--motif <name>", "the mistake, by name or path")
    .option(
      "--fix <fix>",
      "a fix to test: a name in .hindcast/fixes/, a file, or edited extracts; repeatable",
      repeated,
    );
  withSimpleEdits(command)
    .option("-n, --samples <n>", "with no fix, the replays of each step (default: 5)", positiveInteger)
    .option(
      "--healthy-samples <n>",
      "the replies at healthy steps that screen a winner (default: 6)",
      wholeNumber,
    )
    .option("--annotated-only", "replay only the steps that are annotated as hits")
    .option("--judge <name>", "answer a motif asked in words with provider:model or typesafe")
    .option("--seed <n>", "make the choice and order of steps repeatable", wholeNumber)
    .option("--fail", "exit 1 unless a fix is improved")
    .option("--list", "list the saved experiments, and run nothing")
    .option("--show <id>", "show a saved experiment, by id or as last, and run nothing");
  examples(
    withJson(withLoadOptions(withSamplingOptions(command))),
    'experiment recorded: --motif unchanged-retry --append-system "After an error, try another way."',
    "experiment recorded: --motif blind-edit --fix read-first --fix rename-tool --dry-run",
    "experiment --show last",
  ).action(action);
}
