import { Command, CommanderError } from "commander";
import { codeOf, messageOf } from "../../model/error.ts";
import { VERSION } from "../../model/release.ts";
import { commandGroups } from "./commands.ts";
import { examples } from "./options.ts";
import { suggestSubcommand } from "./suggest.ts";

/** The program, with only the named commands fully defined. */
export async function buildProgram(wanted: (name: string) => boolean): Promise<Command> {
  const program = new Command("hindcast")
    .description("Record an AI agent, find where it goes wrong, and prove whether a fix works.")
    .version(VERSION)
    .enablePositionalOptions()
    .commandsGroup("Set up:")
    .helpCommand("help [command]", "Show the help of a command")
    .exitOverride();
  examples(program, "run -- python agent.py", "scan logs/", "diagnose last");
  for (const [heading, entries] of Object.entries(commandGroups)) {
    for (const [name, summary, load] of entries) {
      const command = program.command(name).summary(summary).description(`${summary}.`).helpGroup(heading);
      if (wanted(name)) (await load()).define(command);
    }
  }
  return program;
}

async function report(error: unknown): Promise<void> {
  const { printError } = await import("./output.ts");
  await printError(
    Deno.env.get("HINDCAST_DEBUG") && error instanceof Error ? `${error.stack}` : messageOf(error),
  );
}

/** Runs one command line. Exit 0 is clean, 1 is findings under `--fail`, and 2 is an error. */
export async function main(args: string[]): Promise<void> {
  const chosen = args[0] === "help" ? args[1] : args[0];
  let program: Command | undefined;
  try {
    program = await buildProgram((name) => name === chosen);
    // Beside `help` or `--help`, a mistyped command would get the whole help in place of a suggestion.
    const isUnknown = /^\w/.test(chosen ?? "") && !program.commands.some((each) => each.name() === chosen);
    await program.parseAsync(isUnknown ? [chosen] : args.length ? args : ["--help"], { from: "user" });
    // Once nothing is left to do, leaving at once spares the time that it takes to free the heap.
    addEventListener("beforeunload", () => Deno.exit());
  } catch (error) {
    const isUsage = error instanceof CommanderError;
    if ((isUsage && error.exitCode === 0) || codeOf(error) === "EPIPE") Deno.exit();
    // Printing needs permissions too, and Deno's own message names the one that is missing.
    if (!isUsage) await report(error).catch((fault) => console.error(`error: ${messageOf(fault)}`));
    const command = program?.commands.find((each) => each.name() === chosen);
    const mayBeTypo = command && args[1] && (isUsage || messageOf(error).startsWith(`${args[1]}:`));
    const suggestion = mayBeTypo && suggestSubcommand(command, args[1]);
    if (suggestion) console.error(suggestion);
    Deno.exit(2);
  }
}
