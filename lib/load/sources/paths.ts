import { isAbsolute, join, normalize, resolve } from "node:path";
import process from "node:process";
import type { Skipped } from "../../model/result.ts";
import { homeFolder } from "../../store/places.ts";
import { findInFolder, findWithParts } from "../find.ts";
import { statOf } from "../folder.ts";
import type { Selection, SourceOptions } from "./selection.ts";

/** No shell expands `~` for a notebook. */
function withHome(path: string): string {
  return /^~([\\/]|$)/.test(path) ? join(homeFolder(), path.slice(1)) : path;
}

/** A path stays as it was typed, unless that would be relative to another folder than the process's. */
export function located(name: string, { cwd }: SourceOptions): string {
  if (name.startsWith("file://")) return process.getBuiltinModule("node:url").fileURLToPath(name);
  return cwd === undefined ? normalize(withHome(name)) : resolve(cwd, withHome(name));
}

/** The path, or its compressed twin: a run file is gzipped when it closes, and Codex packs its old logs. */
export function existing(path: string): string | undefined {
  return [path, `${path}.gz`, `${path}.zst`].find(statOf);
}

/** A single file comes without its parts, which are found once for all the files that are named. */
export function resolvePath(name: string, options: SourceOptions, skipped: Skipped[]): Selection | undefined {
  const path = existing(located(name, options));
  if (path === undefined) return undefined;
  const named = !statOf(path)?.isDirectory;
  return { name, named, bundles: named ? [{ main: path, parts: [] }] : findInFolder(path, skipped) };
}

export async function resolveGlob(
  name: string,
  options: SourceOptions,
  skipped: Skipped[],
): Promise<Selection | undefined> {
  if (!/[*?[{]/.test(name)) return undefined;
  const { glob } = await import("tinyglobby");
  const pattern = Deno.build.os === "windows" ? withHome(name).replaceAll("\\", "/") : withHome(name);
  const settings = {
    cwd: options.cwd,
    absolute: isAbsolute(pattern),
    onlyFiles: false,
    expandDirectories: false,
  };
  const matches = await glob(pattern, settings);
  if (matches.length === 0) return undefined;
  const files = matches.sort().map((match) => located(match, options)).flatMap((path) =>
    statOf(path)?.isDirectory ? findInFolder(path, skipped).map(({ main }) => main) : path
  );
  return { name, named: false, bundles: findWithParts(eachOnce(files)) };
}

/** Links can lead to one file by many paths. The shortest is kept. */
function eachOnce(files: string[]): string[] {
  const byPlace = new Map<string, string>();
  for (const file of files) {
    const place = statOf(file) ? Deno.realPathSync(file) : file;
    if (file.length < (byPlace.get(place)?.length ?? Infinity)) byPlace.set(place, file);
  }
  return [...byPlace.values()];
}
