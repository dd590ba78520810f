// Any thread can make the same detector from a recipe.

import { recordedDecisionChecks } from "../../motifs/decisions/checks.ts";
import { builtinMotifs } from "../../motifs/mod.ts";
import { type Stamped, stampOf } from "../load/stamp.ts";
import { filesBelow, type UserFile } from "../store/user_files.ts";
import { type Detector, localDetector, type Recipe } from "./detector.ts";
import type { SandboxOptions } from "../isolate/sandbox.ts";

export type { Recipe };

function stampOfCode({ path, folder }: UserFile): Pick<Stamped, "stamp" | "trusted"> {
  const paths = folder ? filesBelow(folder) : [path];
  const { stamp, trusted } = stampOf(paths);
  // Renaming a folder does not change its files' times, so the paths count too.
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
  if ("file" in recipe) return (await import("./isolated.ts")).isolatedDetector(recipe.file, options);
  if ("declared" in recipe) {
    return (await import("./declarative/detector.ts")).declaredDetector(recipe.declared);
  }
  const motifs = recipe.thresholds
    ? [...recordedDecisionChecks(recipe.thresholds), ...builtinMotifs]
    : builtinMotifs;
  return localDetector(motifs.find(({ name }) => name === recipe.bundled)!);
}

export async function openRecipe(recipe: Recipe, options: SandboxOptions): Promise<Detector> {
  return { ...await detectorOf(recipe, options), recipe };
}

export function userFilesOf(recipes: readonly Recipe[]): UserFile[] {
  return recipes.flatMap((recipe) => "file" in recipe ? recipe.file : []);
}

/** The recipes on another machine. `copyOf` gives its copy of each of their `userFilesOf`. */
export function shippedRecipes(
  recipes: readonly Recipe[],
  copyOf: (file: UserFile, place: number) => UserFile,
): Recipe[] {
  let place = 0;
  return recipes.map((recipe) =>
    "file" in recipe ? { ...recipe, file: copyOf(recipe.file, place++) } : recipe
  );
}
