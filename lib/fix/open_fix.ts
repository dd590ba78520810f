// How every public function takes a fix or a hint.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { HindcastError } from "../model/error.ts";
import { asObject, asObjects, isObject, withoutUndefined } from "../model/json.ts";
import type { Fix } from "../model/motif.ts";
import { isDeclarative } from "../motif/declarative/is_declarative.ts";
import type { DeclarativeMotif } from "../motif/declarative/types.ts";
import { declarativeFixRunner } from "./declarative.ts";
import type { DeclarativeFix, RequestChange } from "./types.ts";
import { type FixRunner, localFixRunner } from "./fix_runner.ts";
import type { IsolationOptions } from "../isolate/sandbox.ts";
import { readResult, resultId } from "../store/experiments.ts";
import { readTextIfExists } from "../store/files.ts";
import { type ProjectOptions, storeFolder } from "../store/project.ts";
import { isName, storedUserFile, type UserFile, userFileAt } from "../store/user_files.ts";

/**
 * A fix as an object, by its name in `.hindcast/fixes/` or `.hindcast/hints/`, or by its path. A path may also
 * name an edited system prompt, user prompt, tool list or `SKILL.md`, or a folder of them. A fix from an
 * experiment's result is one too, and `experiment:<id>` names the best of a saved experiment. A declarative motif,
 * such as a cause's, gives its advice as a hint once its mistake is made.
 */
export type FixSource = Fix | DeclarativeFix | TestedFix | DeclarativeMotif | string;

/** What an experiment keeps of a fix, so that it can be used again. */
export interface TestedFix {
  /** The fix's name. */
  name: string;
  /** The fix itself, if it is plain data. */
  fix?: DeclarativeFix;
  /** Otherwise its name or path, if it came from a file. */
  source?: string;
  /** What it did to a request. */
  changes: RequestChange[];
}

type OpenOptions = ProjectOptions & IsolationOptions;

const DATA_FIELDS = ["replace", "appendSystem", "editTools", "dropTools", "trigger"];
const SAVED = "experiment:";

function sourceOf({ name, fix, source }: TestedFix): DeclarativeFix | string {
  const found = fix ?? source;
  if (found) return found;
  throw new HindcastError(`The fix ${name} was given as code, which is not saved. Pass that object itself.`);
}

function bestOfSaved(id: string, options: OpenOptions): TestedFix {
  const store = storeFolder(options);
  const { best, fixes } = readResult(store, "experiment", resultId(store, "experiment", id));
  const found = asObjects(fixes).find(({ name }) => name === best);
  if (found) return found as unknown as TestedFix;
  throw new HindcastError(`The experiment "${id}" has no saved fix that was shown to work.`);
}

async function openMotifHint(motif: DeclarativeMotif | UserFile): Promise<FixRunner> {
  return localFixRunner((await import("./motif_hint.ts")).motifHint(motif));
}

async function openObject(fix: Fix | DeclarativeFix): Promise<FixRunner> {
  if (!isObject(fix)) return localFixRunner(fix);
  if (DATA_FIELDS.some((field) => fix[field] !== undefined)) {
    return declarativeFixRunner((await import("./schema.ts")).checkDeclarativeFix(fix));
  }
  const runner = localFixRunner(fix);
  const { name, hint, model, conditional, rewrites } = runner.info;
  return conditional || rewrites ? runner : declarativeFixRunner(withoutUndefined({ name, hint, model }));
}

/** A JSON file that holds a list is an edited tool list. */
function holdsData({ path }: UserFile): boolean {
  return /\.ya?ml$/i.test(path) || (/\.json$/i.test(path) && /^\s*\{/.test(readTextIfExists(path) ?? ""));
}

async function openFile(source: string, options: OpenOptions, kind: "fix" | "hint"): Promise<FixRunner> {
  const kinds = [kind, kind === "fix" ? "hint" : "fix"] as const;
  const [file] = [
    ...kinds.flatMap((each) => (isName(source) && storedUserFile(storeFolder(options), each, source)) || []),
    ...kinds.flatMap((each) => userFileAt(options.cwd ?? process.cwd(), each, source) ?? []),
  ];
  if (file && holdsData(file)) return declarativeFixRunner((await import("./schema.ts")).readFixFile(file));
  if (file && !/\.(md|txt|json)$/i.test(file.path)) {
    if (!("Deno" in globalThis)) {
      throw new HindcastError(`Only Deno can isolate ${file.path}. Import the ${kind}, and pass the object.`);
    }
    const { isolatedFixRunner } = await import("./isolated.ts");
    return { ...await isolatedFixRunner(file, options), source };
  }
  const path = resolve(options.cwd ?? process.cwd(), source);
  const { editedFix } = await import("./edited/parts.ts");
  const fix = existsSync(path) && editedFix(source.replace(/[\\/]$/, ""), path, options);
  if (fix) return { ...localFixRunner(fix), source };
  const motif = isName(source) && storedUserFile(storeFolder(options), "motif", source);
  if (motif && holdsData(motif)) return { ...await openMotifHint(motif), source };
  throw new HindcastError(`There is no ${kind} "${source}" in .hindcast/, and none at that path.`);
}

/** `kind` says which folder is looked in first; a hint is a fix, so either is found. */
export async function openFix(
  given: FixSource,
  options: OpenOptions,
  kind: "fix" | "hint" = "fix",
): Promise<FixRunner> {
  if (isObject(given) && isDeclarative(given)) {
    return await openMotifHint(given as unknown as DeclarativeMotif);
  }
  const isSaved = typeof given === "string" && given.startsWith(SAVED);
  const fix = isSaved ? bestOfSaved(given.slice(SAVED.length), options) : given;
  const isTested = isSaved || Array.isArray(asObject(fix).changes);
  const source = isTested ? sourceOf(fix as TestedFix) : fix;
  return await (typeof source === "string" ? openFile(source, options, kind) : openObject(source as Fix));
}
