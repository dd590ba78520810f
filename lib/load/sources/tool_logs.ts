// Where coding agents keep their own logs of a project.

import { basename, dirname, join, resolve } from "node:path";
import { asObject, parseIfJson } from "../../model/json.ts";
import { readTextIfExists } from "../../store/files.ts";
import { foldersUpFrom, homeFolder, mayRead } from "../../store/places.ts";
import { findInFolder, findWithParts } from "../find.ts";
import { listFolder, statOf } from "../folder.ts";
import { peekString } from "../peek.ts";
import type { Bundle } from "../format.ts";
import { aider, cline, copilot, cursor, goose, opencode, pi, qwen } from "./more_tool_logs.ts";
import { filesIn, isWithin, listed, type ToolLogs, variable } from "./tool_folders.ts";

/** Claude Code cuts a longer folder name here, and adds a hash. */
const CLAUDE_NAME_LIMIT = 200;

const claude: ToolLogs = {
  title: "Claude Code",
  roots() {
    const usual = [
      join(homeFolder(), ".claude"),
      join(variable("XDG_CONFIG_HOME") ?? join(homeFolder(), ".config"), "claude"),
    ];
    return (listed("CLAUDE_CONFIG_DIR") ?? usual).map((folder) => join(folder, "projects"));
  },
  logsOf(project, root) {
    const name = project.replace(/[^a-zA-Z0-9]/g, "-");
    const names = name.length <= CLAUDE_NAME_LIMIT
      ? [name]
      : listFolder(root).folders.filter((folder) => folder.startsWith(name.slice(0, CLAUDE_NAME_LIMIT)));
    return findWithParts(names.flatMap((folder) => filesIn(join(root, folder), /\.jsonl(\.gz|\.zst)?$/)));
  },
};

const codex: ToolLogs = {
  title: "Codex",
  roots: () =>
    ["sessions", "archived_sessions"].map((name) =>
      join(variable("CODEX_HOME") ?? join(homeFolder(), ".codex"), name)
    ),
  // Its folders go by date, and each log's first line says where it ran.
  logsOf: (project, root) =>
    findInFolder(root, []).filter(({ main }) => isWithin(project, peekString(main, "cwd"))),
};

const gemini: ToolLogs = {
  title: "Gemini CLI",
  roots: () => [join(variable("GEMINI_CLI_HOME") ?? homeFolder(), ".gemini", "tmp")],
  // A project's folder was once the hash of its path, and is now a short name with the path noted inside.
  async logsOf(project, root) {
    const { hash } = await import("node:crypto");
    const registry = asObject(parseIfJson(readTextIfExists(join(dirname(root), "projects.json"))));
    const names = [hash("sha256", project), asObject(registry.projects)[project]];
    const folders = listFolder(root).folders.map((name) => join(root, name)).filter((folder) =>
      names.includes(basename(folder)) || readTextIfExists(join(folder, ".project_root"))?.trim() === project
    );
    return findWithParts(folders.flatMap((folder) => filesIn(join(folder, "chats"), /^session-.*\.jsonl?$/)));
  },
};

export const toolLogs: Record<string, ToolLogs> = {
  claude,
  codex,
  gemini,
  opencode,
  copilot,
  cursor,
  cline,
  qwen,
  goose,
  pi,
  aider,
};

/** The folder, then those above it up to the top of its repository; only the folder if it is in none. */
function projectFolders(cwd: string): string[] {
  const folders = foldersUpFrom(cwd);
  const top = folders.findIndex((folder) => statOf(join(folder, ".git")));
  return folders.slice(0, Math.max(top, 0) + 1);
}

/** A tool's logs of the nearest folder that it has any of. */
export async function findToolLogs(tool: ToolLogs, cwd: string): Promise<Bundle[]> {
  for (
    const project of new Set([...projectFolders(resolve(cwd)), ...projectFolders(Deno.realPathSync(cwd))])
  ) {
    const known = tool.roots(project);
    // Permission to read one of a tool's places is enough. With none, Deno says what is missing.
    const roots = (known.some(mayRead) ? known.filter(mayRead) : known).filter((root) =>
      statOf(root)?.isDirectory
    );
    const bundles = (await Promise.all(roots.map((root) => tool.logsOf(project, root)))).flat();
    if (bundles.length) return bundles;
  }
  return [];
}
