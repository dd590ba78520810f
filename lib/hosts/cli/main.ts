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

/** Whether the command that these words name may run, and so must be loaded. */
type Wanted = (name: string, subcommand?: string) => boolean;

/** Defines a command and its subcommands. One that another feature adds gets only its summary, unless it is wanted. */
async function defineFully(parser: Command, wanted: Wanted): Promise<void> {
  const { define } = await import("./define.ts");
  const isOwn = ([words]: [string, unknown]) => words.split(" ")[0] === parser.name();
  const parserOf = (words: string) => {
    const [, subcommand] = words.split(" ");
    if (!subcommand) return parser;
    return parser.commands.find((each) => each.name() === subcommand) ?? parser.command(subcommand);
  };
  const declared = [];
  for (const { summaries = {}, commands } of groups.flatMap(([, group]) => group)) {
    const listed = Object.entries(summaries).filter(isOwn);
    for (const [words, summary] of listed) if (words.includes(" ")) parserOf(words).description(summary);
    if (!commands || !listed.some(([words]) => wanted(parser.name(), words.split(" ")[1]))) continue;
    for (const [words, command] of Object.entries((await commands()).commands).filter(isOwn)) {
      define(parserOf(words), command);
      addExamples(parserOf(words), command.examples);
      declared.push({ words, example: command.examples[0] });
    }
  }
  const isOnlyGroup = declared.every(({ words }) => words.includes(" "));
  if (isOnlyGroup) addExamples(parser, declared.map(({ example }) => example));
}

/** The program. Only the wanted commands are loaded, which keeps start-up short. */
export async function buildProgram(wanted: Wanted): Promise<Command> {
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
      if (name.includes(" ")) continue;
      const command = program.command(name).summary(summary).description(`${summary}.`);
      command.helpGroup(`${heading}:`);
      if (wanted(name)) await defineFully(command, wanted);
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
  const mayShowHelp = args.length === 1 || args.some((word) => ["help", "-h", "--help"].includes(word));
  let program: Command | undefined;
  try {
    program = await buildProgram((name, subcommand) =>
      name === chosen && (!subcommand || mayShowHelp || args.includes(subcommand))
    );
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
