import assert from "node:assert/strict";
import { experiment, explain, improve, runSuite } from "../../mod.ts";
import { cleanEnv, upstream } from "../capture/support.ts";
import { connect } from "../mcp/support.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { completion, says } from "../wire/support.ts";

const AGENT = `const PROMPT = "You greet the guests of a hotel.";
const messages = [{ role: "system", content: PROMPT }, { role: "user", content: Deno.env.get("HINDCAST_INPUT") }];
const init = { method: "POST", body: JSON.stringify({ model: "scripted", messages }) };
const reply = await fetch(Deno.env.get("OPENAI_BASE_URL") + "/chat/completions", init);
console.log((await reply.json()).choices[0].message.content);
`;
const shouting = {
  description: "Shouts at a guest",
  advice: "Tell the agent to speak softly.",
  match: { text: "HELLO" },
};
const suite = {
  command: [Deno.execPath(), "run", "-A", "--no-config", "agent.js"],
  check: { matches: "/^Hello/" },
  tasks: ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"].map((name) => `I am ${name}.`),
};

/** A project whose agent has been recorded on its suite, and whose scripted model shouts unless told not to. */
async function project() {
  const folder = tempFolder({
    "agent.js": AGENT,
    "suite.yaml": suite,
    ".hindcast/motifs/shouting.yaml": shouting,
  });
  const model = await upstream((response, { body }) =>
    response.end(JSON.stringify(completion(says(/softly/.test(body) ? "Hello there" : "HELLO THERE"))))
  );
  const [cwd, env] = [folder.path, { ...cleanEnv, OPENAI_BASE_URL: `${model.url}/v1` }];
  const before = await runSuite("suite.yaml", { cwd, env: { OPENAI_BASE_URL: env.OPENAI_BASE_URL } });
  const cli = (...args) => hindcast(args, { cwd, env });
  const close = () => model[Symbol.asyncDispose]().finally(folder[Symbol.dispose]);
  return { folder, model, before, cwd, cli, [Symbol.asyncDispose]: close };
}

Deno.test("from a mistake to the source: improve with a suite, report, apply, record and verify", async () => {
  await using at = await project();
  const found = await at.cli("improve", "--motif", "shouting", "--suite", "suite.yaml", "--fail", "--json");
  const { id, best, wholeTasks, calls } = JSON.parse(found.stdout);
  assert.deepEqual([found.code, best.fix.appendSystem], [0, "Speak softly."]);
  assert.deepEqual([wholeTasks.verdict, wholeTasks.passed], ["improved", { without: 0, with: 6 }]);
  assert.equal(calls, at.model.seen.length - 6);

  await Promise.all([
    at.cli("report", id, "-o", "a.html"),
    at.cli("report", "experiment:last", "-o", "b.html", "--no-text"),
  ]);
  const [page, bare] = ["a.html", "b.html"].map((name) => Deno.readTextFileSync(at.folder.at(name)));
  assert.match(
    page,
    /The cause[^]*Shouts at a guest[^]*\+ Speak softly\.[^]*improved[^]*HELLO THERE[^]*Hello there[^]*On whole tasks/,
  );
  assert.doesNotMatch(bare, /hotel|HELLO|I am |softly/);

  assert.equal((await at.cli("apply", id, "--write")).code, 0);
  assert.equal((await at.cli("apply", id, "--verify", "last")).code, 1);
  await at.cli("run", "--", ...suite.command);
  assert.equal((await at.cli("apply", id, "--verify", "last")).code, 0);
});

Deno.test("one cap covers the suite, and a fix that fails whole tasks is taken back", async () => {
  await using at = await project();
  const env = { OPENAI_BASE_URL: `${at.model.url}/v1` };
  const search = (check, maxCalls) =>
    improve(at.before, "shouting", { cwd: at.cwd, suite: { ...suite, check, env }, maxCalls });
  const capped = await search(suite.check, 32);
  assert.deepEqual([capped.wholeTasks.verdict, capped.stopped, Boolean(capped.best)], [
    "inconclusive",
    "cap",
    true,
  ]);
  assert.ok(capped.calls <= 32 && capped.calls === at.model.seen.length - 6);
  const spoiled = await search({ matches: "/^HELLO/" });
  assert.deepEqual([spoiled.best, spoiled.fixes[0].verdict], [undefined, "worse"]);
  const seen = at.model.seen.length;
  await assert.rejects(improve(at.before, "shouting", { cwd: at.cwd, suite: "absent.yaml" }), /absent.yaml/);
  assert.equal(at.model.seen.length, seen);
});

