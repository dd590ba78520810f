import { type Command, InvalidArgumentError } from "commander";
import type { LoadOptions } from "../../../features/load/load.ts";
import { diffFails, traceFails } from "../../../features/gate/fails.ts";
import type { Budget } from "../../../features/diff/types.ts";
import { HindcastError } from "../../../model/error.ts";
import type { Thresholds } from "../../../model/thresholds.ts";
import { type CiFlags, withCiOptions, writeCiFiles } from "../ci.ts";
import { decimal, examples, repeated, wholeNumber, withJson, withLoadOptions } from "../options.ts";
import { print, printNote, terminalProgress } from "../output.ts";

const TREE_LINES = 1000;

interface Flags extends LoadOptions, CiFlags, Thresholds {
  json?: boolean;
  fail?: boolean;
  analyze?: boolean;
  lines?: number;
  budget?: Budget;
  motif?: string[];
}

function budget(text: string, earlier: Budget = {}): Budget {
  const rises = text.split(",").map((part) => {
    const [, measure, rise] = /^\s*(tokens|cost|time)\s*=\s*\+?(\d+(?:\.\d+)?)\s*%\s*$/.exec(part) ?? [];
    if (!measure) {
      throw new InvalidArgumentError("It must be a rise in tokens, cost or time, such as cost=20%.");
    }
    return [measure, Number(rise) / 100];
  });
  return { ...earlier, ...Object.fromEntries(rises) };
}

function withSharedOptions(command: Command): Command {
  return withCiOptions(withJson(withLoadOptions(command)))
    .option("--loop <n>", "this many repeats are a loop (default: 4)", wholeNumber)
    .option("--oscillation <n>", "this many alternating choices are an oscillation (default: 4)", wholeNumber)
    .option("--low-confidence <level>", "confidence under this is low (default: 0.4)", decimal)
    .option("--noted-confidence <level>", "confidence under this is noted (default: 0.6)", decimal)
    .option("--confidence-fall <size>", "a fall of this much is steep (default: 0.3)", decimal);
}

function thresholdsOf(flags: Flags): Thresholds {
  const { loop, oscillation, lowConfidence, notedConfidence, confidenceFall, confidenceShift } = flags;
  return { loop, oscillation, lowConfidence, notedConfidence, confidenceFall, confidenceShift };
}

async function traceRuns(runs: string[], flags: Flags): Promise<void> {
  const { trace } = await import("../../../features/trace/trace.ts");
  const analyze = Boolean(flags.analyze || flags.fail || flags.junit || flags.markdown);
  const maxNodes = flags.lines ?? (flags.json ? undefined : TREE_LINES);
  const options = {
    ...flags,
    analyze,
    maxNodes,
    thresholds: thresholdsOf(flags),
    onProgress: terminalProgress(),
  };
  const result = await trace(runs.length ? runs : "last", options);
  await print(result, flags);
  await writeCiFiles(result, flags);
  if (flags.fail && traceFails(result)) Deno.exitCode = 1;
}

async function diffRuns(before: string, after: string, flags: Flags): Promise<void> {
  const [{ diffDecisions }, { projectMotifs }] = await Promise.all([
    import("../../../features/diff/diff.ts"),
    import("../../../motif/open_motifs.ts"),
  ]);
  const result = await diffDecisions(before, after, {
    ...flags,
    motifs: flags.motif ?? await projectMotifs(),
    thresholds: thresholdsOf(flags),
    onProgress: terminalProgress(),
    onLog: printNote,
  });
  await print(result, flags);
  await writeCiFiles(result, flags);
  if ((flags.fail || flags.strict) && diffFails(result, flags.strict)) Deno.exitCode = 1;
}

export function define(command: Command): void {
  command
    .enablePositionalOptions()
    .argument("[runs...]", "files, folders, globs, run ids or sessions (default: last)")
    .option("--analyze", "check for loops, oscillation, and low or falling confidence")
    .option(
      "--lines <n>",
      `draw at most this many lines of a tree (default: ${TREE_LINES}; all with --json)`,
      wholeNumber,
    )
    .option("--fail", "exit 1 on a loop, an oscillation, low confidence or a steep fall");
  examples(withSharedOptions(command), "trace last --analyze", "trace traces/ --fail", "trace diff old/ new/")
    .action(traceRuns);

  const diff = command.command("diff")
    .description("Say how behaviour changed between two runs, or two sets of runs.")
    .argument("<old>", "a run, a set of runs, or the name or path of a baseline")
    .argument("<new>", "a run or a set of runs")
    .allowExcessArguments()
    .option("--fail", "exit 1 on a regression, or a material change between two recorded traces")
    .option("--strict", "exit 1 on any material change")
    .option("--budget <rise>", "how far tokens, cost or time may rise, such as cost=20%; repeatable", budget)
    .option("--motif <name>", "compare only this motif, by name or path; repeatable", repeated)
    .option("--confidence-shift <size>", "a shift of this much is material (default: 0.2)", decimal);
  examples(withSharedOptions(diff), "trace diff old.jsonl new.jsonl", "trace diff main .hindcast/runs --fail")
    .action((before: string, after: string) => {
      // A shell expands `old/* new/*` into one list, with no sign of where the old side ends.
      if (diff.args.length > 2) {
        throw new HindcastError(
          `A diff takes two names, and got ${diff.args.length}. Name a folder, or put a glob in quotes.`,
        );
      }
      // A flag before `diff` is read by `trace`, and must not be lost: `--fail` would silently stop gating.
      return diffRuns(before, after, diff.optsWithGlobals());
    });
}
