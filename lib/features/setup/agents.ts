import { existsSync } from "node:fs";
import { join } from "node:path";
import { HindcastError } from "../../model/error.ts";
import { SKILL_FOLDERS, type SkillFolder } from "../../store/skill_folders.ts";

/** Where a coding agent looks for a project's skills and MCP servers. */
export interface CodingAgent {
  name: string;
  title: string;
  skills: SkillFolder;
  /** Its list of MCP servers, and the key that holds them there. Absent for one that gets only the skills. */
  mcp?: { file: string; key: string };
  /** What shows that a project uses it. */
  signs: string[];
}

export const codingAgents: readonly CodingAgent[] = [
  {
    name: "claude",
    title: "Claude Code",
    skills: SKILL_FOLDERS.claude,
    mcp: { file: ".mcp.json", key: "mcpServers" },
    signs: [".claude", "CLAUDE.md"],
  },
  {
    name: "codex",
    title: "Codex",
    skills: SKILL_FOLDERS.shared,
    mcp: { file: ".codex/config.toml", key: "mcp_servers" },
    signs: [".codex"],
  },
  {
    name: "cursor",
    title: "Cursor",
    skills: SKILL_FOLDERS.cursor,
    mcp: { file: ".cursor/mcp.json", key: "mcpServers" },
    signs: [".cursor"],
  },
  {
    name: "vscode",
    title: "VS Code",
    skills: SKILL_FOLDERS.vscode,
    mcp: { file: ".vscode/mcp.json", key: "servers" },
    signs: [".vscode"],
  },
  { name: "cline", title: "Cline", skills: SKILL_FOLDERS.cline, signs: [".cline", ".clinerules"] },
  { name: "goose", title: "Goose", skills: SKILL_FOLDERS.goose, signs: [".goose", ".goosehints"] },
  {
    name: "opencode",
    title: "OpenCode",
    skills: SKILL_FOLDERS.opencode,
    signs: [".opencode", "opencode.json"],
  },
];

export const agentNames = codingAgents.map(({ name }) => name).join(", ");

/** Takes names as people type them: `Claude Code`, `claude-code`, `claude codex`, `all` or `none`. */
export function agentsNamed(names: readonly string[]): CodingAgent[] {
  const plain = (text: string) => text.toLowerCase().replace(/[^a-z]/g, "");
  const words = names.flatMap((list) => list.replace(/(claude|vs|open) code/gi, "$1code").split(/[,\s]/));
  const chosen = words.filter((word) => !["", "none"].includes(plain(word))).flatMap((word) => {
    const found = codingAgents.filter(({ name, title }) => ["all", name, plain(title)].includes(plain(word)));
    if (found.length) return found;
    throw new HindcastError(`"${word.trim()}" is no known coding agent. Choose from ${agentNames}.`);
  });
  return [...new Set(chosen)];
}

/** Those that an earlier `init` set up, else those that the project shows signs of. */
export function likelyAgents(project: string): CodingAgent[] {
  const has = (path: string) => existsSync(join(project, path));
  const setUp = codingAgents.filter(({ skills }) => has(`${skills}/hindcast`));
  return setUp.length ? setUp : codingAgents.filter(({ signs }) => signs.some(has));
}
