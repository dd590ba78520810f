import { Command } from "commander";
import { messageOf } from "../../model/error.ts";

/**
 * The subcommand that a word may be a typo of. A command such as `trace` takes runs too, so Commander
 * suggests nothing there; it is asked on a copy that takes only the subcommands.
 */
export function suggestSubcommand(command: Command, word: string): string | undefined {
  if (!command.registeredArguments.length || !command.commands.length || !/^\w+$/.test(word)) return;
  const silence = { writeErr() {}, writeOut() {} };
  const copy = new Command().exitOverride().configureOutput(silence).helpCommand(false);
  for (const child of command.commands) copy.command(child.name());
  try {
    copy.parse([word], { from: "user" });
  } catch (error) {
    return /\(Did you mean .*\)/.exec(messageOf(error))?.[0].replace("mean ", `mean ${command.name()} `);
  }
}
