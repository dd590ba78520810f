import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Command } from "commander";
import { type GatedResult, type GateOptions, toJunit, toMarkdown } from "../../features/gate/ci.ts";
import { HindcastError, messageOf } from "../../model/error.ts";

export interface CiFlags extends GateOptions {
  junit?: string;
  markdown?: string;
}

export function withCiOptions(command: Command): Command {
  return command
    .option("--junit <file>", "also write the result as JUnit XML")
    .option("--markdown <file>", "also write a Markdown summary for a pull request");
}

/** Call it before the gate, which may throw: a build needs its report most when it does not pass. */
export async function writeCiFiles(result: GatedResult, flags: CiFlags): Promise<void> {
  for (const [path, render] of [[flags.junit, toJunit], [flags.markdown, toMarkdown]] as const) {
    if (path === undefined) continue;
    const text = await render(result, flags);
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    } catch (error) {
      throw new HindcastError(`Cannot write the report "${path}": ${messageOf(error)}`);
    }
  }
}
