import { dump } from "js-yaml";
import { createUserFolder } from "../../store/user_files.ts";
import type { MinedMotif } from "./types.ts";

/** Writes a candidate as `motif.yaml`. Git tracks that file, so of the evidence only counts go in. */
export function saveCandidate(
  store: string,
  { name, evidence: { failed, succeeded }, ...motif }: MinedMotif,
): string {
  const origin =
    `# Mined: it hit ${failed.runs} of ${failed.of} failed runs and ${succeeded.runs} of ${succeeded.of} successful ones.`;
  return createUserFolder(store, "motif", name, { "motif.yaml": `${origin}\n${dump(motif)}` });
}
