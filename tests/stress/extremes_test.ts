// Nothing here is timed: work that grows too fast makes these inputs hang, and recursion makes them overflow.

import assert from "node:assert/strict";
import * as hc from "../../mod.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";
import { display } from "../views/support.ts";
import { calls, captured, chat, says, user } from "../wire/support.ts";
import { RAW_FAULT } from "./support.ts";

async function useInEveryWay(run) {
  using folder = tempFolder();
  const options = { cwd: folder.path };
  const scan = await hc.scanMotif(run, hc.builtinMotifs, options);
  assert.deepEqual(scan.errors, []);
  const shown = [hc.diagnose, hc.trace, hc.inspectRun, hc.extractRun].map((use) => use(run, options));
  const steps = [1, 2].map((step) => hc.inspectRun(run, { ...options, step }));
  for (const result of [scan, await hc.diffDecisions(run, run), ...await Promise.all([...shown, ...steps])]) {
    assert.doesNotMatch((await display(result))["text/plain"], RAW_FAULT);
    assert.ok(JSON.stringify(result));
  }
  for (const format of ["csv", "otlp", "messages"]) await hc.exportRuns(run, { ...options, format });
  await hc.writeReport(run, options);
}

const deep = `${'{"a":['.repeat(50_000)}${"]}".repeat(50_000)}`;

Deno.test("JSON past the limit of nesting stays text inside arguments and results", async () => {
  const messages = conversation(["bash", {}, deep], deep);
  messages[1].tool_calls[0].function.arguments = deep;
  const run = await hc.loadTrajectory(messages);
  assert.ok(run.steps[1].toolCalls[0].input === deep);
  await useInEveryWay(run);
});

Deno.test("a captured call that is nested past the limit spoils only itself", async () => {
  const [asked, answered] = [chat([user("Go.")], calls("c", "bash")), chat([user("Hello.")], says("Hi."))];
  const tools = `"tools":[{"type":"function","function":{"name":"bash","parameters":${deep}}}]`;
  const run = await captured(
    { ...asked, body: JSON.stringify(asked.body).replace(/}$/, `,${tools}}`) },
    { ...asked, reply: JSON.stringify(asked.reply).replace('"{}"', deep) },
    answered,
  );
  assert.equal(run.steps.at(-1).text, "Hi.");
  await useInEveryWay(run);
});

Deno.test("long runs of one character or opening make no pattern backtrack", async () => {
  const units = [
    ...' \na1"<[\\/-=',
    "1,",
    "a.",
    "<<a\n",
    "sk-",
    "://a:",
    "eyJ",
    "```\n",
    "\x1b[",
    "cat ",
    'cmd:"\\',
  ];
  const turns = units.flatMap((unit) => {
    const text = `${unit.repeat(100_000 / unit.length)}!`;
    return [["bash", { command: text }, text], ["exec", `tools.a(${text}`], ["edit_file", {
      path: text,
      new_text: text,
    }, text], text];
  });
  await useInEveryWay(await hc.loadTrajectory(conversation(...turns)));
});
