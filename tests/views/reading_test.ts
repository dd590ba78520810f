import assert from "node:assert/strict";
import { array, assert as holds, asyncProperty, constantFrom } from "fast-check";
import { parseHTML } from "linkedom";
import * as hc from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";
import { display, KEY, looping, planted } from "./support.ts";

const drawn = async (value) => parseHTML((await display(await value))["text/html"]).document;
const texts = (within, selector) => [...within.querySelectorAll(selector)].map((node) => node.textContent);
const reply = (text) => hc.show({ index: 0, thread: 0, role: "assistant", text, toolCalls: [] });

const refund = (id, amount, success, ...first) => ({
  id,
  task: "Refund order 7.",
  outcome: { success },
  messages: conversation(...first, ["lookup", { order: 7 }, "paid 40"], [
    "refund",
    { order: 7, amount },
    "ok",
  ], "Done."),
});

Deno.test("an edit is a diff with its changed words marked, whatever the tool calls its fields", async () => {
  const [before, after] = ["keep\nlet total = 1;\n", "keep\nlet total = 2;\n"];
  const calls = [
    ["Edit", { file_path: "a.ts", old_string: before, new_string: after }],
    ["MultiEdit", { file_path: "a.ts", edits: [{ old_string: before, new_string: after }] }],
    ["str_replace_editor", { command: "str_replace", path: "a.ts", old_str: before, new_str: after }],
    ["edit", { filePath: "a.ts", oldString: before, newString: after }],
  ];
  for (const call of calls) {
    const step = await hc.inspectRun(conversation([...call, "ok"]), { step: 1 });
    const page = await drawn(step);
    assert.deepEqual(texts(page, ".hc-edit samp > *"), [
      "  keep\n",
      "- let total = 1;\n",
      "+ let total = 2;\n",
    ]);
    assert.deepEqual(texts(page, ".hc-edit b"), ["1", "2"]);
    assert.match(texts(page, "pre")[0], /a\.ts$/);
    assert.match((await display(step))["text/plain"], /- let total = 1;\n│ \+ let total = 2;/);
  }
});

Deno.test("a secret in an edit is gone before its words are compared", async () => {
  const edit = {
    file_path: ".env",
    old_string: `KEY=${KEY}`,
    new_string: `KEY=${KEY.replace("api03", "api04")}`,
  };
  const bundle = await display(await hc.loadTrajectory(conversation(["Edit", edit, "ok"])));
  assert.doesNotMatch(JSON.stringify(bundle), /Zq7Lw/);
});

Deno.test("each call sits with its own result, in whatever order they came back", async () => {
  const call = (id) => ({
    id,
    type: "function",
    function: { name: "read", arguments: `{"path":"${id}.txt"}` },
  });
  const messages = [
    { role: "user", content: "Read both." },
    { role: "assistant", tool_calls: [call("a"), call("b")] },
    { role: "tool", tool_call_id: "b", content: "bees" },
    { role: "tool", tool_call_id: "a", content: "ants" },
  ];
  const pairs = async (value) =>
    [...(await drawn(value)).querySelectorAll(".hc-call")].map((one) => texts(one, "pre"));
  const both = [["path: a.txt", "ants"], ["path: b.txt", "bees"]];
  assert.deepEqual(await pairs(hc.loadTrajectory(messages)), both);
  assert.deepEqual(await pairs(hc.inspectRun(messages, { step: 1 })), both);
  assert.deepEqual(await pairs(hc.inspectRun(messages, { step: 2 })), [both[1]]);
});

Deno.test("a reply is Markdown, and code and JSON are highlighted with no digit changed", async () => {
  const page = await drawn(reply("**Sure**\n\n- `one`\n\n|a|\n|-|\n|1|\n\n```python\nreturn 1\n```"));
  assert.deepEqual(["b", "li code", "td", ".hljs-keyword"].map((tag) => texts(page, `samp ${tag}`)[0]), [
    "Sure",
    "one",
    "1",
    "return",
  ]);
  const json = `{"9":"${"x y".repeat(40)}","1":[],"seed":12345678901234567890}`;
  const result = await drawn(hc.inspectRun(conversation(["get", {}, json]), { step: 2 }));
  assert.match(
    texts(result, "pre")[0],
    /^\{\n {2}"9": "x yx y.*",\n {2}"1": \[\],\n {2}"seed": 12345678901234567890\n\}$/,
  );
  assert.deepEqual(texts(result, ".hljs-number"), ["12345678901234567890"]);
});

