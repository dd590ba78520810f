// What a move did.

import { excerpt } from "../../../../model/text.ts";
import { fileName } from "../../../../signals/edits.ts";
import { acts, type Move } from "../moves.ts";
import type { Reading } from "../reading.ts";
import { changingTool, commits, isReliedOn, workFile, writesProgram } from "../traits.ts";
import { after, each, type Feature, first, last, shareOfPeak } from "./feature.ts";

function namedFile({ actions }: Move, { task }: Reading): string | undefined {
  return actions.flatMap(({ writes }) => writes).map(fileName).find((file) =>
    file.length > 3 && task.includes(file)
  );
}

function whatItChanges(move: Move, reading: Reading): string {
  const [named, failed] = [namedFile(move, reading), move.failure !== undefined];
  const file = named ? `${named}, a file that the task names` : workFile(move);
  if (file) return `${failed ? "sets out to write" : "writes"} ${excerpt(file, 200)}`;
  return `${failed ? "tries" : "makes"} a change with ${changingTool(move)}`;
}

export const actionFeatures: Feature[] = [
  { name: "acts", values: each(acts) },
  {
    name: "onlyLooks",
    values: each(({ actions }) =>
      actions.length > 0 && actions.every(({ kind }) => kind === "read" || kind === "plan")
    ),
  },
  { name: "changes", values: each(({ actions }) => actions.some(({ changes }) => changes)) },
  {
    name: "stakes",
    values: each(isReliedOn),
    why: (move) =>
      writesProgram(move) && !commits(move)
        ? `${move.actions.length ? "runs a long command or program" : "holds code"} that the agent wrote`
        : undefined,
  },
  { name: "stakesBefore", values: after(isReliedOn) },
  { name: "commits", values: each(commits), why: whatItChanges },
  { name: "lastCommit", values: last(commits) },
  { name: "commitsBefore", values: after(commits) },
  { name: "firstProgram", values: first(writesProgram) },
  { name: "actionLength", values: shareOfPeak(({ did }) => did.length) },
  { name: "writesNamedFile", values: each(namedFile) },
  { name: "firstNamedFile", values: first(namedFile), why: whatItChanges },
];
