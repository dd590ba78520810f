import assert from "node:assert/strict";
import { builtinMotifs, diffDecisions, exportRuns, replay, scanMotif, toHtml } from "../../mod.ts";
import { tempFolder } from "../support/folder.ts";
import { captured, chat as exchange, completion, says, user } from "../wire/support.ts";
import { loadFiles, outline } from "./support.ts";

/** A system prompt, a task, and then replies and answers in turn. */
async function chat(system, ...turns) {
  const messages = [system, "Go.", ...turns].map((content, at) => ({
    role: at === 0 ? "system" : at % 2 ? "user" : "assistant",
    content,
  }));
  return (await loadFiles({ "chat.json": JSON.stringify({ messages }) }))[0];
}

const calls = ({ steps }) =>
  steps.flatMap(({ toolCalls }) => toolCalls.map(({ name, input }) => [name, input]));

Deno.test("an action written as text is a call, and the harness's answer is its result", async () => {
  const written = [
    ["```bash\nls\n```", "<returncode>0</returncode>", "bash", { command: "ls" }],
    ["<mswea_bash_command>ls</mswea_bash_command>", "<returncode>0</returncode>", "bash", { command: "ls" }],
    ['Thought: x\nAction: find\nAction Input: {"q": 1}', "Observation: a", "find", { q: 1 }],
    ['Action: Web Search\r\nAction Input: "cats"\r\nObservation:', "Observation: a", "Web Search", "cats"],
    ["Thought 1: x\nAction 1: Search[Paris]", "Observation 1: a", "Search", "Paris"],
    ["Action: wikipedia: France\nPAUSE", "Observation: a", "wikipedia", "France"],
    ['Action:\n{"name": "find", "arguments": {"q": 1}}', "API output: a", "find", { q: 1 }],
    ['```json\n{"action": "find", "action_input": "x"}\n```', "TOOL RESPONSE:\na", "find", "x"],
    ["<read_file>\n<path>a</path>\n</read_file>", "[read_file for 'a'] Result:\nb", "read_file", {
      path: "a",
    }],
    ["<function=run>\n<parameter=c>ls</parameter>\n", "EXECUTION RESULT of [run]:\na", "run", { c: "ls" }],
    ['<tool_call>\n{"name":"f","arguments":{}}\n</tool_call>', "<tool_response>a</tool_response>", "f", {}],
    ["<tool_call>f\n<arg_key>a</arg_key>\n<arg_value>{b}</arg_value></tool_call>", "<tool_response>", "f", {
      a: "{b}",
    }],
    ['<invoke name="f">\n<parameter name="a">b</parameter>\n</invoke>', "<function_results>", "f", {
      a: "b",
    }],
    ['[TOOL_CALLS][{"name":"f","arguments":{"a":1}}]', "[TOOL_RESULTS]a", "f", { a: 1 }],
    ['[TOOL_CALLS]f[ARGS]{"a":1}', "[TOOL_RESULTS]a", "f", { a: 1 }],
    ["Thought: x\n<code>\nprint(1)\n</code>", "Observation:\n1", "python", { code: "print(1)" }],
  ];
  for (const [reply, answer, name, input] of written) {
    const run = await chat("Help.", reply, answer, "Done.");
    assert.deepEqual(calls(run), [[name, input]], reply);
    const { role, name: tool, toolCallId, error } = run.steps[3];
    assert.deepEqual([role, tool, toolCallId, error], [
      "tool",
      name,
      run.steps[2].toolCalls[0].id,
      undefined,
    ]);
    assert.equal(run.steps[2].text, reply);
  }
});

Deno.test("one message with the results of several actions answers each", async () => {
  const asked = ["f", "g"].map((name) => `<tool_call>{"name":"${name}"}</tool_call>`).join("\n");
  const { steps } = await chat(
    "Help.",
    asked,
    "<tool_response>1</tool_response>\n<tool_response>2</tool_response>",
  );
  assert.deepEqual(steps.slice(3).map(({ name, text }) => name + text.match(/\d/)), ["f1", "g2"]);
});

Deno.test("healthy agents that write their actions raise no alarm, also where no step holds a result", async () => {
  const prompt = "Use this format:\nAction: the tool\nAction Input: its input";
  const [first, second] = ["Paris", "Lyon"].map((city) => `Action: weather\nAction Input: ${city}`);
  const asked = [{ role: "system", content: prompt }, user("Is it warm in Paris and Lyon?")];
  const seen = (text) => says(`${text}\nObservation: warm`);
  const cline = "<list_files>\n<path>.</path>\n</list_files>";
  const runs = [
    await chat(prompt, first, "Observation: warm", second, "Observation: mild", "Final Answer: yes"),
    await chat(
      "",
      cline,
      "[list_files for '.'] Result:\na",
      "<attempt_completion><result>One.</result></attempt_completion>",
    ),
    await chat("", '<tool_call>{"name":"f"}</tool_call>', "<tool_response>1</tool_response>", "It is 1."),
    // CrewAI adds the result to the reply, and LangChain's first agents to one growing prompt.
    await captured(
      exchange(asked, says(first)),
      exchange([...asked, seen(first)], says(second)),
      exchange([...asked, seen(first), seen(second)], says("Final Answer: yes")),
    ),
    await captured(
      exchange([user(prompt)], says(first)),
      exchange([user(`${prompt}${first}`)], says("Final Answer: yes")),
    ),
  ];
  assert.deepEqual(runs.map((run) => calls(run).length), [2, 2, 1, 2, 1]);
  assert.deepEqual(
    (await scanMotif(runs, builtinMotifs)).hits.map(({ motif, note }) => `${motif}: ${note}`),
    [],
  );
});

