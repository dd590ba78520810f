import assert from "node:assert/strict";
import * as fc from "fast-check";
import { benjaminiHochberg } from "../../lib/stats/benjamini_hochberg.ts";
import { fisherTest } from "../../lib/stats/fisher.ts";
import { holm } from "../../lib/stats/holm.ts";
import { normalCdf, normalQuantile } from "../../lib/stats/normal.ts";
import { permutationTest } from "../../lib/stats/permutation.ts";
import { seededRandom } from "../../lib/stats/random.ts";
import { signFlipTest } from "../../lib/stats/sign_flip.ts";
import { studentQuantile } from "../../lib/stats/student.ts";

// Expected values are SciPy's.
function near(actual, expected, tolerance = 1e-5) {
  assert.ok(Math.abs(actual / expected - 1) < tolerance, `${actual} is not near ${expected}`);
}

Deno.test("the normal and t distributions are right, far into their tails", () => {
  for (const [z, chance] of [[-8, 6.22096e-16], [-3.5, 2.32629e-4], [-1, 0.158655], [2, 0.97725]]) {
    near(normalCdf(z), chance);
  }
  near(normalQuantile(0.975), 1.959964);
  near(normalQuantile(1e-6), -4.753424);
  for (const [degrees, t] of [[1, 12.7062], [2, 4.30265], [5, 2.57058], [39, 2.02269], [500, 1.96472]]) {
    near(studentQuantile(0.975, degrees), t);
  }
});

Deno.test("Fisher's test is exact, on one side and on two", () => {
  const [low, high] = [{ hits: 3, trials: 12 }, { hits: 10, trials: 14 }];
  near(fisherTest(low, high), 0.04718);
  near(fisherTest(low, high, { alternative: "greater" }), 0.02359);
  near(fisherTest(high, low, { alternative: "less" }), 0.02359);
  assert.equal(fisherTest({ hits: 0, trials: 0 }, high), 1);
});

Deno.test("the sign-flip test is exact for outcomes and for few pairs, and ignores ties", () => {
  near(signFlipTest([...Array(14).fill(-1), 1, 1, 0, 0]), 0.00418091);
  near(signFlipTest([1.5, -0.5, 2, 3, 0.25, 1, -1.25]), 0.203125);
  near(signFlipTest([0.1, 0.2, 0.3, 0.4, 0.5], { alternative: "greater" }), 1 / 32);
  assert.equal(signFlipTest([]), 1);
});

Deno.test("a sampled permutation test is near the exact one", () => {
  near(permutationTest([{ before: [1, 2, 3, 4, 2.5, 0], after: [3, 5, 6, 4.5, 2, 7] }]), 0.0368, 0.25);
});

Deno.test("with no effect, no form of the permutation test finds one too often", () => {
  const random = seededRandom(7);
  const skewed = (size) => Array.from({ length: size }, () => random() < 0.3 ? 0 : -Math.log(random()));
  for (const [strata, before, after] of [[30, 1, 1], [900, 1, 1], [1, 5, 25], [6, 3, 2], [1, 1500, 400]]) {
    const draw = () =>
      Array.from({ length: strata }, () => ({ before: skewed(before), after: skewed(after) }));
    const found = Array.from({ length: 200 }, () => permutationTest(draw(), { draws: 200 })).filter((p) =>
      p <= 0.05
    );
    assert.ok(found.length >= 2 && found.length <= 18, `${found.length} of 200 in ${strata} strata`);
  }
});

Deno.test("corrections keep the order given, and Holm's is the stricter", async () => {
  const rounded = (values) => values.map((value) => Number(value.toFixed(6)));
  assert.deepEqual(rounded(holm([0.01, 0.04, 0.03, 0.005, 0.5])), [0.04, 0.09, 0.09, 0.025, 0.5]);
  assert.deepEqual(rounded(benjaminiHochberg([0.01, 0.04, 0.03, 0.005, 0.5])), [
    0.025,
    0.05,
    0.05,
    0.025,
    0.5,
  ]);
  await fc.assert(
    fc.property(fc.array(fc.double({ min: 0, max: 1, noNaN: true })), (values) => {
      const [strict, loose] = [holm(values), benjaminiHochberg(values)];
      return values.every((p, at) =>
        p <= loose[at] + 1e-12 && loose[at] <= strict[at] + 1e-12 && strict[at] <= 1
      );
    }),
    { seed: 1 },
  );
});
