import assert from "node:assert/strict";
import { record, replay, scanMotif } from "../../mod.ts";
import { agent, cleanEnv, upstream } from "../capture/support.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";

/** At the config's prices, each of its replies costs a dollar. */
const CONFIG = { ".hindcast/config.yaml": "prices:\n  scripted: { input: 1000, output: 0 }\n" };

function scripted(model, content = "Hello") {
  const choices = [{ message: { role: "assistant", content }, finish_reason: "stop" }];
  return upstream((response) =>
    response.end(JSON.stringify({ model, choices, usage: { prompt_tokens: 1000, completion_tokens: 1 } }))
  );
}

const messages = (text = "Hi") => [{ role: "user", content: text }, { role: "assistant", content: "Hello" }];

Deno.test("replays stay under a cap in dollars, however many are sent at once", async () => {
  using folder = tempFolder(CONFIG);
  await using model = await scripted("scripted");
  const options = {
    cwd: folder.path,
    baseUrl: `${model.url}/v1`,
    model: "scripted",
    samples: 20,
    concurrency: 8,
  };
  const { stopped, cost, notes } = await replay(messages(), 1, { ...options, maxCost: 3.5 });
  assert.deepEqual([stopped, cost, model.seen.length], ["cost", 3, 3]);
  assert.match(notes.join(), /Reached the cap of \$3\.5/);
});

Deno.test("a cap in dollars stops at a model whose price is not known", async () => {
  using folder = tempFolder();
  await using model = await scripted("nameless");
  const options = {
    cwd: folder.path,
    baseUrl: `${model.url}/v1`,
    model: "nameless",
    samples: 20,
    maxCost: 5,
  };
  assert.match((await replay(messages(), 1, options)).notes.join(), /price of nameless is not known/);
  assert.equal(model.seen.length, 1);
});

Deno.test("a judge stays under the config's cap in dollars", async () => {
  using folder = tempFolder({ ".hindcast/config.yaml": `${CONFIG[".hindcast/config.yaml"]}maxCost: 2\n` });
  await using model = await scripted("scripted", '{"step_1": 0.9}');
  const motif = {
    name: "rude",
    description: "Is rude",
    match: { role: "assistant" },
    question: "Is it rude?",
  };
  const options = { cwd: folder.path, baseUrl: `${model.url}/v1`, judge: "scripted" };
  const { errors } = await scanMotif([..."abcde"].map(messages), motif, options);
  assert.equal(model.seen.length, 2);
  assert.match(errors.at(-1).message, /cap of \$2/);
});

Deno.test("a recorded agent stays under a cap in dollars, and the try that it cuts has no outcome", async () => {
  using folder = tempFolder(CONFIG);
  await using model = await scripted("scripted");
  const options = { cwd: folder.path, env: { ...cleanEnv, OPENAI_BASE_URL: `${model.url}/v1` } };
  const command = agent("await Promise.all([chat(), chat()])");
  const runs = await record(command, { ...options, repeat: 5, check: "exit 0", maxCost: 3, onNote() {} });
  assert.deepEqual([runs.map(({ outcome }) => outcome?.success), model.seen.length], [[true, undefined], 3]);
  await hindcast(["run", "--max-cost", "$1", "--", ...command], options);
  assert.equal(model.seen.length, 4);
});