Deno.test("no Markdown makes a link, an image or an element of its own", async () => {
  const part = constantFrom(
    planted("x"),
    ..."[a](javascript:x) ![a](https://a.test/b) <https://a.test> <div> </samp> ``` ```html ` ** | > - &lt; \\ [r] [r]:https://a.test"
      .split(" "),
    "\n",
    "\n\n",
    " ",
  );
  const isInert = async (parts) => {
    const page = await drawn(reply(`Text ${parts.join("")}`));
    assert.equal(page.querySelectorAll("a, img, script, .planted, [href], [src]").length, 0);
  };
  await holds(asyncProperty(array(part, { maxLength: 12 }), isInert), { seed: 1, numRuns: 80 });
  for (const text of ["> ".repeat(20_000), "*a _b [".repeat(10_000)]) {
    assert.equal(texts(await drawn(reply(text)), "pre")[0], text);
  }
});

Deno.test("sub-agents go by their names, with a number where two share one", async () => {
  const threads = [{}, ...["Explore", "Explore", "Plan", undefined].map((label) => ({ label, parent: 0 }))];
  const steps = threads.map((_, at) => ({
    index: at,
    thread: at,
    role: "assistant",
    text: "Hi",
    toolCalls: [],
  }));
  const page = await drawn(hc.show({ id: "run", format: "test", steps, threads, tools: [], warnings: [] }));
  assert.deepEqual(texts(page, ".hc-line > b"), [
    "assistant",
    "Explore 1",
    "Explore 2",
    "Plan",
    "sub-agent 4",
  ]);
});

Deno.test("a failed run is aligned with the most alike run that passed its task", async () => {
  const runs = await hc.loadTrajectories([
    refund("failed", 400, false, ["search", {}, "none"]),
    refund("unlike", 40, true, ["a", {}, ""], ["b", {}, ""], ["c", {}, ""]),
    refund("alike", 40, true),
  ]);
  const result = await hc.inspectRun(runs[0], { beside: runs });
  assert.equal(result.runs[1].id, "alike");
  assert.deepEqual(result.turns.map(({ change }) => change), [
    undefined,
    "only here",
    undefined,
    "arguments",
    undefined,
  ]);
  assert.deepEqual(result.turns[3], { step: 5, beside: 3, change: "arguments" });
  const page = await drawn(hc.show(JSON.parse(JSON.stringify(result))));
  assert.deepEqual(texts(page, ".hc-edit :is(del, ins)"), ["- amount: 40\n", "+ amount: 400\n"]);
  await assert.rejects(
    hc.inspectRun(runs[0], { beside: [runs[0], looping()] }),
    /None of the 2 runs .* passed the same task/,
  );
});

Deno.test("inspect --beside prints two runs side by side", async () => {
  using folder = tempFolder({ "bad.json": refund("bad", 400, false), "good.json": refund("good", 40, true) });
  const { stdout } = await hindcast(["inspect", "bad.json", "--beside", "."], { cwd: folder.path });
  assert.match(stdout, /other arguments +3 +refund order: 7, amount: 400 +3 +refund order: 7, amount: 40\n/);
});

Deno.test("a long output keeps both ends in a transcript, and is whole in its step and in a full report", async () => {
  const output = `start ${"line of output\n".repeat(220_000)}middle${
    "\nline of output".repeat(220_000)
  } ${KEY} end`;
  const run = await hc.loadTrajectory(conversation(["Bash", { command: "make" }, output]));
  const cut = texts(await drawn(run), "pre").at(-1);
  assert.match(cut, /^start [^]*characters left out; inspect step 2 to read it all[^]*\[REDACTED.* end$/);
  assert.match(texts(await drawn(hc.inspectRun(run, { step: 2 })), "pre").at(-1), /middle/);
  using folder = tempFolder();
  const { path } = await hc.writeReport(run, { cwd: folder.path, full: true });
  assert.ok(Deno.readTextFileSync(path).includes("\nmiddle\n"));
});

Deno.test("a run offers its suspects whatever its outcome, and calls them causes only if it failed", async () => {
  const wordings = [[undefined, /If it went wrong, suspect step \d/], [false, /Likeliest causes: step \d/], [
    true,
    /It passed\. Its weakest points: step \d/,
  ]];
  for (const [success, wording] of wordings) {
    const run = await hc.loadTrajectory({
      messages: looping(),
      outcome: success === undefined ? undefined : { success },
    });
    for (const value of [run, await hc.inspectRun(run), hc.show([await hc.scanMotif(run), run])]) {
      assert.match((await display(value))["text/plain"], wording);
    }
  }
});
