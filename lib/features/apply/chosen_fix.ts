import { HindcastError } from "../../model/error.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { loadExperiment } from "../replay/saved.ts";
import type { Experiment, FixResult } from "../replay/types.ts";

export interface ChosenFix {
  /** The experiment's id. */
  id: string;
  fix: FixResult;
  isBest: boolean;
}

/** The fix of that name, or else the experiment's best. */
export function chosenFix(
  given: Experiment | string,
  { fix: name, cwd }: ProjectOptions & { fix?: string },
): ChosenFix {
  const { id, fixes, best } = typeof given === "string" ? loadExperiment(given, { cwd }) : given;
  if (!Array.isArray(fixes)) {
    throw new HindcastError("Give an experiment, the start of a saved one's id, or last.");
  }
  const fix = name === undefined ? best : fixes.find((fix) => fix.name === name);
  if (!fix) {
    const known = fixes.length ? ` Its fixes are: ${fixes.map(({ name }) => name).join(", ")}.` : "";
    const problem = name === undefined ? "has no fix that was shown to work" : `has no fix named ${name}`;
    throw new HindcastError(`The experiment ${id} ${problem}.${known}`);
  }
  if (fix.changes.length) return { id, fix, isBest: fix.name === best?.name };
  throw new HindcastError(
    `The experiment ${id} is from before fixes were saved with their text. Run it again.`,
  );
}
