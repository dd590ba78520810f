import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as hc from "../../mod.ts";
import { shopRuns } from "./shop.ts";

/** Task 0 has the mistake in every run, so no new run shows how it should go. */
const withDeadTask = (kind, more = {}) =>
  shopRuns({ seed: 2, failing: 0, always: { every: 12, kind }, ...more });

const withReasons = (runs) =>
  runs.map((run) => ({
    ...run,
    outcome: { ...run.outcome, ...!run.outcome.success && { reason: "ledger differs" } },
  }));

async function saved(runs) {
  const folder = await Deno.makeTempDir();
  const { path } = await hc.saveBaseline(runs, { out: `${folder}/main.json` });
  return { path, [Symbol.asyncDispose]: () => Deno.remove(folder, { recursive: true }) };
}

Deno.test("a baseline says why a task that never passes now fails, and holds no value of a run", async () => {
  await using baseline = await saved(shopRuns({ failing: 0 }));
  assert.doesNotMatch(readFileSync(baseline.path, "utf8"), /W4100|example\.com|20\.5\b/);
  for (
    const [kind, name, step] of [
      ["wrong-amount", "Passes the wrong `amount` to `issue_refund`", /issue_refund/],
      ["unconfirmed", "Calls `issue_refund` without the user's yes", /issue_refund/],
      ["twice", "Calls `issue_refund` too many times", /issue_refund/],
      ["no-email", "Stops without calling `send_email`", /I refunded/],
      ["unverified", "Skips the look-up with `get_customer`", /issue_refund/],
    ]
  ) {
    const now = withReasons(withDeadTask(kind));
    const diff = await hc.diffDecisions(baseline.path, now);
    assert.deepEqual(diff.causes.map(({ name, runs, before }) => [name, runs, before]), [[name, 10, 0]]);
    assert.equal(diff.worseTasks[0].cause, name);
    const { example } = diff.causes[0];
    assert.match(
      JSON.stringify(now.find(({ id }) => id === example.trajectory).messages[example.step]),
      step,
    );
    assert.match(await hc.toJunit(diff), /task-0 fell .*_.*The check says: ledger differs/);
  }
});

Deno.test("a dead task joins the cause that other tasks show, and old runs serve as a baseline does", async () => {
  const now = withDeadTask("wrong-amount", { failing: 0.3, kinds: ["wrong-amount"] });
  const { causes } = await hc.diffDecisions(shopRuns({ failing: 0 }), now);
  assert.deepEqual(causes.map(({ runs }) => runs), [now.filter(({ outcome }) => !outcome.success).length]);
});

Deno.test("what the old runs had too is not called new, though it was no cause among them", async () => {
  const old = withReasons(shopRuns({ kinds: ["wrong-amount"] }));
  await using baseline = await saved(old);
  const now = shopRuns({ seed: 2, failing: 0 }).map((run) => ({
    ...run,
    outcome: { success: run.taskId !== "task-0" },
  }));
  const { causes } = await hc.diffDecisions(baseline.path, withReasons(now), { causes: true });
  assert.deepEqual(causes.map(({ name, before }) => [name, before]), [
    ["The check says: ledger differs", old.filter(({ outcome }) => !outcome.success).length],
  ]);
});
