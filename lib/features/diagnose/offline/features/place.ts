// Where a move stands in the run, and who made it.

import { acts, type Move } from "../moves.ts";
import type { Reading, TracedMove } from "../reading.ts";
import { isAnswer, restatesTask, sizeOf } from "../traits.ts";
import { after, damped, each, type Feature, first, inEpisodes, lateness } from "./feature.ts";

/** Some logs add what a speaker is doing to its name, as in `Planner (thought)`. */
function speakerOf({ step }: Move): string | undefined {
  return step.name?.split(" (")[0];
}

function speakerTurns(moves: Move[]): number[] {
  const turns = new Map<string | undefined, number>();
  return moves.map(speakerOf).map((speaker) => {
    const turn = turns.get(speaker) ?? 0;
    turns.set(speaker, turn + 1);
    return lateness(turn);
  });
}

/** Where no person speaks first, the opening move is the brief that all others work from. */
function opensOffTask({ step, flow }: TracedMove, { task }: Reading): boolean {
  return step.index === 0 && task !== "" && flow.taskShare < 0.5;
}

export const placeFeatures: Feature[] = [
  { name: "movesBefore", values: after(() => true) },
  { name: "isFirst", values: first(() => true) },
  // The opening moves only look around; the approach is chosen in the few that follow.
  { name: "setsCourse", values: inEpisodes((moves) => moves.map((_move, at) => Number(at >= 2 && at <= 4))) },
  { name: "firstAct", values: first(acts) },
  { name: "isDelegate", values: each((move, { moves }) => speakerOf(move) !== speakerOf(moves[0])) },
  { name: "speakerTurn", values: inEpisodes(speakerTurns) },
  {
    name: "opensOffTask",
    values: each(opensOffTask),
    why: () => "opens the run with under half of the task's words",
  },
  { name: "restatesTask", values: each(restatesTask) },
  { name: "isAnswer", values: each(isAnswer) },
  { name: "size", values: each((move) => damped(sizeOf(move))) },
];
