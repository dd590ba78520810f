import { HindcastError } from "../../../model/error.ts";
import { asNumber, asObject, asObjects, asString, parseIfJson } from "../../../model/json.ts";
import { excerpt } from "../../../model/text.ts";
import type { HeadlessAgent, Preparation } from "./headless.ts";

/** Codex has no one switch for its tools. These features bring tools, or run the user's programs. */
const FEATURES = [
  "apps",
  "browser_use",
  "code_mode",
  "code_mode_only",
  "computer_use",
  "goals",
  "hooks",
  "image_generation",
  "memories",
  "multi_agent",
  "multi_agent_v2",
  "plugins",
  "shell_snapshot",
  "shell_tool",
  "sleep_tool",
  "tool_suggest",
  "unbounded_connection_retries",
  "unified_exec",
  "view_image",
];

const SETTINGS = [
  ...FEATURES.map((feature) => `features.${feature}=false`),
  "agents.enabled=false",
  "approval_policy=never",
  "notify=[]",
  "project_doc_max_bytes=0",
  "skills.include_instructions=false",
  "tools.experimental_request_user_input.enabled=false",
  "tools.update_plan.enabled=false",
  "web_search=disabled",
];

/** The other tools come with a model's entry in Codex's catalog. */
const NO_TOOLS = {
  apply_patch_tool_type: null,
  experimental_supported_tools: [],
  multi_agent_version: null,
  shell_type: "disabled",
  supports_search_tool: false,
  tool_mode: null,
};

async function jsonFrom({ query }: Preparation, args: string[]): Promise<unknown> {
  const { success, stdout, stderr } = await query(args);
  if (success) return parseIfJson(stdout.trim());
  throw new HindcastError(
    `Codex's tools could not be turned off, as "codex ${args.join(" ")}" failed: ${excerpt(stderr, 300)}`,
  );
}

export const codex: HeadlessAgent = {
  program: "codex",
  async prepare(preparation) {
    const { system, write } = preparation;
    const servers = asObjects(
      await jsonFrom(preparation, ["-c", "features.plugins=false", "mcp", "list", "--json"]),
    );
    const models = asObjects(asObject(await jsonFrom(preparation, ["debug", "models"])).models);
    const catalog = JSON.stringify({ models: models.map((model) => ({ ...model, ...NO_TOOLS })) });
    const settings = [
      ...SETTINGS,
      `mcp_servers={${servers.map(({ name }) => `${JSON.stringify(name)}={enabled=false}`)}}`,
      `model_catalog_json=${JSON.stringify(write("models.json", catalog))}`,
      `model_instructions_file=${JSON.stringify(write("system.md", system))}`,
    ];
    const flags = ["--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"];
    return { args: ["exec", ...flags, ...settings.flatMap((setting) => ["-c", setting])] };
  },
  read({ stdout }) {
    const events = asObjects(stdout.split("\n").map(parseIfJson));
    const last = (wanted: string) => events.findLast(({ type }) => type === wanted) ?? {};
    const reply = asObjects(events.map(({ item }) => item)).findLast(({ type }) => type === "agent_message");
    const { input_tokens, output_tokens } = asObject(last("turn.completed").usage);
    return {
      text: asString(reply?.text),
      usage: { input: asNumber(input_tokens), output: asNumber(output_tokens) },
      error: asString(asObject(last("turn.failed").error).message),
    };
  },
};
