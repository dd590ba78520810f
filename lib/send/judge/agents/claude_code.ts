import { asNumber, asObject, asString, parseIfJson } from "../../../model/json.ts";
import { sum } from "../../../stats/mean.ts";
import type { HeadlessAgent } from "./headless.ts";

const INPUT_FIELDS = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];

export const claudeCode: HeadlessAgent = {
  program: "claude",
  prepare: ({ system, write }) =>
    Promise.resolve({
      args: [
        "--print",
        "--output-format=json",
        "--tools",
        "",
        "--strict-mcp-config",
        "--disable-slash-commands",
        "--no-session-persistence",
        "--system-prompt-file",
        write("system.md", system),
      ],
      // Turns off hooks, plugins and CLAUDE.md. Unlike --bare, it keeps a subscription's sign-in.
      env: { CLAUDE_CODE_SAFE_MODE: "1" },
    }),
  read({ stdout }) {
    // With `verbose` in the user's settings, the result is the last of a list.
    const { result, is_error, usage } = asObject([parseIfJson(stdout.trim())].flat().at(-1));
    if (is_error) return { error: asString(result) };
    const tokens = (field: string) => asNumber(asObject(usage)[field]);
    const input = sum(INPUT_FIELDS.map((field) => tokens(field) ?? 0)) || undefined;
    return { text: asString(result), usage: { input, output: tokens("output_tokens") } };
  },
};
