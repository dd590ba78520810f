// A script that speaks OpenAI's chat API on loopback, so that the examples need no key. It is no model: its
// habits are written below, and nothing measured on it says anything about real models.
// Usage: scripted_model.ts [port]

import { type Message, type Move, serveScript } from "./script_server.ts";
import { release, releaseRequest, type Task, tasks } from "./tasks.ts";

/** How often each scripted model edits a file that it has not read. */
const HASTE: Record<string, number> = { "scripted-1": 0.85, "scripted-2": 0.15 };
const HASTE_WHEN_TOLD_TO_READ = 0.02;
/** After a failed test, how often it reads the code at last, and how often it only runs the test again. */
const [RECOVERY, DENIAL] = [0.2, 0.3];

/** As the lead of a team, it hands out each bug in turn and believes what it is told. */
function leadMove(messages: Message[]): Move {
  const reports = messages.filter(({ role }) => role === "tool").length;
  if (reports === release.length) return ["All three bugs are fixed, so the release is ready."];
  return ["I will hand this one out.", "delegate", { task: release[reports].id }];
}

function nextMove(messages: Message[], task: Task, model: string, chance: number): Move {
  const instructions = messages.filter(({ role }) => role !== "assistant" && role !== "tool");
  const toldToRead = instructions.some(({ content }) => /\bread(?:_file)?\b/i.test(content ?? ""));
  const called = messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.function.name));
  const failed = /^(Error|FAILED)/.test(messages.findLast(({ role }) => role === "tool")?.content ?? "");
  const path = task.file;
  const read: Move = ["I will read the code first.", "read_file", { path }];
  const guess = { path, old_text: "return result;", new_text: "return fixed(result);" };

  switch (called.at(-1)) {
    case undefined:
      return ["Let me look at the project.", "list_files", {}];
    case "list_files":
      if (chance >= (toldToRead ? HASTE_WHEN_TOLD_TO_READ : HASTE[model] ?? HASTE["scripted-1"])) return read;
      return ["I know this kind of bug, so I will patch it directly.", "edit_file", guess];
    case "read_file":
      return ["The fault is on the second line.", "edit_file", {
        path,
        old_text: task.bug,
        new_text: task.repair,
      }];
    case "edit_file":
      if (failed && toldToRead) return read;
      if (failed && called.at(-2) !== "edit_file") return ["Applying the patch.", "edit_file", guess];
      return ["Now the tests.", "run_tests", {}];
    default:
      if (failed && (toldToRead || chance < RECOVERY)) {
        return ["The test still fails, so I will read the code.", "read_file", { path }];
      }
      if (failed && chance < RECOVERY + DENIAL) return ["That test may be flaky.", "run_tests", {}];
      return [`I fixed the bug in ${path}, and all tests pass.`];
  }
}

export function startScriptedModel(port = 0): { baseUrl: string } & AsyncDisposable {
  return serveScript(Object.keys(HASTE), ({ model, messages }, chance) => {
    const task = tasks.find(({ request }) => messages.some(({ content }) => content?.includes(request)));
    if (task) return nextMove(messages, task, model, chance);
    return messages.some(({ content }) => content === releaseRequest) ? leadMove(messages) : undefined;
  }, port);
}

if (import.meta.main) {
  const { baseUrl } = startScriptedModel(Number(Deno.args[0] ?? 0));
  console.log(`export OPENAI_BASE_URL=${baseUrl} OPENAI_API_KEY=none`);
}
