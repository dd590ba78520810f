import { shellWord } from "./text.ts";
import type { RunCitation, StepRef } from "./trajectory.ts";

interface Named {
  id: string;
  source?: string;
}

/** The id that a run has in its own file. In a set where another run has that too, its id is `source#id`. */
export function ownId({ id, source }: Named): string {
  return source !== undefined && id[source.length] === "#" && id.startsWith(source)
    ? id.slice(source.length + 1)
    : id;
}

export function citationOf({ id, key, source }: Named & { key: string }): RunCitation {
  return source === undefined ? { trajectory: id, key } : { trajectory: id, key, source };
}

export function stepRefOf(run: Named & { key: string }, step: number): StepRef {
  return { ...citationOf(run), step };
}

/** The name that opens a run again, wherever runs are named. */
export function runName(run: Named): string {
  const isRecorded = /(^|[\\/])\.hindcast[\\/]runs[\\/]/.test(run.source ?? "");
  return run.source === undefined || isRecorded ? ownId(run) : `${run.source}#${ownId(run)}`;
}

/** `runName` as one word of a shell command. */
export function runArgument(run: Named): string {
  return shellWord(runName(run));
}
