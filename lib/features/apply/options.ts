import * as z from "zod";
import type { ProjectOptions } from "../../store/project.ts";
import { projectOptions } from "../common/load_options.ts";
import { flag, oneOrMany, repeated, toggle } from "../common/options.ts";

/** Options of {@link applyFix}. */
export interface ApplyOptions extends ProjectOptions {
  /** The name of one of the experiment's fixes. Defaults to its best. */
  fix?: string;
  /** Looks only in these files or folders. `path:line` picks one of several places in a file. */
  in?: string | readonly string[];
  /** Changes the files. Without it nothing is written. */
  write?: boolean;
}

export const applyOptions = projectOptions.extend({
  fix: flag("<name>", "the fix to apply (default: the experiment's best)"),
  in: repeated("<path>", "look only in this file, folder or file:line", oneOrMany(z.string())),
  write: toggle("change the files, in place of printing a patch"),
});
