// The quick ways that a scan takes give what the plain ways do.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { linesOf } from "../../lib/load/lines.ts";
import { CallIndex } from "../../lib/model/call_index.ts";
import { sumsOf } from "../../lib/signals/amounts.ts";

const check = (...given) => fc.assert(fc.property(...given), { seed: 1, numRuns: 60 });

Deno.test("an index of calls gives the latest of each id, however far back", () => {
  const action = fc.tuple(fc.boolean(), fc.nat(20).map(String));
  check(fc.array(action, { minLength: 80, maxLength: 120 }), (actions) => {
    const [index, plain] = [new CallIndex(), new Map()];
    for (const [at, [sets, id]] of actions.entries()) {
      if (sets) [index, plain].forEach((each) => each.set(id, at));
      else assert.equal(index.get(id), plain.get(id));
    }
  });
});

Deno.test("the sums of some amounts are those of their subsets", () => {
  check(fc.array(fc.nat(30), { maxLength: 5 }), fc.boolean(), (parts, subtracts) => {
    const signs = subtracts ? [0, 1, -1] : [0, 1];
    const sums = parts.reduce((sums, part) => sums.flatMap((sum) => signs.map((sign) => sum + sign * part)), [
      0,
    ]);
    const isSum = sumsOf(parts, subtracts);
    for (let amount = -151; amount <= 151; amount += 0.5) assert.equal(isSum(amount), sums.includes(amount));
  });
});

Deno.test("lines are whole across windows, in ASCII or not", () => {
  const line = fc.tuple(fc.constantFrom("a", "a", "a", "é", "漢"), fc.nat(40_000)).map(([letter, length]) =>
    letter.repeat(length)
  );
  check(fc.array(line, { maxLength: 6 }), (lines) => {
    const expected = lines.map((text, at) => ({ text, number: at + 1 })).filter(({ text }) => text);
    assert.deepEqual([...linesOf([Buffer.from(lines.join("\n"))])], expected);
  });
});
