import type { Command } from "commander";
import {
  listSessions,
  type SessionOptions,
  showSession,
  startSession,
} from "../../../features/session/sessions.ts";
import { examples, withJson, withSelectionOptions } from "../options.ts";
import { print, printNote, terminalProgress } from "../output.ts";

type Flags = SessionOptions & { json?: boolean };

export function define(command: Command): void {
  examples(command, "session start logs/", "session ls");

  const start = withJson(withSelectionOptions(command.command("start")))
    .description("Save runs under a name, extract their prompts and tools, and scan them")
    .argument(
      "[runs...]",
      "files, folders, globs or run ids (default: the recorded runs that no session holds)",
    )
    .option("--name <name>", "the session's name (default: a new petname)")
    .option("--new", "take only the runs that no session holds")
    .action(async (runs: string[], flags: Flags) => {
      const options = { ...flags, onProgress: terminalProgress(), onLog: printNote };
      await print(await startSession(runs.length ? runs : undefined, options), flags);
    });
  examples(start, "session start", "session start claude: --since 7d --name this-week");

  const list = withJson(command.command("ls"))
    .description("List the sessions")
    .action((flags: Flags) => print(listSessions(), flags));
  examples(list, "session ls");

  const show = withJson(command.command("show"))
    .description("Show a session's runs, and what was found when it was saved")
    .argument("[name]", "default: the newest")
    .action(async (name: string | undefined, flags: Flags) => print(await showSession(name), flags));
  examples(show, "session show this-week");
}
