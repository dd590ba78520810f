import { type Shape, SHAPES } from "../../lib/features/diagnose/offline/reading.ts";
import { chancesOf } from "../../lib/features/diagnose/offline/softmax.ts";
import { sum } from "../../lib/stats/mean.ts";

/** How far a shared weight is expected to lie from its prior, and one shape's weight from the shared one. */
const SHARED_SPREAD = 0.5;
const OWN_SPREAD = 0.3;
const ROUNDS = 300;
const STEP = 0.05;

/** One labelled run: a row of feature values for each of the agent's steps, and how much its labels blame each. */
export interface Example {
  shape: Shape;
  rows: number[][];
  blame: number[];
}

/** Numbers that Adam's gradient descent moves, each held near its centre by a normal prior. */
class Parameters {
  readonly values: number[];
  readonly slopes: number[];
  #momentum: number[];
  #energy: number[];

  constructor(private readonly centres: number[], private readonly spread: number) {
    this.values = [...centres];
    [this.slopes, this.#momentum, this.#energy] = [0, 1, 2].map(() => centres.map(() => 0));
  }

  descend(round: number): void {
    this.slopes.forEach((fromData, at) => {
      const slope = fromData + (this.values[at] - this.centres[at]) / this.spread ** 2;
      this.#momentum[at] = 0.9 * this.#momentum[at] + 0.1 * slope;
      this.#energy[at] = 0.99 * this.#energy[at] + 0.01 * slope ** 2;
      const scale = Math.sqrt(this.#energy[at] / (1 - 0.99 ** round)) + 1e-9;
      this.values[at] -= STEP * (1 - round / ROUNDS) * this.#momentum[at] / scale;
    });
    this.slopes.fill(0);
  }
}

/** The most probable weights of a softmax over each run's steps: for each shape, shared weights plus its own. */
export function fit(examples: Example[], priors: number[]): Record<Shape, number[]> {
  const shared = new Parameters(priors, SHARED_SPREAD);
  const own = new Map(SHAPES.map((shape) => [shape, new Parameters(priors.map(() => 0), OWN_SPREAD)]));
  const weightsOf = (shape: Shape) => own.get(shape)!.values.map((value, at) => value + shared.values[at]);
  for (let round = 1; round <= ROUNDS; round++) {
    for (const { shape, rows, blame } of examples) {
      const { slopes } = own.get(shape)!;
      const total = sum(blame);
      chancesOf(rows, weightsOf(shape)).forEach((chance, row) => {
        const excess = chance * total - blame[row];
        rows[row].forEach((value, at) => slopes[at] += excess * value);
      });
    }
    for (const parameters of own.values()) {
      parameters.slopes.forEach((slope, at) => shared.slopes[at] += slope);
      parameters.descend(round);
    }
    shared.descend(round);
  }
  return Object.fromEntries(SHAPES.map((shape) => [shape, weightsOf(shape)])) as Record<Shape, number[]>;
}
