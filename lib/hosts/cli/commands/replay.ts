import type { Command } from "commander";
import { replay, type ReplayOptions } from "../../../features/replay/replay.ts";
import { listReplays, loadReplay } from "../../../features/replay/saved.ts";
import { HindcastError } from "../../../model/error.ts";
import { type SimpleEdits, simpleFix } from "../../../fix/simple_fix.ts";
import { withSamplingOptions, withSimpleEdits } from "../fixes.ts";
import { examples, positiveInteger, wholeNumber, withJson } from "../options.ts";
import { print, printNote, terminalProgress } from "../output.ts";
import { untilInterrupted } from "../sending.ts";

type Flags = ReplayOptions & SimpleEdits & { step?: number; list?: boolean; show?: string; json?: boolean };

async function action(run: string, { step, ...flags }: Flags): Promise<void> {
  if (flags.list) return print(listReplays(), flags);
  if (flags.show) return print(loadReplay(flags.show), flags);
  if (step === undefined) {
    throw new HindcastError('Name the reply with --step. "hindcast inspect" shows the steps of a run.');
  }
  const simple = simpleFix(flags);
  if (simple && flags.fix) {
    throw new HindcastError("A replay takes one fix: give --fix or the flags that edit, not both.");
  }
  const options = { ...flags, fix: simple ?? flags.fix, onProgress: terminalProgress(), onLog: printNote };
  const result = await untilInterrupted((signal) => replay(run, step, { ...options, signal }));
  await print(result, flags);
  if (result.samples.length && result.samples.every(({ error }) => error)) Deno.exitCode = 2;
}

export function define(command: Command): void {
  command
    .argument("[run]", "a file or a run id", "last")
    .option("--step <n>", "the reply to get again", wholeNumber)
    .option("-n, --samples <k>", "how many fresh replies to get (default: 1)", positiveInteger)
    .option("--fix <fix>", "apply a fix first: a name in .hindcast/fixes/, a file, or edited extracts")
    .option("--list", "list the saved replays, and send nothing")
    .option("--show <id>", "show a saved replay, by id or as last, and send nothing");
  examples(
    withJson(withSamplingOptions(withSimpleEdits(command))),
    "replay last --step 4 -n 5",
    'replay last --step 4 -n 5 --replace "Be quick." "Read before you edit."',
    "replay last --step 4 -n 5 --fix parts/system_prompt.md",
    "replay --show last",
    "replay session.jsonl --step 12 --like last --model openai:gpt-5-mini --dry-run",
  ).action(action);
}
