import { basename } from "node:path";
import { openingOf } from "../load/identity.ts";
import type { Skipped } from "../model/result.ts";
import { ownId } from "../model/run_name.ts";
import { readLabels, type SavedLabel } from "../store/labels.ts";
import { placeName, type RunRef } from "../store/run_refs.ts";
import type { RunFinder } from "./finder.ts";
import type { Member } from "./member.ts";

/** For this few runs, it pays to parse only the lines that mention them. */
const FEW_RUNS = 4;

function wordsFor({ key, id, source = "" }: Member): string[] {
  return [openingOf(key) ?? key, id, basename(placeName(source))];
}

function nameOf(run: RunRef): string {
  return `${placeName(run.source ?? "")}#${ownId(run)}`;
}

/** Gives runs their labels, and says which labels have lost their runs. Those that were passed in loaded stay as they are. */
export async function applyLabels(
  all: Member[],
  finder: RunFinder,
  skipped: Skipped[],
): Promise<SavedLabel[]> {
  const members = all.filter(({ log: { origin } }) => origin.source !== undefined && !origin.isLoaded);
  if (members.length === 0) return [];
  const labels = readLabels(
    finder.lister.project.store,
    members.length > FEW_RUNS ? undefined : members.flatMap(wordsFor),
  );
  if (labels.length === 0) return [];
  const located = await finder.locate(labels, members);
  for (const saved of labels) {
    const [member, { label }] = [located.found.get(saved), saved];
    if (member) member.label = label.outcome || label.taskId ? { ...member.label, ...label } : undefined;
  }
  if (located.lost.length === 0) return [];

  // A later label for the same file and id shows that the user knows.
  const latest = new Set(new Map(labels.map((label) => [nameOf(label), label])).values());
  const lost = located.lost.filter((saved) =>
    latest.has(saved) && (saved.label.outcome || saved.label.taskId)
  );
  const successors = new Map(members.map((member) => [nameOf(member), member]));
  for (const saved of lost) {
    const reason = `the run ${saved.id} that was labelled here has changed or gone, so its label is not used`;
    const successor = successors.get(nameOf(saved));
    if (successor) successor.warning = reason;
    else skipped.push({ source: saved.source!, reason: `${reason}.` });
  }
  return lost;
}
