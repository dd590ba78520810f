// What came of a move, and of those around it.

import type { Hit } from "../../../../model/motif.ts";
import { excerpt } from "../../../../model/text.ts";
import { fileName } from "../../../../signals/edits.ts";
import { wordSet } from "../../../../signals/text.ts";
import { acts, type Move } from "../moves.ts";
import type { Reading } from "../reading.ts";
import { changingTool, commits, following, hadSetback, repeats, workFile, writesProgram } from "../traits.ts";
import { hang, loop, startupError } from "../wording.ts";
import { after, each, type Feature, first } from "./feature.ts";

/** Motifs that show a run in trouble. In the labelled runs the cause nearly always came before them. */
const SYMPTOMS = wordSet(`
  recurring-error repeated-reply repeated-call no-progress oscillation unanswered-call reverted-edit context-overflow
  false-success unverified-success placeholder-value failing-check leftover-file contradicted-result`);

function itsSetback({ failure }: Move): string {
  return failure === undefined ? "finds nothing" : `fails with "${excerpt(failure, 100)}"`;
}

function isStartupError({ failure, results }: Move): boolean {
  return failure !== undefined && results.some(({ text }) => startupError(text));
}

/** Whether the agent next has to wait for it, or says that it hung. */
function stalls(move: Move): boolean {
  const waits = ({ actions }: Move) => actions.length > 0 && actions.every(({ kind }) => kind === "wait");
  return move.next !== undefined && acts(move) && !waits(move) &&
    (waits(move.next) || hang(move.next.said) !== undefined);
}

/** A change that went through, just before a change to the same thing was refused. */
function blocksNext(move: Move): Move | undefined {
  if (!changingTool(move) || move.failure !== undefined) return undefined;
  const [subject] = move.did.match(/\w{0,20}\d{4,20}/) ?? [];
  const later = following(move).find(changingTool);
  return subject && later?.failure !== undefined && later.did.includes(subject) ? later : undefined;
}

/** The next move, if it fails with an error that names the file that this one wrote. */
function breaksFile(move: Move): Move | undefined {
  const file = move.failure === undefined ? workFile(move) : undefined;
  return file && move.next?.failure?.includes(fileName(file)) ? move.next : undefined;
}

/** An edit that was refused, and that went through soon after, did no harm. */
function isRedone(move: Move): boolean {
  if (move.failure === undefined || move.actions[0]?.command !== undefined) return false;
  const file = workFile(move);
  return following(move).some((later) => file && later.failure === undefined && workFile(later) === file);
}

/** A false claim of success counts as the cause only if no earlier change or program could be. */
function hidesFailure({ moves }: Reading): number[] {
  const blamed = moves.find((move) => writesProgram(move) || (commits(move) && move.failure === undefined));
  return moves.map(({ hits, position }) =>
    Number(position <= (blamed?.position ?? Infinity) && hits.some(({ motif }) => motif === "false-success"))
  );
}

/** Counts only each motif's first hit, since the later ones usually result from it. */
function firstHits(counts: (hit: Hit) => boolean): Feature["values"] {
  return ({ moves }) => {
    const seen = new Set<string>();
    return moves.map(({ hits }) => {
      const before = seen.size;
      for (const { motif } of hits.filter(counts)) seen.add(motif);
      return Number(seen.size > before);
    });
  };
}

function motifFeature(name: string, counts: (hit: Hit) => boolean, prior: number): Feature {
  const why = ({ hits }: Move) => {
    const { motif, note } = hits.find(counts)!;
    return `matches the motif ${motif} (${excerpt(note, 200)})`;
  };
  return { name, values: firstHits(counts), prior, why };
}

function isSymptom({ motif }: Hit): boolean {
  return SYMPTOMS.has(motif);
}

export const outcomeFeatures: Feature[] = [
  { name: "fails", values: each(({ failure }) => failure !== undefined), why: itsSetback },
  {
    name: "firstSetback",
    values: first((move) => hadSetback(move) && !isStartupError(move)),
    why: itsSetback,
  },
  {
    name: "firstStall",
    values: first(stalls),
    why: ({ next }) => `starts something that step ${next!.step.index} waits for, or reports as slow`,
  },
  {
    name: "newToolFails",
    values: each((move) => move.newTool !== undefined && hadSetback(move)),
    why: itsSetback,
  },
  { name: "afterSetback", values: each(({ previous }) => hadSetback(previous)) },
  { name: "setbacksBefore", values: after(hadSetback) },
  {
    name: "blocksNext",
    values: each(blocksNext),
    prior: 1,
    why: (move) => `comes just before step ${blocksNext(move)!.step.index} fails to change the same thing`,
  },
  {
    name: "breaksFile",
    values: each(breaksFile),
    prior: 1,
    why: (move) =>
      `is followed by an error about ${fileName(workFile(move)!)} in step ${move.next!.step.index}`,
  },
  { name: "isRedone", values: each(isRedone), prior: -3 },
  { name: "hidesFailure", values: hidesFailure, prior: 3 },
  { name: "learned", values: each(({ flow }) => flow.learned) },
  { name: "likeEarlier", values: each(({ flow }) => flow.likeEarlier.similarity) },
  { name: "likeLater", values: each(({ flow }) => flow.likeLater) },
  {
    name: "firstRepeat",
    values: first(repeats),
    why: ({ flow }) => `does nearly the same as step ${flow.likeEarlier.step}`,
  },
  { name: "repeatsBefore", values: after(repeats) },
  motifFeature("mistakeMotif", (hit) => hit.severity !== "note" && !isSymptom(hit), 2),
  motifFeature("symptomMotif", isSymptom, 1),
  { name: "symptomsBefore", values: after(({ hits, said }) => hits.some(isSymptom) || loop(said)) },
];
