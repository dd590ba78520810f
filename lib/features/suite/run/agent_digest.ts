import { spawnSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { digestOf } from "../../../model/digest.ts";
import { SCRIPT_NAME } from "../../record/check.ts";
import type { ReadySuite } from "../file/read_suite.ts";

const LARGEST_READ = 1024 * 1024;

/** A large program is known by its size and time. */
function contentOf(path: string, isWanted: boolean): string | false {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || !(isWanted || stats.mode & 0o100)) return false;
    return stats.size > LARGEST_READ ? `${stats.size} ${stats.mtimeMs}` : readFileSync(path, "latin1");
  } catch {
    // Most words of a command are no path.
    return false;
  }
}

function gitState(cwd: string): string {
  const git = (...args: string[]) =>
    spawnSync("git", args, { cwd, encoding: "utf8", maxBuffer: 64 * LARGEST_READ });
  const head = git("rev-parse", "HEAD");
  return head.status === 0 ? head.stdout + git("diff", "--no-ext-diff", "--no-textconv", "HEAD").stdout : "";
}

/** Changes with the scripts and fixes that a suite names, and with any file that git tracks. */
export function agentDigest({ folder, setup, tasks, variants }: ReadySuite, fixPaths: string[]): string {
  const checks = tasks.flatMap(({ conditions }) =>
    conditions.flatMap((each) => each.type === "run" ? each.command : [])
  );
  const commands = new Set([setup ?? [], variants.map(({ command }) => command), checks].flat(2));
  const words = new Set([...commands].flatMap((command) => command.split(/[\s"';&|=]+/)));
  const fixes = [
    ...fixPaths,
    ...variants.flatMap(({ fixes }) => fixes.filter((fix) => typeof fix === "string")),
  ];
  return digestOf(
    JSON.stringify([
      [...words].map((word) => contentOf(resolve(folder, word), SCRIPT_NAME.test(word))),
      fixes.map((path) => contentOf(resolve(folder, path), true)),
      gitState(folder),
    ]),
    16,
  );
}
