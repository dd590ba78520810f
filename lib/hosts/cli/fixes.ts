import type { Command } from "commander";
import { repeated } from "./options.ts";
import { withSendingOptions } from "./sending.ts";

/** The flags of every command that replays steps. They are named as the fields of `SamplingOptions`. */
export function withSamplingOptions(command: Command): Command {
  return withSendingOptions(command)
    .option("--model <provider:model>", "the model to ask; an imported run needs one")
    .option("--like <run>", "a captured run, or its extracts, with the prompt and tools that a log lacks");
}

/** The flags that together make one fix. They are named as the fields of `SimpleEdits`. */
export function withSimpleEdits(command: Command): Command {
  const parse = command.parseOptions.bind(command);
  // A new text that starts with a dash, as an item of a list does, would be taken for a flag.
  const isText = (word: string, before?: string) => before === "--replace" && /^-.*\s/s.test(word);
  command.parseOptions = (words) =>
    parse(words.flatMap((word, at) => isText(word, words[at - 2]) ? ["--replace", word] : word));
  return withSimpleRewrites(command).option("--hint <text>", "add a message at the end of the conversation");
}

/** Those flags but `--hint`, which for a live agent names a file. */
export function withSimpleRewrites(command: Command): Command {
  return command
    .option("--replace <OLD NEW...>", "replace a text in the prompt, messages and tool descriptions")
    .option("--append-system <text>", "add a line to the system prompt")
    .option("--drop-tool <name>", "take a tool away; repeatable", repeated)
    .option("--fix-model <provider:model>", "try another model as the fix");
}
