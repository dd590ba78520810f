import { basename } from "node:path";
import { recordedDecisionChecks } from "../../../motifs/decisions/checks.ts";
import { VERSION } from "../../model/release.ts";
import type { Detector } from "../../motif/detector.ts";
import { readTextIfExists } from "../../store/files.ts";
import { filesBelow } from "../../store/user_files.ts";
import { digest } from "./profile.ts";

/** These do not change what a motif finds. */
const WORDING = ["description", "advice", "severity"];

function definitionOf({ recipe, declared, local }: Detector): unknown {
  if (recipe && "bundled" in recipe) {
    const usesThresholds = recordedDecisionChecks({}).some(({ name }) => name === recipe.bundled);
    return [VERSION, usesThresholds && recipe.thresholds];
  }
  if (recipe && "file" in recipe) {
    const { path, folder } = recipe.file;
    const code = (folder ? filesBelow(folder) : [path]).filter((file) =>
      /(?<!\.d)\.([cm]?[jt]sx?|json)$/.test(file)
    );
    return code.map((file) => [basename(file), readTextIfExists(file)?.replaceAll("\r\n", "\n")]);
  }
  const data = recipe?.declared ?? declared;
  if (!data) return [String(local?.detect), String(local?.end)];
  return Object.entries(data).filter(([key]) => !WORDING.includes(key)).sort(([a], [b]) => a < b ? -1 : 1);
}

/** Changes when a motif is edited, and is the same in every clone of the project. */
export function motifDigest(detector: Detector): string {
  return digest(JSON.stringify(definitionOf(detector)));
}
