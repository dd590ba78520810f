import assert from "node:assert/strict";
import { seededRandom, shuffled } from "../../lib/stats/random.ts";
import * as hc from "../../mod.ts";
import { conversation } from "../support/conversation.ts";
import { KINDS, shareInOwnKind, shopRuns } from "./shop.ts";

const runs = shopRuns();
const explanation = await hc.explain(runs);
const causeNamed = (pattern, { causes } = explanation) => causes.find(({ name }) => pattern.test(name));
const withoutOutcomes = (some) => some.map(({ outcome: _outcome, ...run }) => run);

Deno.test("each planted kind of mistake becomes one cause, named in plain words", async () => {
  assert.deepEqual(explanation.causes.map(({ name }) => name).sort(), [
    "Calls `issue_refund` without having called `get_customer`",
    "Calls `issue_refund` without the user's yes",
    "Gives a wrong figure in its answer, or leaves one out",
    "Never calls `send_email` after `issue_refund`",
    "Passes the wrong `amount` to `issue_refund`",
    "Passes the wrong `order_id` to `issue_refund`",
  ]);
  for (let seed = 1; seed <= 4; seed++) {
    const others = shopRuns({ seed, kinds: [...KINDS, "twice"] });
    assert.ok(shareInOwnKind(await hc.explain(others), others) >= 0.9, `seed ${seed}`);
  }
});

Deno.test("every failed run is in one cause or unexplained, and the result is plain JSON", async () => {
  for (const given of [runs, shopRuns({ tasks: 40, repeat: 2 }), shopRuns({ tasks: 5, repeat: 2 })]) {
    const result = await hc.explain(given);
    const placed = [...result.causes.flatMap((cause) => cause.runs), ...result.unexplained];
    const failed = given.filter(({ outcome }) => !outcome.success);
    assert.deepEqual(placed.map(({ trajectory }) => trajectory).sort(), failed.map(({ id }) => id).sort());
    assert.deepEqual(JSON.parse(JSON.stringify(result)), result);
  }
});

Deno.test("a member cites its step and the evidence, beside a passing run of its task", async () => {
  const cause = causeNamed(/wrong `amount`/);
  const loaded = await hc.loadTrajectories(runs);
  for (const { key, step, why, passing } of cause.runs) {
    const [run, other] = [key, passing.key].map((key) => loaded.find((each) => each.key === key));
    const [wrong, right] = [run.steps[step], other.steps[passing.step]].map(({ toolCalls }) =>
      toolCalls[0].input.amount
    );
    assert.equal(why, `It passes ${wrong} as \`amount\` to \`issue_refund\`; passing runs pass ${right}.`);
    assert.deepEqual([other.taskId, other.outcome.success], [run.taskId, true]);
  }
  assert.equal(cause.share.value, cause.runs.length / explanation.failed);
  assert.deepEqual(cause.agents.map(({ name }) => name).sort(), ["hasty", "steady"]);
  assert.ok(cause.tasks.length > 3);
});

Deno.test("a cause's share of spend is that of its runs", async () => {
  const priced = (await hc.loadTrajectories(runs)).map((run) => ({ ...run, totals: { cost: 0.5 } }));
  const { spend, runs: members } = (await hc.explain(priced)).causes[0];
  assert.deepEqual(spend, { cost: members.length * 0.5, share: members.length / runs.length });
});

Deno.test("a cause's motif finds the mistake in new runs with no outcome, and nothing in the others", async () => {
  const fresh = shopRuns({ seed: 9 });
  const motifs = JSON.parse(JSON.stringify(explanation.causes.map(({ motif }) => motif)));
  const { hits, errors } = await hc.scanMotif(withoutOutcomes(fresh), motifs);
  assert.deepEqual(errors, []);
  const failed = fresh.filter(({ outcome }) => !outcome.success).map(({ id }) => id);
  assert.deepEqual([...new Set(hits.map(({ trajectory }) => trajectory))], failed);
  for (const cause of explanation.causes) {
    const own = (await hc.scanMotif(runs, cause.motif)).hits;
    for (const { key, step } of cause.runs) {
      assert.ok(own.some((hit) => hit.key === key && hit.step === step), cause.name);
    }
  }
});

Deno.test("shuffled outcomes have almost no causes", async () => {
  let [explained, failed] = [0, 0];
  for (let seed = 1; seed <= 12; seed++) {
    const outcomes = shuffled(runs.map(({ outcome }) => outcome), seededRandom(seed));
    const result = await hc.explain(runs.map((run, at) => ({ ...run, outcome: outcomes[at] })));
    failed += result.failed;
    explained += result.failed - result.unexplained.length;
  }
  assert.ok(explained <= 0.02 * failed, `${explained} of ${failed}`);
});

