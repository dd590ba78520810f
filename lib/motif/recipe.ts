// A motif as plain data, from which any thread can make the same detector.

import { withThresholds } from "../../motifs/decisions/checks.ts";
import { builtinMotifs } from "../../motifs/mod.ts";
import { type Stamped, stampOf } from "../load/stamp.ts";
import type { Thresholds } from "../model/thresholds.ts";
import { filesBelow, type UserFile } from "../store/user_files.ts";
import type { DeclarativeMotif } from "./declarative/types.ts";
import { type Detector, localDetector } from "./detector.ts";
import type { SandboxOptions } from "./isolate/sandbox.ts";

/** Equal recipes give a run the same hits. A file's `stamp` changes with all that its code can read. */
export type Recipe =
  | { bundled: string; thresholds?: Thresholds }
  | { declared: DeclarativeMotif }
  | { file: UserFile; stamp: string; nonce?: string };

function stampOfCode({ path, folder }: UserFile): Pick<Stamped, "stamp" | "trusted"> {
  const paths = folder ? filesBelow(folder) : [path];
  const { stamp, trusted } = stampOf(paths);
  // To rename a folder leaves the times of its files as they were.
  return { stamp: `${paths} ${stamp}`, trusted };
}

/** If the stamp cannot be trusted, a `nonce` makes the recipe unlike any other. */
export function fileRecipe(file: UserFile): Recipe {
  const { stamp, trusted } = stampOfCode(file);
  return trusted ? { file, stamp } : { file, stamp, nonce: crypto.randomUUID() };
}

/** False once its file has been edited. */
export function isCurrent(recipe: Recipe): boolean {
  return !("file" in recipe) || recipe.stamp === stampOfCode(recipe.file).stamp;
}

async function detectorOf(recipe: Recipe, options: SandboxOptions): Promise<Detector> {
  if ("file" in recipe) return (await import("./isolate/isolate.ts")).isolatedDetector(recipe.file, options);
  if ("declared" in recipe) {
    return localDetector((await import("./declarative/compile.ts")).compileMotif(recipe.declared));
  }
  const named = builtinMotifs.filter(({ name }) => name === recipe.bundled);
  return localDetector((recipe.thresholds ? withThresholds(named, recipe.thresholds) : named)[0]);
}

export async function openRecipe(recipe: Recipe, options: SandboxOptions): Promise<Detector> {
  return { ...await detectorOf(recipe, options), recipe };
}
