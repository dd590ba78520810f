import { join } from "node:path";
import { builtinMotifs } from "../../../motifs/mod.ts";
import { HindcastError, messageOf } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { aBoolean, checkedOptions } from "../../model/option_check.ts";
import type { ListedMotif, MotifList } from "./listing.ts";
import type { MotifError, MotifInfo } from "../../motif/scan_run.ts";
import { readAnnotations } from "../../store/annotations.ts";
import { readConfig } from "../../store/config.ts";
import { type ProjectOptions, storeFolder } from "../../store/project.ts";
import { type Created, createUserFolder, userNames } from "../../store/user_files.ts";
import { displayable } from "../common/display.ts";
import { findMotif, type MotifOptions, NeedsJudge, openMotif } from "../../motif/open_motifs.ts";
import { ISOLATION, JUDGE, PROJECT } from "../common/option_types.ts";

async function describeMotif(name: string, options: MotifOptions): Promise<MotifInfo> {
  try {
    await using detector = await openMotif(name, options);
    return detector.info;
  } catch (error) {
    if (error instanceof NeedsJudge) return error.info;
    throw error;
  }
}

/**
 * Lists the motifs that a scan can name, with how many annotations each has.
 *
 * @example
 * ```ts
 * import { listMotifs } from "@hindcast/toolkit";
 *
 * for (const { name, description } of (await listMotifs()).motifs) console.log(name, description);
 * ```
 */
export async function listMotifs(options: MotifOptions = {}): Promise<MotifList> {
  options = checkedOptions(options, { ...JUDGE, ...ISOLATION });
  const store = storeFolder(options);
  const { disabledMotifs = [] } = await readConfig(store);
  const names = new Set([...userNames(store, "motif"), ...builtinMotifs.map(({ name }) => name)]);
  const rows = await Promise.all([...names].map(async (name): Promise<ListedMotif | MotifError> => {
    try {
      const found = findMotif(name, options);
      return withoutUndefined({
        ...await describeMotif(name, options),
        path: "path" in found ? found.path : undefined,
        enabled: !disabledMotifs.includes(name),
        annotations: readAnnotations(store, name).annotations.length,
      });
    } catch (error) {
      return { motif: name, message: messageOf(error) };
    }
  }));
  return displayable({
    kind: "motifs",
    motifs: rows.filter((row) => "name" in row),
    errors: rows.filter((row) => "message" in row),
  });
}

/**
 * Writes a working motif to edit, in `.hindcast/motifs/<name>/`: `motif.ts`, or with `yaml` a declarative one.
 *
 * @example
 * ```ts
 * import { createMotif } from "@hindcast/toolkit";
 *
 * const { path } = await createMotif("skips-login", { cwd: await Deno.makeTempDir() });
 * console.log(path);
 * ```
 */
export async function createMotif(
  name: string,
  options: ProjectOptions & { yaml?: boolean } = {},
): Promise<Created> {
  options = checkedOptions(options, { ...PROJECT, yaml: aBoolean });
  if (builtinMotifs.some((motif) => motif.name === name)) {
    throw new HindcastError(`${name} is a bundled motif, which yours would hide. Choose another name.`);
  }
  const { motifSkeleton } = await import("../../motif/skeleton.ts");
  const files = motifSkeleton(name, options.yaml ?? false);
  const folder = createUserFolder(storeFolder(options), "motif", name, files);
  return displayable({
    kind: "created",
    path: join(folder, Object.keys(files)[0]),
    next: `motif scan ${name} last`,
  });
}