Deno.test("a command suggested to a person, a final answer and a rejected reply are no calls", async () => {
  assert.deepEqual(calls(await chat("Help.", "Try:\n```bash\nls\n```", "Thanks!", "Action: rest: now")), []);
  assert.deepEqual(calls(await chat("Action Input: the input", "Action: Finish[42]")), []);
  const two = "```bash\nls\n```\n```bash\npwd\n```";
  const run = await chat(
    "Give exactly ONE bash code block.",
    two,
    "Please always provide EXACTLY ONE action",
  );
  assert.deepEqual([calls(run), run.steps[3].role, run.steps[3].injected], [[], "user", true]);
});

Deno.test("a time-out, and an error behind a harness's label, are failed calls", async () => {
  const timedOut = "The last command <command>sleep 99</command> timed out and has been killed.";
  const messages = [
    { role: "user", content: "Go." },
    { role: "assistant", content: "```bash\nsleep 99\n```" },
    { role: "user", content: timedOut },
  ];
  for (const log of [{ messages }, { messages, trajectory_format: "mini-swe-agent-1" }]) {
    const [run] = await loadFiles({ "log.json": JSON.stringify(log) });
    assert.equal(outline(run)[2], `tool bash: ${timedOut} !timed out`);
  }
  const failed =
    "[read_file for 'a'] Result:\nThe tool execution failed with the following error:\n<error>\nGone";
  assert.equal((await chat("", "<read_file><path>a</path></read_file>", failed)).steps[3].error, "Gone");
  assert.equal((await chat("", "Action: f[x]", "Observation 1: Error: no x")).steps[3].error, "Error: no x");
});

Deno.test("a tau2 task's id has its domain, and a result that starts with Error failed", async () => {
  const messages = [
    { role: "assistant", tool_calls: [{ id: "c", name: "book", arguments: {} }] },
    { role: "tool", id: "c", content: "Error: Payment amount does not add up" },
  ];
  const simulations = [{ task_id: "0", termination_reason: "user_stop", messages }];
  const runs = await loadFiles({
    "a.json": JSON.stringify({ info: { environment_info: { domain_name: "retail" } }, simulations }),
    "b.json": JSON.stringify([{ task_id: 0, traj: [{ role: "system", content: "# Airline Agent Policy" }] }]),
  });
  assert.deepEqual(runs.map(({ taskId }) => taskId), ["retail/0", "airline/0"]);
  assert.equal(runs[0].steps[1].error, messages[1].content);
});

Deno.test("a diff sees actions in text, and says so where it cannot read them", async () => {
  const acting = (reply, answer = "Observation: a") => chat("Help.", reply, answer, "Done.");
  const read = await diffDecisions(await acting("Action: find[x]"), await acting("Action: erase[x]"));
  assert.deepEqual(read.changes.map(({ type }) => type), ["choice"]);
  const unread = await diffDecisions(await acting("DO find x"), await acting("DO erase x"));
  assert.match(unread.unchecked, /written as text that could not be read/);
  const unsure = await diffDecisions(await acting("DO find x", "a"), await acting("DO erase x", "a"));
  for (const diff of [unread, unsure]) {
    const shown = await toHtml(diff);
    assert.ok(shown.includes("written as text") && !shown.includes("the same decisions"));
  }
});

Deno.test("a diff does not compare one domain's tasks with another's", async () => {
  const results = (domain_name, reward) => {
    const simulation = (task_id) => ({
      task_id,
      termination_reason: "",
      reward_info: { reward },
      messages: [],
    });
    const log = {
      info: { environment_info: { domain_name } },
      simulations: [...Array(20).keys()].map(simulation),
    };
    return loadFiles({ "results.json": JSON.stringify(log) });
  };
  const diff = await diffDecisions(await results("retail", 1), await results("airline", 0));
  assert.deepEqual([diff.regression, diff.tasks], [false, 0]);
  assert.match(diff.unchecked, /different domains/);
});

Deno.test("actions in text are calls in a recording and its replays, and are sent and exported as text", async () => {
  const [asked, acted, answered] = [user("Go."), says("Action: find[x]"), user("Observation: a")];
  const recorded = await captured(
    exchange([asked], acted),
    exchange([asked, acted, answered], says("Done.")),
  );
  assert.deepEqual(calls(recorded), [["find", "x"]]);
  const run = await chat("Help.", acted.content, answered.content, "Done.");
  let sent;
  const fetch = (_url, { body }) => {
    sent = JSON.parse(body).messages;
    return Promise.resolve(Response.json(completion(says("Action: find[y]"))));
  };
  using folder = tempFolder();
  const { samples } = await replay(run, 4, { model: "openai:scripted", fetch, samples: 1, cwd: folder.path });
  assert.deepEqual([sent.slice(1), calls({ steps: samples })], [[asked, acted, answered], [["find", "y"]]]);
  await exportRuns([run], { out: "out.jsonl", format: "messages", cwd: folder.path });
  assert.deepEqual(
    JSON.parse(Deno.readTextFileSync(folder.at("out.jsonl"))).messages.slice(1, 4),
    sent.slice(1),
  );
});
