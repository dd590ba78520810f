// Writes docs/commands.md from the commands' own schemas, so that a flag is described in one place.

import type { Command, Option } from "commander";
import { buildProgram } from "../lib/hosts/cli/main.ts";

/** A flag with no group is listed once if this many commands have it. */
const LEAST_SHARED = 3;

const OPENING = `<!-- deno-fmt-ignore-file -->
<!-- Written by \`deno task docs\` from the options' schemas. -->

# Commands

\`hindcast <command> --help\` adds examples. Most flags are also options in the library, in camel case. Results
print as JSON with \`--json\`. The exit status is 0 when all is well, 1 for findings under a gate, and 2 for an error.`;

function withSubcommands(command: Command): Command[] {
  return command.commands.flatMap((child) => [child, ...withSubcommands(child)]);
}

function wordsOf(command: Command): string {
  return command.parent?.parent ? `${wordsOf(command.parent)} ${command.name()}` : command.name();
}

function lineOf({ flags, description, argChoices }: Option): string {
  const text = description.replace(/\S*[<*][^\s,;]*/g, "`$&`");
  const named = argChoices ? flags.replace(/[<[].*/, argChoices.join("|")) : flags;
  return `- \`${named}\`: ${text}`;
}

const shownOf = (command: Command) => command.options.filter(({ hidden }) => !hidden);
const groupOf = (option: Option) => option.helpGroupHeading?.replace(":", "") ?? "Other flags";

function sectionOf(command: Command, shared: Set<string>): string {
  const { own = [], common = [] } = Object.groupBy(
    shownOf(command),
    (option) => shared.has(lineOf(option)) ? "common" : "own",
  );
  const operands = command.registeredArguments.map((each) => {
    const name = each.name() + (each.variadic ? "..." : "");
    return each.required ? `<${name}>` : `[${name}]`;
  });
  const groups = [...new Set(common.filter((each) => each.helpGroupHeading).map(groupOf))];
  const links = groups.map((name) => `[${name.toLowerCase()}](#${name.toLowerCase().replaceAll(" ", "-")})`);
  const loose = common.filter((each) =>
    !each.helpGroupHeading && !/^--(json|approve-address)$/.test(each.long!)
  );
  const also = [...links, ...loose.map(({ long }) => `\`${long}\``)];
  const summary = [
    operands.length && `\`${operands.join(" ")}\``,
    command.description().replace(/\.?$/, "."),
    also.length && `Also: ${also.join(", ")}.`,
  ].filter(Boolean).join(" ");
  return [`### ${wordsOf(command)}`, summary, own.map(lineOf).join("\n")].filter(Boolean).join("\n\n");
}

export async function commandsPage(): Promise<string> {
  const commands = withSubcommands(await buildProgram(() => true))
    .filter((command) => shownOf(command).length > 0 || command.commands.length === 0)
    .filter((command) => !command.description().startsWith("Another spelling"));
  const shared = Map.groupBy(commands.flatMap(shownOf), lineOf).values()
    .filter(({ length }) => length >= LEAST_SHARED).map(([option]) => option).toArray()
    .sort((a, b) => Number(!a.helpGroupHeading) - Number(!b.helpGroupHeading));
  const lines = new Set(shared.map(lineOf));
  const headingOf = (command: Command): string =>
    command.parent?.parent ? headingOf(command.parent) : command.helpGroup().replace(":", "");
  return [
    OPENING,
    ...Array.from(
      Map.groupBy(commands, headingOf),
      ([heading, group]) => [`## ${heading}`, ...group.map((command) => sectionOf(command, lines))],
    ).flat(),
    "## Shared flags",
    "A command takes those of a group that apply to it.",
    ...Array.from(
      Map.groupBy(shared, groupOf),
      ([heading, options]) => `### ${heading}\n\n${options.map(lineOf).sort().join("\n")}`,
    ),
  ].join("\n\n") + "\n";
}

if (import.meta.main) {
  Deno.writeTextFileSync(new URL("../docs/commands.md", import.meta.url), await commandsPage());
}
