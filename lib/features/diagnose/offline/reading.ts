import { builtinMotifs } from "../../../../motifs/mod.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { scanRun } from "../../../motif/scan_run.ts";
import { type Action, actionOf } from "../../../signals/mod.ts";
import { type Flow, traceFlow } from "./flow.ts";
import { acts, type Move, movesOf } from "./moves.ts";
import { assumption } from "./wording.ts";

/** A sign-off such as `TERMINATE` is shorter than this, and says nothing. */
const BRIEF_CHARACTERS = 40;

export interface TracedMove extends Move {
  flow: Flow;
  /** Its words that tell of something assumed or made up. */
  assumes?: string;
}

/** Kinds of run: coding, serving a customer, research, a team of peers, a managed team. Each has its own weights. */
export const SHAPES = ["workshop", "service", "research", "team", "managed"] as const;
export type Shape = typeof SHAPES[number];

/** All that the offline judge knows of a run. It holds nothing of the run's name, format or outcome. */
export interface Reading {
  task: string;
  shape: Shape;
  moves: TracedMove[];
  /** The moves by piece of work. A coding session has one for each request; any other run is one. */
  episodes: TracedMove[][];
  /** The agent's last words. */
  ending?: Move;
}

function isWorkOnFiles({ command, writes }: Action): boolean {
  return command !== undefined || writes.length > 0;
}

function shapeOf(moves: readonly Move[]): Shape {
  const actions = moves.flatMap(({ actions }) => actions);
  if (actions.some(isWorkOnFiles)) return "workshop";
  const opening = moves[0]?.step;
  // Peers start from a brief of their own; a manager takes the task from a person and hands out its parts.
  if (opening?.index === 0 && opening.role === "assistant" && opening.name) return "team";
  const speakers = new Set(moves.flatMap(({ step }) => step.role === "assistant" ? [step.name] : []));
  if (speakers.size > 1) return "managed";
  const converses = moves.filter(({ reply, did }) => reply && !did).length > 1;
  return converses || actions.some(({ changes }) => changes) ? "service" : "research";
}

function byRequest(moves: TracedMove[]): TracedMove[][] {
  const episodes: TracedMove[][] = [[]];
  for (const move of moves) {
    episodes.at(-1)!.push(move);
    if (move.reply && move.step.thread === 0 && !acts(move)) episodes.push([]);
  }
  return episodes;
}

/**
 * Agents that act only in their replies' text are read by that text, which holds more than the calls taken from it.
 * A lone agent that runs commands or edits files keeps its calls, as any coding agent does.
 */
function withProseAsWritten(run: Trajectory): Trajectory {
  const calls = run.steps.flatMap(({ toolCalls }) => toolCalls);
  if (calls.length === 0 || !calls.every(({ inText }) => inText)) return run;
  const isTeam = run.steps.some(({ role, name }) => role === "assistant" && name !== undefined);
  if (!isTeam && calls.map(actionOf).some(isWorkOnFiles)) return run;
  return { ...run, steps: run.steps.map((step) => ({ ...step, toolCalls: [] })) };
}

export function readRun(loaded: Trajectory, disabledMotifs: readonly string[] = []): Reading {
  const run = withProseAsWritten(loaded);
  const motifs = builtinMotifs.filter(({ name }) => !disabledMotifs.includes(name));
  const moves = movesOf(run, scanRun(loaded, motifs).hits);
  const ending = moves.findLast(({ said, did }) => said.length + did.length > BRIEF_CHARACTERS) ??
    moves.at(-1);
  const flows = traceFlow(run, moves, ending);
  const traced = moves.map((move, at) =>
    Object.assign(move, { flow: flows[at], assumes: assumption(move.said) ?? assumption(move.did) })
  );
  const shape = shapeOf(moves);
  const episodes = shape === "workshop" ? byRequest(traced) : [traced];
  return { task: run.task ?? "", shape, ending, moves: traced, episodes };
}
