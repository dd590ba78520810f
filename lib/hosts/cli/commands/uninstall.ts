import { dirname } from "node:path";
import type { Command } from "commander";
import { type StoredData, uninstall } from "../../../features/setup/setup.ts";
import { HindcastError } from "../../../model/error.ts";
import { count } from "../../../model/text.ts";
import { pathsOfData } from "../../../features/setup/stored_data.ts";
import { storeFolder } from "../../../store/project.ts";
import { examples, withJson } from "../options.ts";
import { print } from "../output.ts";

const kinds: StoredData[] = ["runs", "motifs", "annotations"];

function confirmRemoval(remove: StoredData[]): void {
  const store = storeFolder();
  const what = remove.map((kind) => `${kind} (${count(pathsOfData(dirname(store), kind).length, "file")})`)
    .join(", ");
  if (Deno.stdin.isTerminal() && confirm(`Delete for good from ${store}: ${what}?`)) return;
  throw new HindcastError(`Nothing was removed. To delete ${what} without being asked, add --yes.`);
}

export function define(command: Command): void {
  for (const kind of kinds) command.option(`--${kind}`, `also delete the project's ${kind}`);
  withJson(command)
    .option("--dry-run", "say what would go, and remove nothing")
    .option("-y, --yes", "confirm deleting those")
    .action(async (flags: Partial<Record<StoredData | "yes" | "dryRun" | "json", boolean>>) => {
      const remove = kinds.filter((kind) => flags[kind]);
      if (remove.length && !flags.yes && !flags.dryRun) confirmRemoval(remove);
      await print(await uninstall({ remove, dryRun: flags.dryRun }), flags);
    });
  examples(command, "uninstall --dry-run", "uninstall --runs --yes");
}
