import { readFileSync } from "node:fs";
import { runSuite } from "../../mod.ts";
import { cleanEnv, upstream } from "../capture/support.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";

/** The tests write their agents and checks for a POSIX shell. */
export const test = (name, body) => Deno.test({ name, ignore: Deno.build.os === "windows" }, body);

/** Asks the model its task as many times as its argument says, and prints the last reply. */
const AGENT = `import OpenAI from "${import.meta.resolve("openai")}";
const client = new OpenAI({ maxRetries: 0 });
const messages = [{ role: "system", content: "Be brief." }, { role: "user", content: Deno.env.get("HINDCAST_INPUT") }];
let reply;
for (let turn = 0; turn < Number(Deno.args[0] ?? 1); turn++) {
  reply = await client.chat.completions.create({ model: "scripted", messages });
}
console.log(reply.choices[0].message.content ?? "");`;

export const agentCommand = [Deno.execPath(), "run", "-A", "--quiet", "--no-config", "--no-lock", "agent.ts"];

/**
 * A project with `agent.ts`, and a scripted model. `script(request)` gives the reply's text, its message, or a status
 * to fail with. Each reply costs ten cents.
 */
export async function project(files = {}, script = ({ messages }) => messages.at(-1).content) {
  const folder = tempFolder({ "agent.ts": AGENT, ...files });
  const model = await upstream(async (response, { body }) => {
    const request = JSON.parse(body);
    const given = await script(request);
    response.writeHead(typeof given === "number" ? given : 200, { "content-type": "application/json" });
    if (typeof given === "number") return response.end('{"error":{"message":"Scripted failure"}}');
    const message = { role: "assistant", ...typeof given === "string" ? { content: given } : given };
    const usage = { prompt_tokens: 10, completion_tokens: 5, cost: 0.1 };
    response.end(
      JSON.stringify({ model: request.model, choices: [{ message, finish_reason: "stop" }], usage }),
    );
  });
  const env = { ...cleanEnv, OPENAI_BASE_URL: `${model.url}/v1`, OPENAI_API_KEY: "none" };
  return {
    ...folder,
    model,
    env,
    cwd: folder.path,
    read: (name) => readFileSync(folder.at(name), "utf8"),
    run: (suite, options = {}) => runSuite(suite, { cwd: folder.path, env, ...options }),
    cli: (...args) => hindcast(args, { cwd: folder.path, env }),
    async [Symbol.asyncDispose]() {
      await model[Symbol.asyncDispose]();
      folder[Symbol.dispose]();
    },
  };
}

/** A zombie has ended, though nothing may have collected it. */
export function isRunning(pid) {
  try {
    Deno.kill(Number(pid), 0);
    return Deno.build.os !== "linux" || !/\) Z /.test(readFileSync(`/proc/${Number(pid)}/stat`, "utf8"));
  } catch {
    return false;
  }
}
