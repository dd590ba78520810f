import type { Command } from "commander";
import { examples, wholeNumber } from "../options.ts";

export function define(command: Command): void {
  command
    .option(
      "--budget <calls>",
      "offer replay, experiment and paid judges, up to this many calls in all",
      wholeNumber,
    )
    .action(async ({ budget }: { budget?: number }) =>
      (await import("../../mcp/server.ts")).serveMcp(budget)
    );
  examples(command, "mcp", "mcp --budget 200");
}
