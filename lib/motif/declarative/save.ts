import { type ProjectOptions, storeFolder } from "../../store/project.ts";
import { createUserFolder } from "../../store/user_files.ts";
import type { DeclarativeMotif } from "./types.ts";

/** Writes a new `motif.yaml`, under a comment that says where it came from, and gives its folder. */
export async function saveMotif(
  { name, ...motif }: DeclarativeMotif,
  origin: string,
  options: ProjectOptions,
): Promise<string> {
  const { dump } = await import("js-yaml");
  const yaml = dump(JSON.parse(JSON.stringify(motif)), { flowLevel: 4 });
  return createUserFolder(storeFolder(options), "motif", name, { "motif.yaml": `# ${origin}\n${yaml}` });
}
