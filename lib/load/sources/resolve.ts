// From the names that a user typed to the files or inputs that they stand for.

import { HindcastError } from "../../model/error.ts";
import type { Skipped } from "../../model/result.ts";
import { isS3 } from "../../s3/address.ts";
import { contentOfStream } from "../content.ts";
import { findWithParts } from "../find.ts";
import { statOf } from "../folder.ts";
import { inputOfContent } from "../input.ts";
import { located, resolveGlob, resolvePath } from "./paths.ts";
import { resolveSaved } from "./saved.ts";
import { resolveRecorded, resolveScheme } from "./schemes.ts";
import { type FileSelection, type Selection, singleInput, type SourceOptions } from "./selection.ts";

export { RECORDED } from "./schemes.ts";

/** Before a session's name, it keeps a file or folder of that name from being taken instead. */
const SESSION = "session:";

async function resolvePlace(
  name: string,
  options: SourceOptions,
  skipped: Skipped[],
): Promise<Selection | undefined> {
  if (isS3(name)) return (await import("../objects/resolve_objects.ts")).resolveObjects(name, options);
  if (name !== "-") {
    return await resolveScheme(name, options, skipped) ?? resolvePath(name, options, skipped) ??
      await resolveGlob(name, options, skipped);
  }
  return singleInput(
    "stdin",
    false,
    async () => inputOfContent("stdin", await contentOfStream(Deno.stdin.readable)),
  );
}

/** `place#id`. A path may hold `#` itself, and so may an id, so each is tried as the divide. */
async function resolvePick(
  name: string,
  options: SourceOptions,
  skipped: Skipped[],
): Promise<Selection | undefined> {
  for (let at = name.indexOf("#", 1); at > 0; at = name.indexOf("#", at + 1)) {
    const place = await resolvePlace(name.slice(0, at), options, skipped);
    if (!place) continue;
    const pick = name.slice(at + 1);
    // An id that two files share already says which file it is in.
    const isQualified = pick.includes("#") && statOf(located(pick.split("#")[0], options))?.isFile;
    return isQualified ? resolvePick(pick, options, skipped) : { ...place, pick: pick || undefined };
  }
}

function whyNotFound(name: string): string {
  if (isS3(name)) return "no such object, and no object below it.";
  if (/[*?]/.test(name)) return "no file matches.";
  if (/[./\\]/.test(name) && !/^\d+\/\d+$/.test(name)) return "no such file or folder.";
  return `no such file, folder, session or recorded run. Name a run of a log as logs/#${name} or claude:${name}.`;
}

async function resolveName(name: string, options: SourceOptions, skipped: Skipped[]): Promise<Selection> {
  if (!name.trim()) throw new HindcastError("A run's name is empty; give a path, an id or last.");
  const isPicked = name.includes("#") && (name.startsWith("file:") || !statOf(located(name, options)));
  const place = (isPicked ? await resolvePick(name, options, skipped) : undefined) ??
    await resolvePlace(name, options, skipped);
  if (place) return place;
  if (name === "last") return resolveRecorded(name, options);
  const saved = resolveSaved(name.startsWith(SESSION) ? name.slice(SESSION.length) : name, options);
  if (saved) return saved;
  throw new HindcastError(`${name}: ${whyNotFound(name)}`);
}

function isPlain(selection: Selection | undefined): selection is Selection & FileSelection {
  return selection !== undefined && "bundles" in selection && !selection.pick && !selection.newest &&
    !selection.hasParts;
}

/** The files of one or more selections with their parts, less those that are a part of another. */
function joined(group: (Selection & FileSelection)[]): Selection {
  const [first] = group;
  if (first.hasParts || (group.length === 1 && !first.named)) return first;
  const bundles = findWithParts(group.flatMap(({ bundles }) => bundles.map(({ main }) => main)));
  const name = group.length === 1 ? first.name : `${first.name} … ${group[group.length - 1].name}`;
  return { name, bundles, named: first.named && bundles.length === 1, pick: first.pick };
}

/**
 * Files and folders that are named one after another, as a shell expands a glob, are taken together: they share the
 * workers, one can be a part of another, and one that does not load leaves the rest to go on.
 */
export async function resolveSources(
  names: string[],
  options: SourceOptions,
  skipped: Skipped[],
): Promise<Selection[]> {
  const groups: Selection[][] = [];
  for (const name of names) {
    const selection = await resolveName(name, options, skipped);
    const group = groups.at(-1) ?? [];
    if (isPlain(selection) && isPlain(group[0])) group.push(selection);
    else groups.push([selection]);
  }
  return groups.map((group) => {
    const files = group.filter((selection) => "bundles" in selection);
    return files.length ? joined(files) : group[0];
  });
}
