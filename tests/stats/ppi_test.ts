import assert from "node:assert/strict";
import { mean } from "../../lib/stats/mean.ts";
import { predictionPoweredRate } from "../../lib/stats/ppi.ts";
import { seededRandom } from "../../lib/stats/random.ts";
import { wilson } from "../../lib/stats/wilson.ts";

const TRIALS = 1000;

function simulate({ rate, recall, falseAlarms, labels, others }) {
  const random = seededRandom(17);
  const draw = () => {
    const label = random() < rate;
    return { label, predicted: random() < (label ? recall : falseAlarms) };
  };
  const totals = { coverage: 0, width: 0, widthAlone: 0, bias: 0 };
  for (let trial = 0; trial < TRIALS; trial++) {
    const labelled = Array.from({ length: labels }, draw);
    const { value, low, high } = predictionPoweredRate(
      labelled,
      Array.from({ length: others }, () => draw().predicted),
    );
    assert.ok(0 <= low && low <= value && value <= high && high <= 1);
    const alone = wilson(labelled.filter(({ label }) => label).length, labels);
    totals.coverage += Number(low <= rate && rate <= high) / TRIALS;
    totals.width += (high - low) / TRIALS;
    totals.widthAlone += (alone.high - alone.low) / TRIALS;
    totals.bias += (value - rate) / TRIALS;
  }
  return totals;
}

const judges = {
  good: [0.95, 0.03],
  timid: [0.35, 0.04],
  blind: [0.5, 0.5],
  contrary: [0.1, 0.9],
  silent: [0, 0],
};

for (const [name, [recall, falseAlarms]] of Object.entries(judges)) {
  Deno.test(`the corrected rate of a ${name} judge is covered at 95%, with few labels or many`, () => {
    const coverages = [];
    for (const rate of [0.04, 0.2, 0.52]) {
      for (const [labels, others] of [[10, 200], [50, 30], [100, 400]]) {
        const { coverage, bias } = simulate({ rate, recall, falseAlarms, labels, others });
        coverages.push(coverage);
        // Counts are whole, so any interval for a rate dips below 95% at some rates.
        assert.ok(coverage >= 0.92 && Math.abs(bias) < 0.03, `${[rate, labels, others, coverage, bias]}`);
      }
    }
    assert.ok(mean(coverages) >= 0.945, `${coverages}`);
  });
}

Deno.test("a good judge narrows the interval, and a blind one costs almost nothing", () => {
  const sizes = { rate: 0.4, labels: 100, others: 1000 };
  const good = simulate({ ...sizes, recall: 0.95, falseAlarms: 0.03 });
  assert.ok(good.width < 0.6 * good.widthAlone);
  const blind = simulate({ ...sizes, recall: 0.5, falseAlarms: 0.5 });
  assert.ok(blind.width < 1.02 * blind.widthAlone);
});
