import { asNumber, asObject, asObjects, asString, parseIfJson } from "../../../model/json.ts";
import { sum } from "../../../stats/mean.ts";
import type { HeadlessAgent } from "./headless.ts";

const NO_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n';

/** The JSON that ends an output, after any lines of warning. */
function closingJson(text: string) {
  return asObject(parseIfJson(text.slice(text.lastIndexOf("\n{") + 1).trim()));
}

export const geminiCli: HeadlessAgent = {
  program: "gemini",
  prepare: ({ system, write }) =>
    Promise.resolve({
      args: [
        "--output-format=json",
        "--skip-trust",
        "--approval-mode=default",
        "--extensions=none",
        // It takes only a list of the servers to allow.
        "--allowed-mcp-server-names=hindcast-allows-none",
        `--policy=${write("no-tools.toml", NO_TOOLS)}`,
      ],
      env: { GEMINI_SYSTEM_MD: write("system.md", system) },
    }),
  read({ stdout, stderr }) {
    const { response, stats, error = closingJson(stderr).error } = closingJson(stdout);
    const models = asObjects(Object.values(asObject(asObject(stats).models)));
    const total = (field: string) => sum(models.map(({ tokens }) => asNumber(asObject(tokens)[field]) ?? 0));
    return {
      text: asString(response),
      usage: models.length ? { input: total("prompt"), output: total("candidates") + total("thoughts") } : {},
      error: asString(asObject(error).message),
    };
  },
};
