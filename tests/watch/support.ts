import { spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { cleanEnv, post, until } from "../capture/support.ts";
import { cliCommand } from "../support/cli.ts";

export const postOutcome = (url, outcome, options = undefined) =>
  post(`${url}/outcomes`, JSON.stringify(outcome), options);

export const userTexts = (run) => run.steps.filter(({ role }) => role === "user").map(({ text }) => text);

/** Starts `proxy` or `watch` on a free port, with every provider's variable that matters on `upstream`. */
export async function serveCli(args, cwd, upstream, env = {}) {
  const [program, ...rest] = [...cliCommand, ...args, "--port", "0", "--json"];
  const variables = { ...process.env, ...cleanEnv, NO_COLOR: "1", OPENAI_BASE_URL: `${upstream}/v1`, ...env };
  const child = spawn(program, rest, { cwd, env: variables });
  const closed = once(child, "close");
  const server = {
    stdout: "",
    stderr: "",
    stop: async (signal = "SIGTERM") => (child.kill(signal), (await closed)[0]),
    [Symbol.asyncDispose]: () => server.stop("SIGKILL"),
  };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => server[name] += chunk);
  await until(() => server.stdout.includes("\n") || child.exitCode !== null);
  if (!server.stdout) throw new Error(server.stderr);
  return Object.assign(server, JSON.parse(server.stdout.split("\n")[0]));
}
