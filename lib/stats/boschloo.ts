import { fisherTest, type Rate } from "./fisher.ts";

/** With more trials than this on a side, Fisher's test loses little, and is far quicker. */
const MOST_TRIALS = 40;
const RATES = Array.from({ length: 99 }, (_, at) => (at + 1) / 100);

function binomial(trials: number, rate: number): number[] {
  const chances = [(1 - rate) ** trials];
  for (let hits = 1; hits <= trials; hits++) {
    chances.push(chances[hits - 1] * (trials - hits + 1) / hits * rate / (1 - rate));
  }
  return chances;
}

/**
 * Boschloo's exact test that the second rate is the lower: the greatest chance, under any one rate for both, of a
 * table that Fisher's test finds as extreme. On a few trials it has far more power than Fisher's own p-value.
 */
export function boschlooFall(first: Rate, second: Rate): number {
  const fisherOf = (before: number, after: number) =>
    fisherTest({ ...first, hits: before }, { ...second, hits: after }, { alternative: "less" });
  const observed = fisherOf(first.hits, second.hits);
  if (Math.max(first.trials, second.trials) > MOST_TRIALS) return observed;
  const extreme: [number, number][] = [];
  for (let before = 0; before <= first.trials; before++) {
    for (let after = 0; after <= second.trials && fisherOf(before, after) <= observed * (1 + 1e-9); after++) {
      extreme.push([before, after]);
    }
  }
  const chanceAt = (rate: number) => {
    const [old, now] = [binomial(first.trials, rate), binomial(second.trials, rate)];
    return extreme.reduce((chance, [before, after]) => chance + old[before] * now[after], 0);
  };
  return Math.min(observed, Math.max(...RATES.map(chanceAt)));
}
