// Where each coding agent keeps its own logs of a project.

import { basename, dirname, join } from "node:path";
import process from "node:process";
import { digestOf } from "../../model/digest.ts";
import { HindcastError, messageOf } from "../../model/error.ts";
import { asObject, asObjects, parseIfJson } from "../../model/json.ts";
import { readTextIfExists } from "../../store/files.ts";
import { homeFolder } from "../../store/places.ts";
import { Database, objectIn } from "../database.ts";
import { findInFolder, findWithParts } from "../find.ts";
import { listFolder, statOf } from "../folder.ts";
import type { Bundle } from "../format.ts";
import { CHAT_ROWS } from "../formats/cursor/editor.ts";
import { peekString } from "../peek.ts";
import {
  dataFolder,
  editorFolder,
  filesIn,
  foldersIn,
  isWithin,
  listInVariable,
  type ToolLogs,
  variable,
} from "./tool_folders.ts";

const JSON_LINES = /\.jsonl$/;
const exists = (path: string) => statOf(path) !== undefined;
const jsonIn = (path: string) => parseIfJson(readTextIfExists(path));
const ranIn = (project: string, key = "cwd") => (log: string) => isWithin(project, peekString(log, key));

function askDatabase(path: string, idsIn: (database: Database) => unknown[]): unknown[] {
  try {
    using database = new Database(path);
    return idsIn(database);
  } catch (error) {
    if (error instanceof HindcastError) throw error;
    throw new HindcastError(`${path}: ${messageOf(error)}.`, { cause: error });
  }
}

/** A database of all projects, for the sessions that `idsIn` finds. */
function inDatabase(path: string, idsIn: (database: Database) => unknown[]): Bundle[] {
  const only = new Set(exists(path) ? askDatabase(path, idsIn) : []);
  return only.size > 0 ? findWithParts([path]).map((bundle) => ({ ...bundle, only })) : [];
}

function sessionsOf(project: string, tables: string[], column: string): (database: Database) => unknown[] {
  return (database) =>
    tables.filter((table) => database.has(table))
      .flatMap((table) => database.rows(`select id, ${column} as cwd from ${table}`))
      .filter(({ cwd }) => isWithin(project, cwd)).map(({ id }) => id);
}

/** An agent that moves to a database leaves its files behind. They are named for their sessions. */
function withOlderFiles(databases: Bundle[], files: string[]): Bundle[] {
  const isMoved = (file: string) =>
    databases.some(({ only }) => only?.has(basename(file).replace(/\.jsonl?$/, "")));
  return [...databases, ...findWithParts(files.filter((file) => !isMoved(file)))];
}

/** Claude Code cuts a longer folder name here, and adds a hash. */
const CLAUDE_NAME_LIMIT = 200;

