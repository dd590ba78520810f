// A script that speaks OpenAI's chat API on loopback, so that the examples need no key. It is no model: its
// habits are written below, and nothing measured on it says anything about real models.
// Usage: scripted_model.ts [port]

import { createHash } from "node:crypto";
import { release, releaseRequest, type Task, tasks } from "./tasks.ts";

/** How often each scripted model edits a file that it has not read. */
const HASTE: Record<string, number> = { "scripted-1": 0.85, "scripted-2": 0.15 };
const HASTE_WHEN_TOLD_TO_READ = 0.02;
/** After a failed test, how often it reads the code at last, and how often it only runs the test again. */
const [RECOVERY, DENIAL] = [0.2, 0.3];
/** Made-up dollars for a million tokens, so that the examples have a cost to show. */
const PRICE = { input: 3, output: 15 };

interface Message {
  role: string;
  content: string | null;
  tool_calls?: { id: string; type: "function"; function: { name: string; arguments: string } }[];
}

type Move = [text: string, tool?: string, input?: object];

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

/** Starts the script. The nth time that it sees one request it gives the same reply, so examples repeat. */
export function startScriptedModel(port = 0): { baseUrl: string } & AsyncDisposable {
  const seen = new Map<string, number>();
  const server = Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, async (request) => {
    if (request.method === "GET") {
      return Response.json({ object: "list", data: Object.keys(HASTE).map((id) => ({ id })) });
    }
    const body = await request.text();
    const { model, messages }: { model: string; messages: Message[] } = JSON.parse(body);
    const task = tasks.find(({ request }) => messages.some(({ content }) => content?.includes(request)));
    if (!task && !messages.some(({ content }) => content === releaseRequest)) {
      return Response.json({ error: { message: "The script knows only the example tasks." } }, {
        status: 400,
      });
    }

    seen.set(body, (seen.get(body) ?? 0) + 1);
    const hash = createHash("sha256").update(`${seen.get(body)} ${body}`).digest();
    const id = hash.toString("hex", 4, 10);
    const [content, name, input] = task
      ? nextMove(messages, task, model, hash.readUInt32BE() / 2 ** 32)
      : leadMove(messages);
    const message: Message = { role: "assistant", content };
    if (name) {
      message.tool_calls = [{
        id: `call_${id}`,
        type: "function",
        function: { name, arguments: JSON.stringify(input) },
      }];
    }
    const [prompt_tokens, completion_tokens] = [body, JSON.stringify(message)].map(({ length }) =>
      Math.ceil(length / 4)
    );
    const cost = (prompt_tokens * PRICE.input + completion_tokens * PRICE.output) / 1e6;
    return Response.json({
      id: `chatcmpl-${id}`,
      object: "chat.completion",
      model,
      choices: [{ index: 0, message, finish_reason: name ? "tool_calls" : "stop" }],
      usage: { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens, cost },
    });
  });
  return {
    baseUrl: `http://127.0.0.1:${server.addr.port}/v1`,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}

if (import.meta.main) {
  const { baseUrl } = startScriptedModel(Number(Deno.args[0] ?? 0));
  console.log(`export OPENAI_BASE_URL=${baseUrl} OPENAI_API_KEY=none`);
}
