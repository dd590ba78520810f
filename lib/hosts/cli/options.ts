import { type Command, InvalidArgumentError } from "commander";

/** Ends a command's help with examples, each given without the leading `hindcast`. */
export function examples(command: Command, ...lines: string[]): Command {
  return command.addHelpText("after", `\nExamples:\n${lines.map((line) => `  hindcast ${line}`).join("\n")}`);
}

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text.trim())) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

export function positiveInteger(text: string): number {
  const value = wholeNumber(text);
  if (value === 0) throw new InvalidArgumentError("It must be 1 or more.");
  return value;
}

export function decimal(text: string): number {
  const value = text.trim() ? Number(text) : NaN;
  if (!Number.isFinite(value)) throw new InvalidArgumentError("It must be a number, such as 0.5.");
  return value;
}

/** Collects the values of an option that can be given many times. */
export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function withJson(command: Command): Command {
  return command.option("--json", "print the result as JSON");
}

/** The flags that choose runs. Like those below, they are named as the fields of `LoadOptions`. */
export function withSelectionOptions(command: Command): Command {
  return command
    .optionsGroup("Choosing runs:")
    .option("--since <time>", "only runs that started after a date, or within 30m, 12h or 7d")
    .option("--limit <n>", "at most this many runs", positiveInteger)
    .option("--failed", "only runs that failed")
    .option("--score <name>", "the score that is the outcome, where a log has several")
    .optionsGroup("Options:");
}

/** The flags of every command that loads runs. */
export function withLoadOptions(command: Command): Command {
  return withSelectionOptions(command)
    .optionsGroup("Choosing runs:")
    .option("--turn <n>", "keep to the nth thing that the user asked, counted from 1", positiveInteger)
    .option("--from <step>", "keep to the steps from this one on", wholeNumber)
    .option("--to <step>", "keep to the steps up to this one", wholeNumber)
    .optionsGroup("Options:");
}
