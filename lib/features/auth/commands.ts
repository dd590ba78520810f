import * as z from "zod";
import { command, runsOr } from "../common/command.ts";
import { flag, toggle } from "../common/options.ts";
import { auth, setCredential } from "./auth.ts";

const args = { endpoint: z.string().describe("a URL, or a provider such as openai") };

export const commands = {
  auth: command({
    args: { runs: runsOr("list the endpoints that have a credential") },
    flags: { check: toggle("try each credential with a free request; exit 1 if one is refused") },
    examples: ["auth last", "auth last --check"],
    run: ({ runs, check }) => auth(runs, { check }),
    finish: ({ endpoints }) => endpoints.some(({ check }) => check?.ok === false) ? 1 : 0,
  }),
  "auth set": command({
    description: "Store where an endpoint's credential comes from, never its value",
    args,
    options: z.strictObject({
      variable: flag("--env <name>", "the variable that holds it"),
      file: flag("<path>", "the .env file that defines that variable"),
      command: flag("<command>", "a shell command that prints it"),
    }),
    examples: [
      "auth set https://gateway.example.com --env GATEWAY_KEY",
      'auth set openai --command "pass show openai"',
    ],
    run: ({ endpoint }, source) => setCredential(endpoint, source),
  }),
  "auth forget": command({
    description: "Forget what was stored for an endpoint",
    args,
    examples: ["auth forget https://gateway.example.com"],
    run: ({ endpoint }) => setCredential(endpoint, null),
  }),
};