Deno.test("a rule explains tasks that never passed, and holds on tasks that it has not seen", async () => {
  const always = { every: 5, kind: "final-sale" };
  const cause = causeNamed(/status/, await hc.explain(shopRuns({ tasks: 20, repeat: 5, always })));
  assert.deepEqual([cause.name, cause.basis, cause.runs.length], [
    "Calls `issue_refund` when `status` is final_sale",
    "rule",
    20,
  ]);
  assert.doesNotMatch(JSON.stringify(cause.motif), /final.sale/);
  assert.equal(cause.motif.name, "calls-issue-refund-when-status-rules-out");
  const unseen = shopRuns({ tasks: 40, repeat: 1, failing: 0, always }).slice(20);
  const { hits } = await hc.scanMotif(withoutOutcomes(unseen), cause.motif);
  assert.deepEqual(hits.map(({ trajectory }) => trajectory), [
    "run-1-20",
    "run-1-25",
    "run-1-30",
    "run-1-35",
  ]);
});

Deno.test("rules explain tasks that ran once, and mining proposes them too", async () => {
  const once = shopRuns({ tasks: 150, repeat: 1, kinds: ["unconfirmed", "no-email", "unverified"] });
  const result = await hc.explain(once);
  assert.deepEqual([result.contrasted, result.causes.length, shareInOwnKind(result, once)], [0, 3, 1]);
  const { candidates } = await hc.mineMotifs(
    shopRuns({ tasks: 90, repeat: 1, failing: 0, always: { every: 4, kind: "final-sale" } }),
  );
  assert.ok(
    [candidates[0].description, ...candidates[0].evidence.alike].includes(
      "Calls issue_refund when status is final_sale",
    ),
  );
});

function repeated(amount, success, make) {
  return Array.from(
    { length: amount },
    (_, n) => ({ id: `${success}-${n}`, outcome: { success }, ...make(n) }),
  );
}

const paying = (amount, result = "ok") => ["pay", { amount }, result];

Deno.test("a call that was refused and put right is no mistake", async () => {
  const { causes } = await hc.explain([
    ...repeated(8, true, () => ({ messages: conversation(paying(5), "Paid.") })),
    ...repeated(8, false, () => ({ messages: conversation(paying(50), "Paid.") })),
  ]);
  const hitsIn = async (...turns) =>
    (await hc.scanMotif(conversation(...turns), causes[0].motif)).hits.map(({ step }) => step);
  assert.deepEqual(await hitsIn(paying(50, "Error: too much"), paying("5.00"), "Paid."), []);
  assert.deepEqual(await hitsIn(paying(50, "Error: too much"), paying(49), "Paid."), [3]);
});

Deno.test("failures that are not the agent's, and the check's reasons, are causes of their own", async () => {
  const messages = conversation(paying(5), "Paid.");
  const loaded = await hc.loadTrajectories([
    ...repeated(9, true, () => ({ messages })),
    ...repeated(
      4,
      false,
      (n) => ({ messages, outcome: { success: false, reason: `ledger row ${n} was not closed` } }),
    ),
    ...repeated(2, false, (n) => ({ id: `slow-${n}`, messages, metadata: { ended: "timeout" } })),
    ...repeated(
      2,
      false,
      (n) => ({ id: `bare-${n}`, messages, outcome: { success: false, reason: "exit code 1" } }),
    ),
    { id: "outage", messages: conversation(""), outcome: { success: false } },
  ]);
  loaded.at(-1).steps[1].error = "529 overloaded";
  const { causes, unexplained } = await hc.explain(loaded);
  assert.deepEqual(causes.map(({ name, basis, runs }) => [name, basis, runs.length]), [
    ["The check says: ledger row … was not closed", "check", 4],
    ["The run timed out", "outside", 2],
    ["The model's provider gave an error", "outside", 1],
  ]);
  assert.deepEqual(unexplained.map(({ trajectory }) => trajectory), ["bare-0", "bare-1"]);
  const { hits } = await hc.scanMotif(withoutOutcomes(loaded), causes.map(({ motif }) => motif));
  assert.deepEqual(hits.map(({ trajectory }) => trajectory), ["slow-0", "slow-1", "outage"]);
});

Deno.test("a motif's hits are a cause, and its motif stands for that one", async () => {
  const stuck = conversation(...Array(4).fill(["search", { query: "x" }, "Error: index missing"]), "Done.");
  const given = [
    ...repeated(
      8,
      true,
      (n) => ({ taskId: `a${n}`, messages: conversation(["search", { query: "x" }], "Done.") }),
    ),
    ...repeated(8, false, (n) => ({ taskId: `b${n}`, messages: stuck })),
  ];
  const { causes: [cause, ...others] } = await hc.explain(given);
  assert.deepEqual([cause.basis, cause.runs.length, others], ["motif", 8, []]);
  assert.equal((await hc.scanMotif(given, cause.motif)).motifs[0].share.runs, 8);
});

