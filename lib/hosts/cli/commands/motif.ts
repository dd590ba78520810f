import type { Command } from "commander";
import {
  annotate,
  type AnnotateOptions,
  testMotif,
  type TestMotifOptions,
} from "../../../features/annotations/annotations.ts";
import type { LoadOptions } from "../../../features/load/load.ts";
import { createMotif, listMotifs } from "../../../features/motifs/motif_files.ts";
import { oneRun } from "../../../features/common/runs.ts";
import { stepAt } from "../../../model/steps.ts";
import { motifInputAt } from "../../../features/motifs/motif_input.ts";
import { withSamplingOptions } from "../fixes.ts";
import { examples, positiveInteger, wholeNumber, withJson, withLoadOptions } from "../options.ts";
import { print, printNote, terminalProgress } from "../output.ts";
import { untilInterrupted } from "../sending.ts";
import { defineMine } from "./motif_mine.ts";
import { scan, type ScanFlags, withScanOptions } from "./scan.ts";

type Flags = LoadOptions & { json?: boolean };

function defineCreate(command: Command): void {
  withJson(command)
    .description("Write a working motif to edit, in .hindcast/motifs/")
    .argument("<name>")
    .option("--yaml", "write a declarative motif.yaml in place of motif.ts")
    .action(async (name: string, flags: Flags) => print(await createMotif(name, flags), flags));
  examples(command, "motif create skips-login", "motif create force-push --yaml");
}

function defineList(command: Command): void {
  withJson(command)
    .description("List the bundled motifs and the project's own")
    .action(async (flags: Flags) => print(await listMotifs(), flags));
  examples(command, "motif ls");
}

function defineScan(command: Command): void {
  withScanOptions(command)
    .description("Show every hit of one motif")
    .argument("<motif>", "a name or a path")
    .argument("[runs...]", "files, folders, globs, run ids or sessions (default: last)")
    .action((motif: string, runs: string[], flags: ScanFlags) => scan(runs, [motif], flags));
  examples(command, "motif scan unchanged-retry logs/");
}

function defineShowStep(command: Command): void {
  withJson(command)
    .description("Show exactly what detect receives at a step")
    .argument("<run>")
    .argument("<step>", "the step's number", wholeNumber)
    .action(async (name: string, step: number, flags: Flags) => {
      const run = await oneRun(name);
      await print(motifInputAt(run, stepAt(run, step)), flags);
    });
  examples(command, "motif show-step last 12");
}

function defineAnnotate(command: Command): void {
  withJson(command)
    .description("Save whether a motif should fire on a step")
    .argument("<motif>")
    .argument("<run>")
    .argument("<step>", "the step's number", wholeNumber)
    .option("--hit", "it should fire here (the default)")
    .option("--no-hit", "it should not fire here")
    .option("--note <text>", "why")
    .action(async (motif: string, run: string, step: number, flags: Flags & AnnotateOptions) =>
      print(await annotate(run, step, motif, flags), flags)
    );
  examples(
    command,
    "motif annotate unchanged-retry last 12",
    'motif annotate unchanged-retry last 30 --no-hit --note "polling"',
  );
}

function defineTest(command: Command): void {
  withJson(withLoadOptions(withSamplingOptions(command)))
    .description("Measure a motif's precision and recall against its annotations")
    .argument("<motif>")
    .argument("[runs...]", "default: the runs that were annotated")
    .option(
      "-n, --samples <n>",
      "also replay each of its steps this often, for the baseline rate; paid",
      positiveInteger,
    )
    .option("--judge <name>", "answer a motif asked in words with provider:model or typesafe")
    .option("--fail", "exit 1 if the motif and an annotation disagree")
    .action(async (motif: string, runs: string[], flags: Flags & TestMotifOptions & { fail?: boolean }) => {
      const options = {
        ...flags,
        runs: runs.length ? runs : undefined,
        onLog: printNote,
        onProgress: terminalProgress(),
      };
      const result = await untilInterrupted((signal) => testMotif(motif, { ...options, signal }));
      await print(result, flags);
      if (!flags.fail) return;
      Deno.exitCode = result.disagreements.length ? 1 : result.errors.length || !result.annotations ? 2 : 0;
    });
  examples(command, "motif test unchanged-retry", "motif test blind-edit recorded: -n 5 --dry-run");
}

export function define(command: Command): void {
  examples(command, "motif create skips-login", "motif scan skips-login logs/");
  defineCreate(command.command("create"));
  defineList(command.command("ls"));
  defineScan(command.command("scan"));
  defineShowStep(command.command("show-step"));
  defineAnnotate(command.command("annotate"));
  defineTest(command.command("test"));
  defineMine(command.command("mine"));
}
