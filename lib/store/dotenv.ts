import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import process from "node:process";
import { parseEnv } from "node:util";
import { readTextIfExists } from "./files.ts";
import { foldersUpFrom } from "./places.ts";
import { type ProjectOptions, storeFolder } from "./project.ts";

export type Variables = Record<string, string | undefined>;

export function parseEnvFile(path: string): Variables {
  return parseEnv(readTextIfExists(path) ?? "");
}

export function readEnvFile(path: string): Variables {
  // Python projects often give the name `.env` to a virtual environment.
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? parseEnvFile(path) : {};
}

/** The `.env` and `.env.local` paths from the top of the repository, or else the store, down to `cwd`. */
export function dotenvPaths({ cwd = process.cwd() }: ProjectOptions): string[] {
  const folders = foldersUpFrom(cwd);
  const top = folders.find((each) => existsSync(join(each, ".git"))) ?? dirname(storeFolder({ cwd }));
  return folders.slice(0, folders.indexOf(top) + 1).reverse()
    .flatMap((folder) => [join(folder, ".env"), join(folder, ".env.local")]);
}

/** The variables of the project's `.env` and `.env.local` files. The nearest to `cwd` wins. */
export function readDotenv(options: ProjectOptions = {}): Variables {
  return Object.assign({}, ...dotenvPaths(options).map(readEnvFile));
}

/** The nearest of those files that has an address at `origin`. Links in its folder's path are resolved. */
export function dotenvNaming(origin: string, options: ProjectOptions): string | undefined {
  const path = dotenvPaths(options).findLast((path) =>
    Object.values(readEnvFile(path)).some((value = "") => URL.parse(value)?.origin === origin)
  );
  return path && join(realpathSync(dirname(path)), basename(path));
}
