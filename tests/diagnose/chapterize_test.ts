import assert from "node:assert/strict";
import * as fc from "fast-check";
import { chapterize } from "../../mod.ts";

function runOfSizes(sizes) {
  const steps = sizes.map((tokens, index) => ({
    index,
    thread: 0,
    role: "assistant",
    text: "word".repeat(tokens),
    toolCalls: [],
  }));
  return { id: "sized", format: "test", steps, threads: [{}], tools: [], warnings: [] };
}

const sizes = fc.array(fc.integer({ min: 1, max: 300 }), { maxLength: 60 });
const budgets = fc.integer({ min: 1, max: 400 }).chain((tokens) =>
  fc.record({ tokens: fc.constant(tokens), overlap: fc.integer({ min: 0, max: tokens - 1 }) })
);
const holds = (check) =>
  fc.assert(
    fc.property(
      sizes,
      budgets,
      (sizes, budget) => check(chapterize(runOfSizes(sizes), budget), sizes, budget),
    ),
    { seed: 7, numRuns: 300 },
  );
const total = (sizes) => sizes.reduce((sum, size) => sum + size, 0);

Deno.test("every step lies in a chapter, and each chapter brings a new step", () =>
  holds((chapters, sizes) => {
    let covered = -1;
    for (const { first, last } of chapters) {
      assert.ok(first >= 0 && first <= covered + 1 && last > covered);
      covered = last;
    }
    assert.equal(covered, sizes.length - 1);
  }));

Deno.test("a chapter keeps to its budget, and an oversized step stands alone", () =>
  holds((chapters, sizes, budget) => {
    for (const { first, last, tokens } of chapters) {
      assert.equal(tokens, Math.min(total(sizes.slice(first, last + 1)), budget.tokens));
      if (last > first) assert.ok(total(sizes.slice(first, last + 1)) <= budget.tokens);
    }
  }));

Deno.test("a chapter repeats no more than the overlap, and ends only when full", () =>
  holds((chapters, sizes, budget) => {
    for (const [index, next] of chapters.slice(1).entries()) {
      const { last, tokens } = chapters[index];
      assert.ok(total(sizes.slice(next.first, last + 1)) <= budget.overlap);
      assert.ok(tokens + sizes[last + 1] > budget.tokens);
    }
  }));

Deno.test("chapters fall where a hand calculation says", () => {
  assert.deepEqual(chapterize(runOfSizes([40, 40, 20, 50, 500, 10]), { tokens: 100, overlap: 25 }), [
    { first: 0, last: 2, tokens: 100 },
    { first: 2, last: 3, tokens: 70 },
    { first: 4, last: 4, tokens: 100 },
    { first: 5, last: 5, tokens: 10 },
  ]);
});

Deno.test("chapters keep to the run's focus, with its own step numbers", () => {
  const run = { ...runOfSizes([5, 5, 5, 5]), focus: { first: 1, last: 2 } };
  assert.deepEqual(chapterize(run), [{ first: 1, last: 2, tokens: 10 }]);
});

Deno.test("a budget that cannot work is refused by name", () => {
  const run = runOfSizes([5]);
  assert.throws(() => chapterize(run, { tokens: 0 }), /tokens must be a finite number of 1 or more/);
  assert.throws(() => chapterize(run, { tokens: 10, overlap: 10 }), /overlap must be less than/);
  assert.throws(() => chapterize("log.jsonl"), /takes a run/);
});
