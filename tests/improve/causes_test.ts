import assert from "node:assert/strict";
import { explain, improve, loadTrajectory } from "../../mod.ts";
import { scripted } from "../replay/support.ts";
import { calls, result, says, system, tool, user } from "../wire/support.ts";

const tools = ["find_bed", "find_sensor", "read_moisture", "open_valve"].map(tool);
const BEDS = ["basil", "fern", "rose", "kale", "mint", "leek"];

/** A run of an agent that waters a bed, with each call as its name and its arguments. */
async function runOf(bed, id, path, outcome) {
  const steps = path.flatMap(([name, input], at) => [calls(`c${at}`, name, input), result(`c${at}`, "ok")]);
  const messages = [system("You water beds."), user(`Water the ${bed}.`), ...steps, says(`Done, ${id}.`)];
  return { ...await loadTrajectory({ messages, tools }), id: `${bed}-${id}`, taskId: bed, outcome };
}

const [find, sensor, measure] = [["find_bed"], ["find_sensor"], ["read_moisture"]];
const open = (amount) => ["open_valve", { amount }];
const [passed, failed] = [{ success: true }, { success: false }];
const runsOf = (...tries) =>
  Promise.all(BEDS.flatMap((bed) => tries.map(([path, outcome], id) => runOf(bed, id, path, outcome))));
const options = { model: "openai:m", save: false, seed: 1 };

/** Follows the passing path if it is told of the sensor, but like any model sees no point in that once it has watered. */
function modelOf(path) {
  return scripted((_, __, { messages }) => {
    const made = messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.function.name));
    if (made.includes("open_valve")) return says("Done.");
    const known = messages[0].content.includes("read_moisture") ? path : [find, open(2000)];
    return calls("fresh", ...known.find(([name]) => !made.includes(name)));
  });
}

for (const path of [[find, measure, open(2000)], [find, sensor, measure, open(2000)]]) {
  Deno.test(`a call that was never made is replayed where it was due, on a path of ${path.length} calls`, async () => {
    const skips = [[find, open(2000)], failed];
    const runs = await runsOf([path, passed], [path, passed], skips, skips);
    const [found] = (await explain(runs)).causes;
    const never = { name: "never", description: "Never measures", never: { tool: "read_moisture" } };
    const { best, fixes, steps, notes } = await improve(runs, { ...found, motif: never }, {
      ...options,
      fetch: modelOf(path),
    });
    assert.equal(best.fix.appendSystem.includes("Call `read_moisture` before you call `open_valve`."), true);
    assert.deepEqual([...new Set(steps.map(({ step }) => step))], [4]);
    assert.ok(!fixes.some(({ name }) => name.startsWith("contrast") && path.length === 3));
    assert.match(notes.join(), /Passing runs call read_moisture before open_valve/);
  });
}

Deno.test("a missed call that passing runs make in any order is replayed at the end", async () => {
  const skips = [[find, open(2000)], failed];
  const runs = await runsOf(
    [[find, measure, open(2000)], passed],
    [[find, open(2000), measure], passed],
    skips,
    skips,
  );
  const { steps } = await improve(runs, { ...options, dryRun: true });
  const never = { name: "never", description: "Never measures", never: { tool: "read_moisture" } };
  const { notes } = await improve(runs, never, { ...options, dryRun: true });
  assert.match(notes.join(), /replayed at the last reply/);
  assert.deepEqual([...new Set(steps.map(({ step }) => step))], [6]);
});

Deno.test("a wrong argument is replayed only where that call was due, and its edits name the argument", async () => {
  const [right, wrong] = [[[find, measure, open(2000)], passed], [[find, measure, open(2)], failed]];
  const runs = await runsOf(right, right, wrong, wrong);
  const [found] = (await explain(runs)).causes;
  const cause = { ...found, basis: "check", name: "The check says: …", advice: undefined };
  const astray = await runsOf([[find, open(2)], failed]);
  const all = [...runs, ...astray.map((run) => ({ ...run, id: `${run.id}-astray` }))];
  const { steps, fixes } = await improve(all, cause, { ...options, dryRun: true });
  assert.deepEqual([...new Set(steps.map(({ step }) => step))], [6]);
  assert.ok(fixes.length > 0);
  for (const { fix } of fixes) assert.match(JSON.stringify(fix), /`amount`/);
});
