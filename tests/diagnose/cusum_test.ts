import assert from "node:assert/strict";
import * as fc from "fast-check";
import { cusum } from "../../mod.ts";

const whole = (min, max) => fc.integer({ min, max });

Deno.test("the sums are those of a hand calculation", () => {
  const { sums, alarm, onset } = cusum([1, 0.9, 0.5, 0.5, 1, 0.4]);
  assert.deepEqual({ sums, alarm, onset }, { sums: [0, 0, 0.3, 0.6, 0.4, 0.8], alarm: 3, onset: 2 });
});

Deno.test("a shifted series raises its alarm where a hand calculation says", () =>
  fc.assert(
    fc.property(whole(0, 30), whole(-50, 50), whole(0, 9), whole(1, 9), whole(0, 40), (...drawn) => {
      // In tenths, so that the calculation by hand is exact and the one under test is not.
      const [steady, level, slack, excess, threshold] = drawn;
      const shifted = (sign) =>
        [...Array(steady).fill(level), ...Array(50).fill(level + sign * (slack + excess))].map((n) => n / 10);
      const options = { target: level / 10, slack: slack / 10, threshold: threshold / 10 };
      const expected = steady + Math.floor(threshold / excess);
      assert.equal(cusum(shifted(-1), options).alarm, expected);
      assert.equal(cusum(shifted(-1), options).onset, steady);
      assert.equal(cusum(shifted(1), { ...options, direction: "rise" }).alarm, expected);
      assert.equal(cusum(shifted(1), options).alarm, null);
    }),
    { seed: 7, numRuns: 500 },
  ));

Deno.test("noise within the slack never adds up", () =>
  fc.assert(
    fc.property(fc.array(fc.double({ min: 0.8, max: 2, noNaN: true })), (values) => {
      assert.deepEqual(cusum(values).sums, values.map(() => 0));
    }),
    { seed: 7 },
  ));

Deno.test("an empty series has no alarm", () => {
  assert.deepEqual([cusum([]).sums, cusum([]).alarm], [[], null]);
});

Deno.test("a value or setting that is no number is refused by name", () => {
  assert.throws(() => cusum([1, NaN]), /value at index 1 must be a finite number, not NaN/);
  assert.throws(() => cusum(["1"]), /not the text "1"/);
  assert.throws(() => cusum({ health: [1] }), /takes a list of numbers/);
  assert.throws(() => cusum([1], { slack: -1 }), /slack must be a finite number of 0 or more/);
  assert.throws(() => cusum([1], { direction: "up" }), /"fall" or "rise", not this string/);
});
