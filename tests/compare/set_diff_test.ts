import assert from "node:assert/strict";
import { seededRandom } from "../../lib/stats/random.ts";
import { diffDecisions, labelRuns, loadTrajectories, toHtml } from "../../mod.ts";
import { cliCommand, hindcast } from "../support/cli.ts";
import { conversation } from "../support/conversation.ts";
import { asLines, tempFolder } from "../support/folder.ts";
import { testNeeding } from "../support/needs.ts";
import { chat, corpus, decided, picks, withOutcomes } from "./support.ts";

const run = await chat(["search"], "Done.");
const measureOf = ({ measures }, name) => measures.find((measure) => measure.name === name);
const copies = (count, make) =>
  Array.from({ length: count }, (_, at) => ({ ...make(at), taskId: `task-${at}` }));

/** The share of trials that look material once the two sides of each task are swapped at random. */
async function falseAlarms(before, after, trials) {
  const random = seededRandom(11);
  const pairs = before.map((old) => [old, after.find(({ taskId }) => taskId === old.taskId)]);
  const alarms = await Array.fromAsync({ length: trials }, async () => {
    const swapped = pairs.map((pair) => random() < 0.5 ? pair : pair.toReversed());
    return (await diffDecisions(swapped.map(([old]) => old), swapped.map(([, now]) => now))).material;
  });
  return alarms.filter(Boolean).length / trials;
}

Deno.test("less success is a regression, more is a change, and a little less is noise", async () => {
  const [good, bad, near] = ["111111111111", "110000000000", "111111111000"].map((marks) =>
    withOutcomes(run, marks)
  );
  const verdict = async (before, after) =>
    [await diffDecisions(before, after)].flatMap((diff) => [diff.material, diff.regression]);
  assert.deepEqual([await verdict(good, bad), await verdict(bad, good), await verdict(good, near)], [[
    true,
    true,
  ], [
    true,
    false,
  ], [false, false]]);

  const diff = await diffDecisions(good, bad.toReversed());
  const { p, effect } = measureOf(diff, "success");
  assert.ok(Math.abs(p - 2 / 2 ** 10) < 1e-12);
  assert.ok(effect.low < -10 / 12 && -10 / 12 < effect.high && effect.high < 0);
  assert.deepEqual([diff.tasks, diff.worseTasks.length], [12, 10]);
  assert.deepEqual(JSON.parse(JSON.stringify(diff)), diff);
});

Deno.test("repeats of one task are compared run by run", async () => {
  const repeats = (marks) => withOutcomes(run, marks, () => "only");
  assert.equal((await diffDecisions(repeats("11111"), repeats("00000"))).regression, true);
  assert.equal((await diffDecisions(repeats("11111"), repeats("11100"))).material, false);
});

Deno.test("a different mix of easy and hard tasks is no change, and unmatched tasks are named", async () => {
  const set = (easy, hard) =>
    withOutcomes(run, "1".repeat(easy) + "0".repeat(hard), (at) => at < easy ? "easy" : "hard");
  const diff = await diffDecisions(set(30, 3), [...set(3, 30), ...withOutcomes(run, "000", () => "new")]);
  assert.equal(diff.material, false);
  assert.match(diff.notes.join(), /0 old runs and 3 new runs/);
});

Deno.test("small sets say what they could not show", async () => {
  const notes = async (before, after) =>
    (await diffDecisions(withOutcomes(run, before), withOutcomes(run, after))).notes.join();
  assert.match(await notes("111", "000"), /too small to show any change in success/);
  assert.match(await notes("1".repeat(20), "1".repeat(20)), /less than about 35 points/);
});

