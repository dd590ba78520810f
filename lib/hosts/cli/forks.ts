// The flags of `run` that play a recording back, and the fork tests that they can ask for.

import { writeFileSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { RecordOptions } from "../../features/record/record.ts";
import { HindcastError } from "../../model/error.ts";
import { repeated, wholeNumber, withJson } from "./options.ts";
import { print } from "./output.ts";

export interface ForkFlags extends Pick<RecordOptions, "fork" | "setup" | "maxCalls" | "repeat" | "check"> {
  playback?: string;
  ignore?: string[];
  suspect?: boolean;
  dryRun?: boolean;
  fail?: boolean;
  json?: boolean;
}

function forkPoint(text: string): RecordOptions["fork"] {
  const [, run, step] = /^(.+):(\d+)$/s.exec(text) ?? [];
  if (!run) throw new InvalidArgumentError("Write it as <run>:<step>, such as last:12.");
  return { run, step: Number(step) };
}

export function withForkFlags(command: Command): Command {
  command
    .optionsGroup("Playback and forks:")
    .addOption(
      new Option("--playback <run>", "answer every call from a recording, with no key").conflicts("fork"),
    )
    .option("--fork <run:step>", "play a recording back up to a step, and go live from there", forkPoint)
    .option("--ignore <pattern>", "text that may differ from the recording; repeatable", repeated)
    .option("--setup <command>", "a shell command that resets the agent's world before each try")
    .option("--suspect", "fork just before and just after the step, to test whether the run was lost there")
    .option("--max-calls <n>", "the most live calls, over all tries (default for forks: 200)", wholeNumber)
    .option("--dry-run", "show the calls, tokens and cost of the forks, and run nothing")
    .option("--fail", "exit 1 unless a fix is improved, or the suspect is confirmed");
  return withJson(command).optionsGroup("Options:");
}

function isComparison({ fork, suspect, repeat, check }: ForkFlags): boolean {
  return fork !== undefined && (suspect || (repeat !== undefined && check !== undefined));
}

/** Whether the command line asks for a result, and not just for tries. */
export function asksForForkTest(flags: ForkFlags): boolean {
  const { fork, suspect, dryRun, fail, json } = flags;
  const [flag] = Object.entries({ suspect, "dry-run": dryRun, fail, json }).find(([, isSet]) => isSet) ?? [];
  if (isComparison(flags) || (fork && dryRun)) return true;
  if (!flag) return false;
  throw new HindcastError(`--${flag} goes with ${fork ? "--repeat and --check" : "--fork <run>:<step>"}.`);
}

export async function runForkTest(
  agent: string[],
  options: RecordOptions,
  flags: ForkFlags,
  printed: () => Promise<void>,
): Promise<void> {
  const { testForks, testSuspect } = await import("../../features/forks/forks.ts");
  const { suspect, dryRun, fail } = flags;
  const { fork, hints = [], fixes = [], onNote } = options;
  if (suspect && [hints, fixes].flat().length > 0) {
    throw new HindcastError("--suspect tests a step, and takes no fix. Leave it out to test the fix.");
  }
  // A dry run of plain forks has no control to pay for.
  const plain = !isComparison(flags) && { repeat: options.repeat ?? 1, hints: [], fixes: [] };
  const result = await (suspect ? testSuspect : testForks)(fork!.run, fork!.step, agent, {
    ...options,
    ...plain,
    dryRun,
    // Stdout is the result's.
    onOutput: (text) => writeFileSync(2, text),
    onProgress: ({ done, total }) => onNote?.(`Try ${done} of at most ${total} is over.`),
  }).finally(printed);
  await print(result, flags);
  if (dryRun) return;
  const arms = result.kind === "forks" ? [result.control, ...result.fixes] : [result.before, result.after];
  const isWon = result.kind === "forks"
    ? result.fixes.some(({ verdict }) => verdict === "improved")
    : result.verdict === "confirmed";
  if (arms.some(({ tries, spoiled }) => spoiled > 0 && tries === 0)) Deno.exitCode = 2;
  else if (fail && !isWon) Deno.exitCode = 1;
}
