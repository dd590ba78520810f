import { type Command, Option } from "commander";
import { diagnose, type DiagnoseOptions } from "../../../features/diagnose/diagnose.ts";
import { evaluateJudge } from "../../../features/diagnose/evaluate.ts";
import { HindcastError } from "../../../model/error.ts";
import { examples, positiveInteger, repeated, wholeNumber, withJson, withLoadOptions } from "../options.ts";
import { print, terminalProgress } from "../output.ts";
import { untilInterrupted, withSendingOptions } from "../sending.ts";

interface Flags extends DiagnoseOptions {
  labels?: string[];
  json?: boolean;
}

async function action(run: string | undefined, { labels, ...flags }: Flags): Promise<void> {
  if (labels && run) {
    throw new HindcastError("A file of labels holds its own runs: give a run or --labels, not both.");
  }
  const result = await untilInterrupted<object>((signal) => {
    const options = { ...flags, signal, onProgress: terminalProgress() };
    return labels ? evaluateJudge(labels, options) : diagnose(run ?? "last", options);
  });
  await print(result, flags);
}

export function define(command: Command): void {
  command
    .argument("[run]", "a file, a run's id, or claude:last (default: last)")
    .option("--judge <name>", "offline (the default), typesafe, or an LLM as provider:model")
    .option("--top <n>", "how many steps to name (default: 3)", positiveInteger)
    .addOption(
      new Option("--labels <path>", "score the judge on a file or folder of labelled runs; repeatable")
        .argParser<string[]>(repeated).conflicts(["top", "turn", "from", "to", "score", "since", "failed"]),
    )
    .option("--tokens <n>", "the most tokens in a chapter (default: 10000)", positiveInteger)
    .option("--overlap <n>", "the most tokens that chapters share (default: an eighth)", wholeNumber)
    .option("--force", "send a run of under 50,000 tokens to typesafe too")
    .option("--no-cache", "ask the judge afresh, and keep no answers");
  examples(
    withJson(withLoadOptions(withSendingOptions(command))),
    "diagnose claude:last",
    "diagnose run.json --judge openai:gpt-5 --dry-run",
    "diagnose --labels labelled.jsonl --judge ollama:qwen3",
  ).action(action);
}
