import assert from "node:assert/strict";
import * as hc from "../../mod.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";

const SECRET = "correct-horse-battery-staple";
const run = conversation(["read", { password: SECRET }, "42"], "It is 24.", "Done.");

/** A judge that blames step 3, and keeps all that it is given in `seen`. */
function blaming() {
  const seen = [];
  const ask = (data, questions) => {
    seen.push({ data, questions });
    const blames = (id) => !/_\d+$/.test(id) || id.endsWith("_3");
    return Object.fromEntries(Object.keys(questions).map((id) => [id, Number(blames(id))]));
  };
  return { name: "mine", ask, seen };
}

Deno.test("a judge of one's own names the suspects of a short run, and sees no secret", async () => {
  using folder = tempFolder({ ".env": `DB_PASSWORD=${SECRET}` });
  const judge = blaming();
  const { suspects, judge: name, calls } = await hc.diagnose(run, { judge, cwd: folder.path });
  assert.deepEqual([suspects[0].step, name, calls], [3, "mine", judge.seen.length]);
  assert.match(JSON.stringify(judge.seen), /REDACTED/);
  assert.doesNotMatch(JSON.stringify(judge.seen), /horse/);
});

Deno.test("it is not asked beyond the cap, or in a dry run", async () => {
  using folder = tempFolder();
  const options = { judge: blaming(), cwd: folder.path, tokens: 20 };
  const { plan } = await hc.diagnose(run, { ...options, dryRun: true });
  assert.deepEqual([plan.calls > 2, options.judge.seen.length], [true, 0]);
  const { problems } = await hc.diagnose(run, { ...options, maxCalls: 2 });
  assert.equal(options.judge.seen.length, 2);
  assert.match(problems.join(), /cap of 2 calls/);
});

Deno.test("a wrong answer or a throw is a problem, and never a score", async () => {
  using folder = tempFolder();
  for (const [ask, problem] of [[() => ({ health: 7 }), /malformed/], [() => assert.fail("down"), /down/]]) {
    const { judge, problems } = await hc.diagnose(run, { judge: { name: "mine", ask }, cwd: folder.path });
    assert.equal(judge, "offline");
    assert.match(problems[0], problem);
  }
});

Deno.test("one that writes is asked for candidates, whose quotes are checked", async () => {
  using folder = tempFolder();
  const diagnosed = (quote) => {
    const write = ({ schema }) => {
      assert.ok(schema.properties.candidates);
      return {
        candidates: [{
          step: 3,
          quote,
          why: "It swaps the digits.",
          causedBy: null,
          repaired: false,
          confidence: 0.9,
        }],
      };
    };
    return hc.diagnose(run, { judge: { ...blaming(), write }, cwd: folder.path });
  };
  const { suspects: [first], problems } = await diagnosed("It is 24.");
  assert.deepEqual([first.step, first.why, problems], [3, "It swaps the digits.", []]);
  assert.match((await diagnosed("Words that were never said.")).problems.join(), /quote/);
});

Deno.test("it answers a motif that is asked in words", async () => {
  using folder = tempFolder();
  const motif = { name: "wrong", description: "Is wrong", question: "Is it wrong?" };
  const { hits, judge } = await hc.scanMotif(run, motif, { judge: blaming(), cwd: folder.path });
  assert.deepEqual([hits.map(({ step }) => step), judge.name], [[3], "mine"]);
});