Deno.test("a coding agent finds a fix, continues an experiment and gets a patch through MCP", async () => {
  await using at = await project();
  await using server = await connect(at.folder, { flags: ["--budget", "100"] });
  const { id, best, fixes, budgetLeft } = await server.call("improve", { motif: "shouting" });
  assert.deepEqual([best, fixes[0].edits, budgetLeft], [
    "advice-in-prompt",
    ["system: Speak softly."],
    106 - at.model.seen.length,
  ]);
  assert.match((await server.call("patch", { experiment: id })).patch, /\+const PROMPT = .*\\nSpeak softly/);
  const fix = { name: "hinted", hint: "Speak softly.", trigger: { text: "I am" } };
  const cut = await server.call("experiment", {
    runs: "recorded:",
    motif: "shouting",
    fixes: [fix],
    maxCalls: 4,
  });
  assert.equal((await server.call("experiment", { continue: cut.id })).best, "hinted");
});

Deno.test("a cause that only the check shows is graded by the suite's checks on the answer", async () => {
  await using at = await project();
  const { causes: [cause] } = await explain(at.before);
  const env = { OPENAI_BASE_URL: `${at.model.url}/v1` };
  const edits = ["Be kind.", "Speak softly."].map((text) => ({ name: text, target: "system", new: text }));
  const options = { cwd: at.cwd, judge: { name: "scripted", ask: () => ({}), write: () => ({ edits }) } };
  await assert.rejects(improve(at.before, cause, options), /only the check shows it.*--suite/);
  const { best, wholeTasks } = await improve(at.before, cause, { ...options, suite: { ...suite, env } });
  assert.deepEqual([best.name, wholeTasks.verdict], ["speak-softly", "improved"]);
  const other = { ...suite, env, check: { contains: "Welcome" } };
  await assert.rejects(
    improve(at.before, cause, { ...options, suite: other }),
    /do not give this run's reason/,
  );
});

Deno.test("the tasks that head a suite do not decide its verdict, and few are run after one", async () => {
  await using at = await project();
  const env = { OPENAI_BASE_URL: `${at.model.url}/v1` };
  const tasksOf = (expected, length) =>
    Array.from({ length }, (_, at) => ({ input: expected + at, expected }));
  const search = (tasks) =>
    improve(at.before, "shouting", {
      cwd: at.cwd,
      seed: 1,
      suite: { ...suite, env, tasks, check: { contains: "{{expected}}" } },
    });
  const mixed = await search([...tasksOf("Hello", 6), ...tasksOf("HELLO", 30)]);
  assert.deepEqual([mixed.wholeTasks.verdict, mixed.best], ["worse", undefined]);
  const seen = at.model.seen.length;
  assert.equal((await search(tasksOf("Hello", 100))).wholeTasks.verdict, "improved");
  assert.equal(at.model.seen.slice(seen).filter(({ body }) => /"Hello\d/.test(body)).length, 16);
});

Deno.test("runs that the proxy changed are not taken for the agent's own, by a search or by --verify", async () => {
  await using at = await project();
  const env = { OPENAI_BASE_URL: `${at.model.url}/v1` };
  const kind = await runSuite("suite.yaml", {
    cwd: at.cwd,
    env,
    fix: { name: "kind", appendSystem: "Be kind." },
  });
  const { best, steps, notes } = await improve("recorded:", "shouting", { cwd: at.cwd });
  assert.ok(steps.every(({ key }) => !kind.runs.some((run) => run.key === key)));
  assert.equal(best.changes[0].before, "You greet the guests of a hotel.");
  assert.match(notes.join(), /had applied a fix: 6 runs/);
  const mixed = await experiment([...kind.runs, ...at.before.runs], "shouting", { cwd: at.cwd, fixes: best });
  assert.deepEqual(mixed.best.changes, best.changes);
  await at.cli("run", "--fix", "experiment:last", "--", ...suite.command);
  assert.equal((await at.cli("apply", "--verify", "last")).code, 1);
});
