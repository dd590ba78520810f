import type { Command } from "commander";
import { checkSetup } from "../../../features/setup/setup.ts";
import { examples, withJson } from "../options.ts";
import { print } from "../output.ts";

export function define(command: Command): void {
  withJson(command)
    .option("--fail", "exit 1 if something is broken")
    .action(async (flags: { json?: boolean; fail?: boolean }) => {
      const result = await checkSetup();
      await print(result, flags);
      if (flags.fail && !result.ok) Deno.exitCode = 1;
    });
  examples(command, "check");
}
