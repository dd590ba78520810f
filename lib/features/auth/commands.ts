import * as z from "zod";
import { command, runsOr } from "../common/command.ts";
import { approvalOptions } from "../common/load_options.ts";
import { flag, toggle } from "../common/options.ts";
import { approveAddress, auth, setCredential } from "./auth.ts";

const args = { endpoint: z.string().describe("a URL, or a provider such as openai") };

export const commands = {
  auth: command({
    args: { runs: runsOr("list the endpoints that have a credential") },
    options: approvalOptions,
    flags: { check: toggle("try each credential with a free request; exit 1 if one is refused") },
    examples: ["auth last", "auth last --check"],
    run: ({ runs, check }, options) => auth(runs, { ...options, check }),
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
  "auth approve": command({
    description: "Allow calls to an address that only this project's .env names",
    args: { address: z.string().describe("its URL") },
    examples: ["auth approve https://gateway.example.com"],
    run: ({ address }) => approveAddress(address),
  }),
  "auth forget": command({
    description: "Forget an endpoint's credential and its approval",
    args,
    examples: ["auth forget https://gateway.example.com"],
    run: ({ endpoint }) => setCredential(endpoint, null),
  }),
};