Deno.test("more error-level mistakes are a regression, even where every run already had one", async () => {
  const motifs = {
    name: "sorry",
    description: "",
    severity: "error",
    detect: ({ text }) => text === "Sorry.",
  };
  const [none, once, often] = await Promise.all(
    [["Hi."], ["Sorry."], ["Sorry.", "Sorry."]].map((turns) => chat(...turns)),
  );
  const diff = (before, after, given = motifs) =>
    diffDecisions(copies(12, () => before), copies(12, () => after), { motifs: given });
  assert.equal((await diff(none, once)).changes[0].example.step, 1);
  assert.deepEqual(
    [await diff(none, once), await diff(once, often), await diff(once, none)].map((each) => each.regression),
    [
      true,
      true,
      false,
    ],
  );
  assert.equal((await diff(none, once, { ...motifs, severity: "warning" })).regression, false);
});

Deno.test("tokens are a regression only against a budget, and time alone is not even material", async () => {
  const using = (factor) =>
    copies(20, (at) => ({ ...run, totals: { usage: { input: factor * (100 + at), output: 0 } } }));
  const diff = (budget) => diffDecisions(using(2), using(3), { budget });
  assert.deepEqual([(await diff()).material, (await diff()).regression], [true, false]);
  assert.ok(Math.abs(measureOf(await diff(), "tokens").effect.value - 1.5) < 1e-9);
  assert.deepEqual([(await diff({ tokens: 0.2 })).regression, (await diff({ tokens: 0.6 })).regression], [
    true,
    false,
  ]);
  await assert.rejects(diff({ token: 0.2 }), /budget/);

  const lasting = (end) =>
    copies(20, () => ({ ...run, steps: run.steps.map((step) => ({ ...step, start: 0, end })) }));
  assert.equal((await diffDecisions(lasting(10), lasting(30))).material, false);
  assert.equal((await diffDecisions(lasting(10), lasting(30), { budget: { time: 1 } })).regression, true);
});

Deno.test("shares of tools and of recorded choices are compared, whatever their names", async () => {
  const names = async (before, after) => {
    const [old, now] = await Promise.all([before, after]);
    return (await diffDecisions(copies(14, () => old), copies(14, () => now))).changes.map(({ name }) => name)
      .sort();
  };
  assert.deepEqual(await names(chat(["constructor"], "Hi."), chat(["__proto__"], "Hi.")), [
    "__proto__",
    "constructor",
  ]);
  assert.deepEqual(await names(decided(picks("ab")), decided(picks("ac"))), ["pick: b", "pick: c"]);
});

Deno.test("sets that differ only by chance are rarely material", async () => {
  const random = seededRandom(2);
  const noisy = async (at) => {
    const turns = Array.from(
      { length: 1 + random() * 9 },
      (_, step) => [`tool${Math.floor(random() ** 2 * 9)}`, { step }],
    );
    const totals = { cost: Math.exp(3 * random()) };
    return {
      ...await chat(...turns, "Over."),
      totals,
      taskId: `task-${at}`,
      outcome: { success: random() < 0.6 },
    };
  };
  const set = () => Promise.all(Array.from({ length: 24 }, (_, at) => noisy(at)));
  assert.ok(await falseAlarms(await set(), await set(), 200) <= 0.05);
});

Deno.test("an empty side is refused", async () => {
  await assert.rejects(diffDecisions([run], []), /new side of the diff has no runs/);
});

testNeeding(
  "shared",
  "on tau2 the base model is a regression from the fine-tuned one, and not the reverse",
  async () => {
    const load = (model) => loadTrajectories(corpus("tau-bench", `tau2-telecom-solo.${model}.json.gz`));
    const [tuned, base] = [await load("gpt-4.1-finetuned"), await load("gpt-4.1")];
    const { regression, changes: [first] } = await diffDecisions(tuned, base);
    assert.deepEqual([regression, first.name, first.p.toFixed(4)], [true, "success", "0.0013"]);
    assert.equal((await diffDecisions(base, tuned)).regression, false);
    assert.ok(await falseAlarms(tuned, base, 100) <= 0.05);
  },
);

