import { buildProgram } from "../../lib/hosts/cli/main.ts";

export const program = await buildProgram(() => true);

function withSubcommands(command, words) {
  return [
    { command, words },
    ...command.commands.flatMap((child) => withSubcommands(child, [...words, child.name()])),
  ];
}

/** Every command and subcommand, with the words that name it. */
export const commands = withSubcommands(program, []);

export function helpOf(command) {
  let text = "";
  command.configureOutput({ writeOut: (part) => text += part }).outputHelp();
  return text;
}

/** The words after each `hindcast` that starts a command in some shell text, up to a pipe, a comment or `--`. */
export function commandLinesIn(text) {
  const starts = /(?:^|[|;(]|&&|run:|\$ )\s*(?:[A-Z_]+=\S*\s+)*hindcast +(.*)/gm;
  return [...text.replaceAll("\\\n", " ").matchAll(starts)].map(([, rest]) => {
    const words = rest.match(/(?:"[^"]*"|'[^']*'|<[\w -]+>|\S)+/g) ?? [];
    const end = words.findIndex((word) => /^(--|\|+|&+|#.*|2?>.*)$/.test(word));
    return end < 0 ? words : words.slice(0, end);
  });
}

function optionNamed(command, flag) {
  return command.options.find(({ long, short }) => flag === long || flag === short);
}

export function isFlag(flag, among = commands.map(({ command }) => command)) {
  return ["--help", "-h"].includes(flag) || among.some((command) => optionNamed(command, flag));
}

/** What the CLI would refuse in a command line. Missing arguments pass, since prose leaves them out. */
export function faultsOf(words) {
  const rest = words[0] === "help" ? words.slice(1) : [...words];
  let command = program;
  for (let child; (child = command.commands.find((each) => each.name() === rest[0])); rest.shift()) {
    command = child;
  }
  const faults = [];
  let positionals = 0;
  while (rest.length) {
    const word = rest.shift();
    const [, flag, inline] = /^\[?(--?[a-z][\w-]*)(=)?/i.exec(word) ?? [];
    const option = flag && optionNamed(command, flag);
    if (flag && !isFlag(flag, [command])) faults.push(`unknown flag ${flag}`);
    if (!flag && !/^[<[….]/.test(word)) positionals++;
    if (inline || !(option?.required || option?.optional) || rest[0]?.startsWith("--")) continue;
    const value = rest.shift();
    if (option.argChoices && /^\w+$/.test(value ?? "") && !option.argChoices.includes(value)) {
      faults.push(`${flag} does not take ${value}`);
    }
    while (option.variadic && rest.length && !rest[0].startsWith("-")) rest.shift();
  }
  const { registeredArguments: declared } = command;
  if (positionals > declared.length && !declared.at(-1)?.variadic) faults.push("unknown command or argument");
  return faults;
}
