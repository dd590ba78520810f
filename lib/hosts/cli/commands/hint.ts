import type { Command } from "commander";
import { createHint, listHints, testHint } from "../../../features/hints/hints.ts";
import type { LoadOptions } from "../../../features/load/load.ts";
import { examples, withJson, withLoadOptions } from "../options.ts";
import { print, printNote } from "../output.ts";

type Flags = LoadOptions & { json?: boolean };

function defineCreate(command: Command): void {
  withJson(command)
    .description("Write a working hint to edit, in .hindcast/hints/")
    .argument("<name>")
    .action((name: string, flags: Flags) => print(createHint(name), flags));
  examples(command, "hint create after-error");
}

function defineList(command: Command): void {
  withJson(command)
    .description("List the project's hints")
    .action(async (flags: Flags) => print(await listHints(), flags));
  examples(command, "hint ls");
}

function defineTest(command: Command): void {
  withJson(withLoadOptions(command))
    .description("Show where a hint would fire, with no call to a model")
    .argument("<hint>", "a name or a path")
    .argument("[runs...]", "files, folders, globs, run ids or sessions (default: last)")
    .action(async (hint: string, runs: string[], flags: Flags) => {
      const result = await testHint(runs.length ? runs : "last", hint, { ...flags, onLog: printNote });
      await print(result, flags);
      if (result.errors.length > 0) Deno.exitCode = 2;
    });
  examples(command, "hint test after-error last", "hint test after-error logs/");
}

export function define(command: Command): void {
  examples(
    command,
    "hint create after-error",
    "hint test after-error last",
    "run --hint after-error -- python agent.py",
  );
  defineCreate(command.command("create"));
  defineList(command.command("ls"));
  defineTest(command.command("test"));
}
