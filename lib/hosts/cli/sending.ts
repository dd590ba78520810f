import type { Command } from "commander";
import { positiveInteger, wholeNumber } from "./options.ts";

/** The flags of every command that can spend money. They are named as the fields of `SendingOptions`. */
export function withSendingOptions(command: Command): Command {
  return command
    .option("--base-url <url>", "send to this server, with its /v1, in place of the provider")
    .option("--max-calls <n>", "the most paid calls to make", wholeNumber)
    .option("--concurrency <n>", "the most calls under way at once (default: 4)", positiveInteger)
    .option("--dry-run", "show the calls, tokens and cost, and send nothing");
}

/** Runs work that a first Ctrl-C asks to stop and report; a second one ends the process. */
export async function untilInterrupted<Result>(
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const interrupt = () => controller.signal.aborted ? Deno.exit(130) : controller.abort();
  Deno.addSignalListener("SIGINT", interrupt);
  try {
    return await work(controller.signal);
  } finally {
    Deno.removeSignalListener("SIGINT", interrupt);
  }
}
