import { join } from "node:path";
import { builtinMotifs } from "../../../motifs/mod.ts";
import { HindcastError, messageOf } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { stepAt } from "../../model/steps.ts";
import {
  findMotif,
  type MotifOptions,
  NeedsJudge,
  openMotif,
  projectMotifs as defaultMotifs,
} from "../../motif/open_motifs.ts";
import type { MotifError, MotifInfo } from "../../motif/scan_run.ts";
import { readAnnotations } from "../../store/annotations.ts";
import { configOf } from "../../store/config.ts";
import { type ProjectOptions, storeFolder } from "../../store/project.ts";
import { type Created, createUserFolder, userNames } from "../../store/user_files.ts";
import { displayable } from "../common/display.ts";
import { projectOptions, type Runs } from "../common/load_options.ts";
import { motifOptions } from "../common/motif_options.ts";
import { checkOptions } from "../common/options.ts";
import { oneRun } from "../common/runs.ts";
import type { ListedMotif, MotifList } from "./listing.ts";
import { type MotifInput, motifInputAt } from "./motif_input.ts";

const views = () => import("./view.ts");

/**
 * The names of the bundled motifs and of those in `.hindcast/motifs/`, less those that the config switches off.
 * They are what every function and command runs when it is given no motifs.
 *
 * @example
 * ```ts
 * import { projectMotifs } from "@hindcast/toolkit";
 *
 * console.log(await projectMotifs());
 * ```
 */
export async function projectMotifs(options: ProjectOptions = {}): Promise<string[]> {
  return await defaultMotifs(checkOptions(options, projectOptions));
}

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
  options = checkOptions(options, motifOptions);
  const store = storeFolder(options);
  const { disabledMotifs = [] } = await configOf(options);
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
  const [motifs, errors] = [rows.filter((row) => "name" in row), rows.filter((row) => "message" in row)];
  return displayable({ kind: "motifs", motifs, errors }, options, views);
}

/** Writes a working motif to edit, in `.hindcast/motifs/<name>/`: `motif.ts`, or with `yaml` a declarative one. */
export async function createMotif(name: string, yaml = false): Promise<Created> {
  if (builtinMotifs.some((motif) => motif.name === name)) {
    throw new HindcastError(`${name} is a bundled motif, which yours would hide. Choose another name.`);
  }
  const { motifSkeleton } = await import("../../motif/skeleton.ts");
  const files = motifSkeleton(name, yaml);
  const folder = createUserFolder(storeFolder(), "motif", name, files);
  const path = join(folder, Object.keys(files)[0]);
  return displayable({ kind: "created", path, next: `motif scan ${name} last` }, {}, views);
}

export async function motifInput(source: Runs, step: number): Promise<MotifInput> {
  const run = await oneRun(source);
  return displayable(motifInputAt(run, stepAt(run, step)), {}, views);
}
