// A motif as a hint: its advice reaches the model whenever its mistake has just been made.

import { HindcastError } from "../model/error.ts";
import type { Fix, Past } from "../model/motif.ts";
import type { Trajectory } from "../model/trajectory.ts";
import { compileMotif } from "../motif/declarative/compile.ts";
import { checkDeclarative, readMotifYaml } from "../motif/declarative/schema.ts";
import type { DeclarativeMotif } from "../motif/declarative/types.ts";
import { scanRun } from "../motif/scan_run.ts";
import type { UserFile } from "../store/user_files.ts";

function runSoFar({ run: { steps, task, taskId, tools } }: Past): Trajectory {
  const renumbered = steps.map((step, index) => ({ ...step, index }));
  return {
    id: "",
    key: "",
    format: "",
    task,
    taskId,
    tools: [...tools],
    steps: renumbered,
    threads: [],
    warnings: [],
  };
}

/** What a run has left undone counts as just done wrong, so that advice stays until it is followed. */
export function motifHint(given: DeclarativeMotif | UserFile): Fix {
  const declared = "path" in given ? readMotifYaml(given) : checkDeclarative(given);
  const { name, advice, question, use } = declared;
  if (!advice) throw new HindcastError(`The motif ${name} has no advice to give as a hint.`);
  if (question ?? use) {
    throw new HindcastError(`The motif ${name} is not plain data, so it cannot be a hint. Write one.`);
  }
  const motif = compileMotif(declared);
  return {
    name,
    hint: advice,
    when(past) {
      const latest = past.run.steps.indexOf(past.last("assistant")!);
      return latest >= 0 && scanRun(runSoFar(past), [motif]).hits.some(({ step }) => step >= latest);
    },
  };
}