const claude: ToolLogs = {
  title: "Claude Code",
  roots() {
    const usual = [
      join(homeFolder(), ".claude"),
      join(variable("XDG_CONFIG_HOME") ?? join(homeFolder(), ".config"), "claude"),
    ];
    return (listInVariable("CLAUDE_CONFIG_DIR") ?? usual).map((folder) => join(folder, "projects"));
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
  logsOf(project, root) {
    const registry = asObject(parseIfJson(readTextIfExists(join(dirname(root), "projects.json"))));
    const names = [digestOf(project, 64), asObject(registry.projects)[project]];
    const folders = listFolder(root).folders.map((name) => join(root, name)).filter((folder) =>
      names.includes(basename(folder)) || readTextIfExists(join(folder, ".project_root"))?.trim() === project
    );
    return findWithParts(folders.flatMap((folder) => filesIn(join(folder, "chats"), /^session-.*\.jsonl?$/)));
  },
};

const opencode: ToolLogs = {
  title: "OpenCode",
  roots: () => [join(dataFolder(), "opencode")],
  logsOf: (project, root) =>
    withOlderFiles(
      filesIn(root, /^opencode.*\.db$/)
        .flatMap((path) => inDatabase(path, sessionsOf(project, ["session", "session_v2"], "directory"))),
      foldersIn(join(root, "storage", "session")).flatMap((folder) => filesIn(folder, /\.json$/))
        .filter(ranIn(project, "directory")),
    ),
};

const goose: ToolLogs = {
  title: "Goose",
  roots() {
    const [own, windows] = [variable("GOOSE_PATH_ROOT"), variable("APPDATA")];
    const usual = windows ? join(windows, "Block", "goose", "data") : join(dataFolder(), "goose");
    return [join(own ? join(own, "data") : usual, "sessions")];
  },
  logsOf: (project, root) =>
    withOlderFiles(
      inDatabase(join(root, "sessions.db"), sessionsOf(project, ["sessions"], "working_dir")),
      filesIn(root, JSON_LINES).filter(ranIn(project, "working_dir")),
    ),
};

const copilot: ToolLogs = {
  title: "Copilot CLI",
  roots: () => [join(variable("COPILOT_HOME") ?? join(homeFolder(), ".copilot"), "session-state")],
  logsOf(project, root) {
    const logs = [
      ...filesIn(root, JSON_LINES),
      ...foldersIn(root).map((folder) => join(folder, "events.jsonl")),
    ];
    return logs.filter(ranIn(project)).map((main) => ({ main, parts: [] }));
  },
};

const qwen: ToolLogs = {
  title: "Qwen Code",
  roots: () => [
    join(variable("QWEN_RUNTIME_DIR") ?? variable("QWEN_HOME") ?? join(homeFolder(), ".qwen"), "projects"),
  ],
  logsOf(project, root) {
    const logs = filesIn(join(root, project.replace(/[^a-zA-Z0-9]/g, "-"), "chats"), /^[^.]+\.jsonl$/);
    // Two projects can have one folder, as `a-b` and `a/b` do.
    return findWithParts(logs.filter(ranIn(project)));
  },
};

const pi: ToolLogs = {
  title: "pi",
  roots: () => [
    variable("PI_CODING_AGENT_SESSION_DIR") ??
      join(variable("PI_CODING_AGENT_DIR") ?? join(homeFolder(), ".pi", "agent"), "sessions"),
  ],
  logsOf(project, root) {
    const folder = join(root, `--${project.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}--`);
    return findWithParts([root, folder].flatMap((path) => filesIn(path, JSON_LINES)).filter(ranIn(project)));
  },
};

const aider: ToolLogs = {
  title: "Aider",
  roots: (project) => [project],
  logsOf: (project) => findWithParts([join(project, ".aider.chat.history.md")].filter(exists)),
};

const cline: ToolLogs = {
  title: "Cline",
  roots: () => [
    variable("CLINE_DATA_DIR") ?? join(variable("CLINE_DIR") ?? join(homeFolder(), ".cline"), "data"),
    ...["Code", "Code - Insiders", "VSCodium", "Cursor"].map((editor) =>
      join(editorFolder(editor), "globalStorage", "saoudrizwan.claude-dev")
    ),
  ],
  logsOf(project, root) {
    const sessions = foldersIn(join(root, "sessions")).map((folder) => join(folder, basename(folder)))
      .filter((stem) => ranIn(project)(`${stem}.json`)).map((stem) => `${stem}.messages.json`);
    const tasks = asObjects(jsonIn(join(root, "state", "taskHistory.json")))
      .filter(({ cwdOnTaskInitialization }) => isWithin(project, cwdOnTaskInitialization))
      .map(({ id }) => join(root, "tasks", basename(String(id)), "api_conversation_history.json"));
    return findWithParts([...sessions, ...tasks].filter(exists));
  },
};

const cursor: ToolLogs = {
  title: "Cursor",
  // One root finds all three stores, since a chat can be in two of them.
  roots: () => [[...cursorFolders(), editorFolder("Cursor")].find(exists) ?? cursorFolders()[0]],
  logsOf(project) {
    const name = project.replace(/[^a-zA-Z0-9]+/g, "-").replace(/^-|-$/g, "");
    const folder = join(cursorFolders()[0], "projects", name, "agent-transcripts");
    const transcripts = [folder, ...foldersIn(folder)].flatMap((path) => filesIn(path, JSON_LINES));
    const digest = process.getBuiltinModule("node:crypto").hash("md5", project);
    const chats = findWithParts(
      [...new Set(cursorFolders())].flatMap((root) => foldersIn(join(root, "chats", digest))).map((chat) =>
        join(chat, "store.db")
      ).filter(exists),
    );
    const transcribed = transcripts.map((path) => basename(path, ".jsonl"));
    const editor = inDatabase(join(editorFolder("Cursor"), "globalStorage", "state.vscdb"), (database) => {
      const known = new Set([...transcribed, ...chatsOfWorkspace(project)]);
      return chatsOfEditor(database).filter(({ id, cwd }) => known.has(id) || isWithin(project, cwd)).map((
        { id },
      ) => id);
    });
    // A transcript has no results, so it stands in only for a chat that is nowhere else.
    const stored = new Set(chats.map(({ main }) => basename(dirname(main))));
    return [...chats, ...withOlderFiles(editor, transcripts.filter((_, at) => !stored.has(transcribed[at])))];
  },
};

/** The folders of its data and of its settings, which are one unless a variable moves them. */
function cursorFolders(): string[] {
  const [usual, settings] = [join(homeFolder(), ".cursor"), variable("XDG_CONFIG_HOME")];
  return [
    variable("CURSOR_DATA_DIR") ?? usual,
    variable("CURSOR_CONFIG_DIR") ?? (settings ? join(settings, "cursor") : usual),
  ];
}

function chatsOfEditor(database: Database): { id?: unknown; cwd?: unknown }[] {
  if (!database.has("cursorDiskKV")) return [];
  const cwd =
    "iif(json_valid(cast(value as text)), cast(value as text) ->> '$.workspaceIdentifier.uri.fsPath', null)";
  return database.rows(
    `select substr(key, 14) as id, ${cwd} as cwd ${CHAT_ROWS}`,
  );
}

/** Older versions list a project's chats only in the database of its workspace. */
function chatsOfWorkspace(project: string): unknown[] {
  const url = process.getBuiltinModule("node:url").pathToFileURL(project).href;
  return foldersIn(join(editorFolder("Cursor"), "workspaceStorage"))
    .filter((folder) => asObject(jsonIn(join(folder, "workspace.json"))).folder === url)
    .map((folder) => join(folder, "state.vscdb")).filter(exists).flatMap((path) =>
      askDatabase(path, (database) => {
        const [row] = database.rows("select value from ItemTable where key = 'composer.composerData'");
        return asObjects(objectIn(row?.value).allComposers).map(({ composerId }) => composerId);
      })
    );
}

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
