import { Command, CommanderError } from "commander";
import { codeOf, messageOf } from "../../model/error.ts";
import { VERSION } from "../../model/release.ts";
import { type Feature, features } from "../../features/table.ts";
import { suggestSubcommand } from "./suggest.ts";

const servers: Omit<Feature, "views"> = {
  summaries: { ui: "Browse runs in a local web page", mcp: "Serve Hindcast's tools to a coding agent" },
  commands: () => import("./servers.ts"),
};

const groups = Object.entries({ ...features, Serve: [servers] });

function addExamples(command: Command, lines: string[]): void {
  command.addHelpText("after", `\nExamples:\n${lines.map((line) => `  hindcast ${line}`).join("\n")}`);
}

/** Loads the features that declare a command or any of its subcommands. */
async function defineFully(parser: Command): Promise<void> {
  const name = parser.name();
  const owners = groups.flatMap(([, group]) => group)
    .filter(({ summaries = {}, addsTo }) => name in summaries || addsTo === name);
  const [{ define }, modules] = await Promise.all([
    import("./define.ts"),
    Promise.all(owners.map(({ commands }) => commands?.())),
  ]);
  const declared = modules.flatMap((module) => Object.entries(module?.commands ?? {}))
    .filter(([words]) => words.split(" ")[0] === name);
  for (const [words, command] of declared) {
    const defined = words === name ? parser : parser.command(words.split(" ")[1]);
    define(defined, command);
    addExamples(defined, command.examples);
  }
  const isOnlyGroup = declared.every(([words]) => words !== name);
  if (isOnlyGroup) addExamples(parser, declared.map(([, { examples }]) => examples[0]));
}

/** The program. Only the wanted commands are loaded, which keeps start-up short. */
export async function buildProgram(wanted: (name: string) => boolean): Promise<Command> {
  const program = new Command("hindcast")
    .description("Record an AI agent, find where it goes wrong, and prove whether a fix works.")
    .version(VERSION)
    .enablePositionalOptions()
    .commandsGroup("Set up:")
    .helpCommand("help [command]", "Show the help of a command")
    .exitOverride();
  addExamples(program, ["run -- python agent.py", "scan logs/", "diagnose last"]);
  for (const [heading, group] of groups) {
    for (const [name, summary] of group.flatMap(({ summaries = {} }) => Object.entries(summaries))) {
      const command = program.command(name).summary(summary).description(`${summary}.`);
      command.helpGroup(`${heading}:`);
      if (wanted(name)) await defineFully(command);
    }
  }
  return program;
}

async function report(error: unknown): Promise<void> {
  const { printError } = await import("../../features/common/terminal.ts");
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
