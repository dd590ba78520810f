// How every public function takes a fix or a hint.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { HindcastError } from "../model/error.ts";
import type { Fix } from "../model/motif.ts";
import { type FixRunner, localFixRunner } from "./fix_runner.ts";
import type { IsolationOptions } from "../isolate/sandbox.ts";
import { type ProjectOptions, storeFolder } from "../store/project.ts";
import { isName, storedUserFile, userFileAt } from "../store/user_files.ts";

/**
 * A fix as an object, by its name in `.hindcast/fixes/` or `.hindcast/hints/`, or by its path. A path may also
 * name an edited system prompt, user prompt, tool list or `SKILL.md`, or a folder of them.
 */
export type FixSource = Fix | string;

/** `kind` says which folder is looked in first; a hint is a fix, so either is found. */
export async function openFix(
  source: FixSource,
  options: ProjectOptions & IsolationOptions,
  kind: "fix" | "hint" = "fix",
): Promise<FixRunner> {
  if (typeof source !== "string") return localFixRunner(source);
  const kinds = [kind, kind === "fix" ? "hint" : "fix"] as const;
  const [file] = [
    ...kinds.flatMap((each) => (isName(source) && storedUserFile(storeFolder(options), each, source)) || []),
    ...kinds.flatMap((each) => userFileAt(options.cwd ?? process.cwd(), each, source) ?? []),
  ];
  if (file && !/\.(md|txt|json)$/i.test(file.path)) {
    if (!("Deno" in globalThis)) {
      throw new HindcastError(`Only Deno can isolate ${file.path}. Import the ${kind}, and pass the object.`);
    }
    const { isolatedFixRunner } = await import("./isolated.ts");
    return isolatedFixRunner(file, options);
  }
  const path = resolve(options.cwd ?? process.cwd(), source);
  const { editedFix } = await import("./edited/parts.ts");
  const fix = existsSync(path) && editedFix(source.replace(/[\\/]$/, ""), path, options);
  if (fix) return localFixRunner(fix);
  throw new HindcastError(`There is no ${kind} "${source}" in .hindcast/, and none at that path.`);
}