Deno.test("a run that shares only its task's id is not held to that task's passing runs", async () => {
  const renumbered = shopRuns({ repeat: 1, failing: 1, kinds: ["wrong-amount"], seed: 5 })
    .map((run, at) => ({ ...run, taskId: `task-${(at + 1) % 12}` }));
  const cause = causeNamed(/wrong `amount`/, await hc.explain([...runs, ...renumbered]));
  assert.equal(cause.runs.filter(({ trajectory }) => trajectory.startsWith("run-5-")).length, 12);
});

Deno.test("a difference too rare to tell from chance is a lead, and no cause", async () => {
  const { causes, unexplained } = await hc.explain([
    ...repeated(2, true, () => ({ messages: conversation(paying(5), "Paid.") })),
    ...repeated(1, false, () => ({ messages: conversation(paying(50), "Paid.") })),
  ]);
  assert.deepEqual(causes, []);
  const { passing: _passing, ...lead } = unexplained[0].lead;
  assert.deepEqual(lead, {
    step: 1,
    why: "It passes 50 as `amount` to `pay`; passing runs pass 5.",
  });
});

Deno.test("a run that was cut short is not blamed for what it had yet to do", async () => {
  const lookUp = ["get_bill", {}, "5"];
  const loaded = await hc.loadTrajectories([
    ...repeated(9, true, () => ({ messages: conversation(lookUp, paying(5), "Paid.") })),
    ...repeated(6, false, () => ({ messages: conversation(lookUp, "That is for another day.") })),
    {
      id: "slow",
      messages: conversation(lookUp),
      metadata: { ended: "timeout" },
      outcome: { success: false },
    },
    { id: "outage", messages: conversation(lookUp, ""), outcome: { success: false } },
  ]);
  loaded.at(-1).steps.at(-1).error = "503 overloaded";
  const { causes } = await hc.explain(loaded);
  assert.deepEqual(causes.map(({ name, runs }) => [name, runs.length]).sort(), [
    ["Stops without calling `pay`", 6],
    ["The model's provider gave an error", 1],
    ["The run timed out", 1],
  ]);
  assert.equal((await hc.scanMotif(withoutOutcomes(loaded), causes[0].motif)).hits.length, 6);
});

Deno.test("a wrong value that comes of a skipped look-up is named with it", async () => {
  const { causes: [cause] } = await hc.explain([
    ...repeated(
      6,
      true,
      () => ({ messages: conversation(["get_bill", {}, "5"], ["renew", { days: 5 }, "ok"], "Done.") }),
    ),
    ...repeated(6, false, () => ({ messages: conversation(["renew", { days: 90 }, "ok"], "Done.") })),
  ]);
  assert.equal(cause.name, "Passes the wrong `days` to `renew`, having skipped `get_bill`");
  assert.equal(cause.motif.advice, "Get the facts with `get_bill` before you act or answer.");
});

Deno.test("rare cases of one mistake are named by their tools", async () => {
  const { causes } = await hc.explain(
    ["book", "cancel", "renew"].flatMap((tool) =>
      Array.from({ length: 9 }, (_, n) => ({
        id: `${tool}-${n}`,
        taskId: tool,
        messages: conversation(...Array(n ? 1 : 2).fill([tool, { id: 7 }, "ok"]), "Done."),
        outcome: { success: n > 0 },
      }))
    ),
  );
  assert.deepEqual(causes.map(({ name }) => name), ["Calls `book` or `cancel` or `renew` too many times"]);
});

Deno.test("a tool that opens or checks in something is an action, and one that opens a file is a look-up", async () => {
  const causeWith = async (tool) => {
    const runsOf = (success, zone) =>
      repeated(8, success, () => ({ messages: conversation([tool, { zone }, "ok"], "Done.") }));
    return (await hc.explain([...runsOf(true, 5), ...runsOf(false, 9)])).causes[0].motif.unlike[0].difference;
  };
  for (const tool of ["open_valve", "openTicket", "check_in"]) {
    assert.equal(await causeWith(tool), "wrong-argument");
  }
  assert.equal(await causeWith("open_file"), "wrong-lookup");
});

Deno.test("passing runs that write a file from a shell can be compared with failed ones", async () => {
  const writes = (path) => conversation(["bash", { command: `echo 1 > ${path}` }], "Done.");
  const { failed, contrasted } = await hc.explain([
    ...repeated(3, true, () => ({ taskId: "t", messages: writes("a.txt") })),
    ...repeated(2, false, () => ({ taskId: "t", messages: writes("b.txt") })),
  ]);
  assert.deepEqual([failed, contrasted], [2, 2]);
});

Deno.test("a check that printed nothing explains no run", async () => {
  const outcome = { success: false, reason: "The check failed, and printed nothing." };
  const { causes, unexplained } = await hc.explain(
    repeated(4, false, () => ({ messages: conversation("Done."), outcome })),
  );
  assert.deepEqual([causes.length, unexplained.length], [0, 4]);
});
