import type { Command as Parser } from "commander";
import type { Command } from "../../features/common/command.ts";
import { toggle } from "../../features/common/options.ts";
import { onSignals } from "../../features/common/stop_signals.ts";
import { print, printNote, terminalProgress } from "../../features/common/terminal.ts";
import { argumentOf, type BoundFlag, flagsOf, valuesOf } from "./flags.ts";

/** A first Ctrl-C aborts the signal, and a second one ends the process. */
function interruption(): { signal: AbortSignal } & Disposable {
  const controller = new AbortController();
  const interrupt = () => controller.signal.aborted ? Deno.exit(130) : controller.abort();
  return { signal: controller.signal, ...onSignals(["SIGINT"], interrupt) };
}

/** Runs the command with the terminal's own values for whichever of these options it has. */
async function runOnTerminal(command: Command, input: Record<string, unknown>, given: object) {
  using stopping = command.interruptible ? interruption() : undefined;
  const services = { onProgress: terminalProgress(), onLog: printNote, signal: stopping?.signal };
  const taken = Object.entries(services).filter(([name]) => name in (command.options?.shape ?? {}));
  return await command.run(input, { ...given, ...Object.fromEntries(taken) });
}

/** The second text of a flag such as `--replace` may start with a dash, as an item of a list does. */
function allowDashedText(parser: Parser, flag: string): void {
  const parse = parser.parseOptions.bind(parser);
  parser.parseOptions = (words) =>
    parse(words.flatMap((word, at) => words[at - 2] === flag && /^-.*\s/s.test(word) ? [flag, word] : word));
}

/** Gives a parser the arguments, flags and action of a command. */
export function define(parser: Parser, command: Command): void {
  const { args = {}, options, without = [], conflicts = {}, description, usage } = command;
  const isWanted = ({ name, group = "" }: BoundFlag) => !without.includes(name) && !without.includes(group);
  const passedOn = flagsOf(options?.shape ?? {}).filter(isWanted);
  const own = flagsOf({ ...command.flags, json: toggle("print the result as JSON") }).filter(isWanted);
  if (description) parser.description(description);
  if (usage) parser.usage(usage);
  if (command.passesFlagsOn) parser.passThroughOptions();
  for (const entry of Object.entries(args)) parser.addArgument(argumentOf(entry));
  // The help lists groups in the order of their first flags, and those with no group should lead.
  for (const { option, name } of [...passedOn, ...own].sort((a, b) => Number(!b.group) - Number(!a.group))) {
    parser.addOption(option.conflicts(conflicts[name] ?? []));
    if (option.variadic && !command.passesFlagsOn) allowDashedText(parser, option.long!);
  }
  parser.action(async () => {
    // A flag before a subcommand is read by its parent, and must not be lost: --fail would stop gating.
    const parsed = parser.optsWithGlobals();
    const given = parser.processedArgs.map((value) =>
      Array.isArray(value) && !value.length ? undefined : value
    );
    const named = Object.keys(args).map((name, at) => [name, given[at]]);
    const input = { ...Object.fromEntries(named), ...valuesOf(own, parsed) };
    const result = await runOnTerminal(command, input, valuesOf(passedOn, parsed));
    if (!result) return;
    await print(result, input);
    Deno.exitCode = await command.finish?.(result, input) ?? 0;
  });
}
