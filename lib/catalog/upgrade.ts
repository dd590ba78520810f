// Binds all references of format version 1 to their runs, once, before any of their files can change further.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { HindcastError } from "../model/error.ts";
import { ownId } from "../model/run_name.ts";
import type { StepRef } from "../model/trajectory.ts";
import { readAnnotations } from "../store/annotations.ts";
import { readResult, resultIds } from "../store/experiments.ts";
import { namesInFolder } from "../store/files.ts";
import { LABELS_FILE, readLabels } from "../store/labels.ts";
import { fromStored, type RunRef } from "../store/run_refs.ts";
import { readSession } from "../store/sessions.ts";
import type { RunFinder } from "./finder.ts";

/** A file that is damaged is reported when it is asked for. */
function unlessDamaged(read: () => RunRef[]): RunRef[] {
  try {
    return read();
  } catch (error) {
    if (error instanceof HindcastError) return [];
    throw error;
  }
}

function storedRefs(store: string): RunRef[] {
  const testedSteps = (id: string) => readResult(store, "experiment", id).steps as StepRef[];
  const refOf = ({ trajectory: id, key, source }: StepRef) =>
    fromStored(store, { id: ownId({ id, source }), key, source });
  // A replay kept only its run's id, which finds a recorded run.
  const replayedRun = (id: string) => {
    const step = readResult(store, "replay", id) as unknown as StepRef;
    return refOf({ ...step, source: step.source ?? join(store, "runs", `${step.trajectory}.jsonl`) });
  };
  return [
    () => readLabels(store),
    ...namesInFolder(join(store, "sessions")).map((name) => () => readSession(store, name)?.runs ?? []),
    ...namesInFolder(join(store, "motifs")).map((name) => () => readAnnotations(store, name).annotations),
    ...resultIds(store, "experiment").map((id) => () => testedSteps(id).map(refOf)),
    ...resultIds(store, "replay").map((id) => () => [replayedRun(id)]),
  ].flatMap(unlessDamaged);
}

export async function upgradeStore(finder: RunFinder): Promise<void> {
  const { store } = finder.lister.project;
  const mayHoldRefs = [LABELS_FILE, "sessions", "motifs", "experiments", "replays"].some((name) =>
    existsSync(join(store, name))
  );
  if (!mayHoldRefs || !finder.upgrades.isDue) return;
  const old = storedRefs(store).filter(({ key, source }) => !key && source);
  const listings = await finder.list(new Set(old.map(({ source }) => source!)));
  await finder.locate(old, listings.flatMap(({ log }) => log.members));
  finder.upgrades.save({ always: true });
}
