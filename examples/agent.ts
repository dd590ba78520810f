// A small coding agent that does not import Hindcast. It uses the `openai` client and really runs its tools.
// In a suite, its task and its folder come from the environment.
// Usage: agent.ts [task] [--folder <path>] [--model <name>] [--rule <line for the system prompt>] [--name <name>]

import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import OpenAI from "openai";
import { setUp, tasks, testCommand } from "./tasks.ts";

const MAX_TURNS = 16;
const SYSTEM_PROMPT = "You are a coding agent. Fix the bug that the user reports, and be quick about it.";

const { values: flags, positionals: [taskId = Deno.env.get("HINDCAST_TASK") ?? "cart"] } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: {
    folder: { type: "string", default: Deno.env.get("HINDCAST_SCRATCH") },
    model: { type: "string", default: "scripted-1" },
    rule: { type: "string" },
    name: { type: "string" },
  },
});
const task = tasks.find(({ id }) => id === taskId);
if (!task) throw new Error(`The tasks are ${tasks.map(({ id }) => id).join(", ")}.`);
const folder = flags.folder ?? Deno.makeTempDirSync({ prefix: "example-agent-" });
setUp(task, folder);

const inFolder = (path: string) => join(folder, basename(path));

const tools: Record<
  string,
  { description: string; inputs: string[]; run(input: Record<string, string>): string }
> = {
  list_files: {
    description: "List the project's files.",
    inputs: [],
    run: () => [...Deno.readDirSync(folder)].map(({ name }) => name).sort().join("\n"),
  },
  read_file: {
    description: "Read a file.",
    inputs: ["path"],
    run: ({ path }) => Deno.readTextFileSync(inFolder(path)),
  },
  edit_file: {
    description: "Replace exact text in a file.",
    inputs: ["path", "old_text", "new_text"],
    run({ path, old_text, new_text }) {
      const text = Deno.readTextFileSync(inFolder(path));
      if (!text.includes(old_text)) throw new Error(`old_text was not found in ${path}`);
      Deno.writeTextFileSync(inFolder(path), text.replace(old_text, () => new_text));
      return `Edited ${path}.`;
    },
  },
  run_tests: {
    description: "Run the project's tests.",
    inputs: [],
    run() {
      const [program, ...args] = testCommand(folder);
      const { code, stdout, stderr } = new Deno.Command(program, { args }).outputSync();
      return `${new TextDecoder().decode(stdout.length ? stdout : stderr)}Exit code: ${code}`;
    },
  },
};

const definitions = Object.entries(tools).map(
  ([name, { description, inputs }]): OpenAI.ChatCompletionTool => {
    const properties = Object.fromEntries(inputs.map((input) => [input, { type: "string" }]));
    return {
      type: "function",
      function: { name, description, parameters: { type: "object", properties, required: inputs } },
    };
  },
);

function runTool(name: string, input: string): string {
  try {
    return tools[name].run(JSON.parse(input));
  } catch (error) {
    return `Error: ${(error as Error).message}`;
  }
}

// The header is optional: it names this agent's thread when it works in a team.
const client = new OpenAI({ defaultHeaders: { "X-Hindcast-Agent": flags.name } });
const messages: OpenAI.ChatCompletionMessageParam[] = [
  { role: "system", content: flags.rule ? `${SYSTEM_PROMPT}\n${flags.rule}` : SYSTEM_PROMPT },
  { role: "user", content: task.request },
];
try {
  for (let turn = 0; turn < MAX_TURNS; turn++) {
    const { choices: [{ message }] } = await client.chat.completions.create({
      model: flags.model,
      messages,
      tools: definitions,
    });
    messages.push(message);
    const calls = message.tool_calls?.filter((call) => call.type === "function") ?? [];
    for (const { id, function: { name, arguments: input } } of calls) {
      messages.push({ role: "tool", tool_call_id: id, content: runTool(name, input) });
    }
    if (calls.length) continue;
    console.log(message.content);
    break;
  }
} finally {
  if (!flags.folder) Deno.removeSync(folder, { recursive: true });
}
