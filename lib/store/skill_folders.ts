/** Where a project keeps its skills, by who reads them, in the order that they are searched. */
export const SKILL_FOLDERS = {
  shared: ".agents/skills",
  claude: ".claude/skills",
  cline: ".cline/skills",
  codex: ".codex/skills",
  cursor: ".cursor/skills",
  gemini: ".gemini/skills",
  vscode: ".github/skills",
  goose: ".goose/skills",
  opencode: ".opencode/skills",
  project: "skills",
} as const;

export type SkillFolder = typeof SKILL_FOLDERS[keyof typeof SKILL_FOLDERS];
