// What the agent, or the person after it, said about a move.

import { admitsTrouble } from "../../../../signals/mod.ts";
import { acts, type Move } from "../moves.ts";
import { hadSetback, isObjectedTo, isRetracted } from "../traits.ts";
import {
  changeOfCourse,
  claimedCheck,
  conclusion,
  givingUp,
  intentToCheck,
  intentToFix,
  workByHand,
} from "../wording.ts";
import { each, type Feature, first } from "./feature.ts";

/** A recorded confidence under this is a guess. */
const LEAST_SURE_CONFIDENCE = 0.6;

function checksWithNoCall(move: Move): string | undefined {
  const { previous, said } = move;
  return acts(move) || (previous && acts(previous) && !hadSetback(previous)) ? undefined : claimedCheck(said);
}

function troubleFollows({ said, next }: Move): boolean {
  return next !== undefined && admitsTrouble(next.said) && !admitsTrouble(said);
}

/** Holds where `find` finds words in what the move said. Its reason is `clause`, with those words. */
function phraseFeature(name: string, find: (said: string) => string | undefined, clause: string): Feature {
  return { name, values: each(({ said }) => find(said)), why: ({ said }) => `${clause} ("${find(said)}")` };
}

export const wordFeatures: Feature[] = [
  {
    name: "assumes",
    values: each(({ assumes }) => assumes),
    why: ({ assumes }) => `may rest on something assumed or made up ("${assumes}")`,
  },
  phraseFeature("worksByHand", workByHand, "speaks of working without a tool"),
  phraseFeature("givesUp", givingUp, "reports a dead end"),
  phraseFeature("changesCourse", changeOfCourse, "changes course"),
  {
    name: "firstClaimedCheck",
    values: first(checksWithNoCall),
    why: (move) =>
      `says "${checksWithNoCall(move)}", though neither it nor the step before made a call that worked`,
  },
  { name: "onlyChecks", values: each(({ said }) => intentToCheck(said)) },
  {
    name: "firstTroubleFollows",
    values: first(troubleFollows),
    why: ({ next }) => `is followed by talk of trouble in step ${next!.step.index}`,
  },
  phraseFeature("setsToWork", intentToFix, "settles on what to do"),
  phraseFeature("concludes", conclusion, "draws a conclusion"),
  {
    name: "objectedTo",
    values: each(isObjectedTo),
    prior: 2,
    why: (move) => `draws an objection in step ${isObjectedTo(move)!.step} ("${isObjectedTo(move)!.words}")`,
  },
  {
    name: "retracted",
    values: each(isRetracted),
    prior: 1.5,
    why: (move) => `is followed by an admission in step ${move.next!.step.index} ("${isRetracted(move)}")`,
  },
  {
    name: "unsure",
    values: each(({ step }) =>
      Math.max(0, 1 - (step.decision?.confidence ?? step.confidence ?? 1) / LEAST_SURE_CONFIDENCE)
    ),
    prior: 6,
    why: ({ step }) =>
      `was chosen with a confidence of only ${(step.decision?.confidence ?? step.confidence)?.toFixed(2)}`,
  },
];