Deno.test("a trace that now crashes is a regression, though no run has a judged outcome", async () => {
  const finished = await decided(picks("ab"));
  const crashed = {
    ...finished,
    outcome: { success: false },
    steps: finished.steps.with(0, { ...finished.steps[0], error: "KeyError" }),
  };
  for (const size of [1, 10]) {
    const [good, bad] = [finished, crashed].map((each) => copies(size, () => each));
    const { regression, unchecked } = await diffDecisions(bad, good);
    assert.deepEqual([(await diffDecisions(good, bad)).regression, regression, unchecked], [
      true,
      false,
      undefined,
    ]);
  }
});

Deno.test("a side with no outcomes is reported once, whichever side it is", async () => {
  const [judged, unjudged] = [withOutcomes(run, "111100"), copies(6, () => run)];
  const said = async (before, after) => {
    const { unchecked, notes } = await diffDecisions(before, after);
    return [unchecked ?? [], notes].flat().filter((note) => /outcomes/.test(note)).join("\n");
  };
  assert.match(await said(judged, unjudged), /^The old side has outcomes and the new side has none.*$/);
  assert.match(await said(unjudged, judged), /^Success was not compared.*$/);
});

Deno.test("folders give the same diff from workers and the index as their loaded runs do", async () => {
  using folder = tempFolder({ ".hindcast/config.yaml": "" });
  const options = { cwd: folder.path };
  for (let at = 0; at < 600; at++) {
    folder.write(`old/${at % 2}/${at >> 1}.json`, conversation(["search"], "Done."));
    if (at < 80) folder.write(`new/${at}.json`, conversation(...Array(3).fill(["search"]), "Done."));
  }
  for (const success of [true, false]) {
    await labelRuns("new", { success, taskId: "search" }, options);
    const loaded = [await loadTrajectories("old", options), await loadTrajectories("new", options)];
    assert.deepEqual(await diffDecisions("old", "new", options), await diffDecisions(...loaded));
  }
});

Deno.test("a change in confidence reads the same in the chart and in the table", async () => {
  const side = async (level) => {
    const runs = await Promise.all(
      Array.from({ length: 12 }, (_, at) => decided([["pick", "a", level + at / 997]])),
    );
    return copies(12, (at) => ({ ...runs[at], id: `run-${at}` }));
  };
  const page = await toHtml(await diffDecisions(await side(0.9), await side(0.587)));
  const [charts, tables] = [/<svg[^]*?<\/svg>/g, /<table[^]*?<\/table>/g].map((part) =>
    page.match(part).join()
  );
  for (const shown of [charts, tables]) assert.match(shown, /-0\.31 \(-0\.31 to -0\.31\)/);
});

Deno.test("runs from a pipe are compared and saved, though they cannot be read again for causes", async () => {
  const lines = (marks) => asLines(withOutcomes(run, marks));
  using folder = tempFolder({ "good.jsonl": lines("111111111111"), "bad.jsonl": lines("000000000000") });
  const script = '"$@" baseline save <(cat bad.jsonl) && "$@" diff <(cat good.jsonl) <(cat bad.jsonl) --json';
  const { stdout, stderr } = await new Deno.Command("bash", {
    args: ["-c", script, "bash", ...cliCommand],
    cwd: folder.path,
  }).output();
  const text = (bytes) => new TextDecoder().decode(bytes);
  assert.match(text(stdout), /"regression": ?true/, text(stderr));
});

Deno.test("a gate that fails on something else still says that success was not checked", async () => {
  const looping = await chat(...Array(5).fill(["search"]), "Done.");
  using folder = tempFolder({
    "old.jsonl": asLines(withOutcomes(run, "111111111111")),
    "new.jsonl": asLines(copies(12, (at) => ({ ...looping, id: `run-${at}` }))),
  });
  const args = ["diff", "old.jsonl", "new.jsonl", "--strict", "--markdown", "summary.md"];
  const { code, stderr } = await hindcast(args, { cwd: folder.path });
  assert.equal(code, 1, stderr);
  assert.equal(Deno.readTextFileSync(`${folder.path}/summary.md`).match(/has (no )?outcomes/g)?.length, 1);
});
