import { byScore, type Lead } from "../lead.ts";
import { featureRows, features } from "./features/all.ts";
import { acts } from "./moves.ts";
import type { Reading, Shape, TracedMove } from "./reading.ts";
import { chancesOf } from "./softmax.ts";
import { isAnswer } from "./traits.ts";
import trained from "./weights.json" with { type: "json" };

const REASONS = 3;
/** A feature that adds less than this to a move's sum is not worth a sentence. */
const WORTH_MENTIONING = 0.1;
const NO_SIGN = "No sign of a mistake was found in it: it ranks by its place and what it adds.";
const EXPLAINED = features.flatMap(({ why }, at) => why ? [at] : []);

/** For each feature by name, its weight in each shape of run. */
export type Weights = Record<string, Record<Shape, number>>;

/** What a move is, for when nothing about it stands out. */
function whatItDoes(move: TracedMove, reading: Reading): string {
  const { decision, toolCalls, role, name } = move.step;
  if (decision) return `decides ${decision.name}`;
  if (toolCalls.length) return `calls ${[...new Set(toolCalls.map(({ name }) => name))].join(", ")}`;
  if (role === "span") return `runs ${name ?? "a span"}`;
  if (isAnswer(move, reading)) return "holds the agent's closing answer";
  return acts(move) ? "acts through its text" : "makes no call";
}

function explain(move: TracedMove, reading: Reading, row: number[], weights: number[]): string {
  const gain = (at: number) => row[at] * weights[at];
  const strongest = EXPLAINED.filter((at) => gain(at) > WORTH_MENTIONING).sort((a, b) => gain(b) - gain(a));
  const clauses = new Set(strongest.flatMap((at) => features[at].why!(move, reading) ?? []));
  if (clauses.size) return [...clauses].slice(0, REASONS).map((clause) => `It ${clause}.`).join(" ");
  return `It ${whatItDoes(move, reading)}. ${NO_SIGN}`;
}

/** Every step of the agent with its share of the chance of being the cause, best first. */
export function rankOffline(reading: Reading, table: Weights = trained): Lead[] {
  const weights = features.map(({ name }) => table[name][reading.shape]);
  const rows = featureRows(reading);
  const chances = chancesOf(rows, weights);
  return byScore(reading.moves.map((move, at) => (
    { step: move.step.index, score: chances[at], why: explain(move, reading, rows[at], weights) }
  )));
}
