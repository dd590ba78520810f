// The files that belong together in the folders of Qwen Code, Cline, Copilot CLI, Cursor and OpenCode.

import { basename, dirname, join } from "node:path";
import { filesIn, stringIn } from "../beside.ts";
import type { Bundle, Folder } from "../format.ts";
import type { Tree } from "../tree.ts";

const LOG = /\.jsonl$/;

/** A program that has a database open keeps its latest changes in a file beside it. */
export function databaseBundles({ path, files }: Folder): Bundle[] {
  return files.filter((name) => name.endsWith("-wal")).map((name) => {
    const main = join(path, name.slice(0, -"-wal".length));
    return { main, parts: [`${main}-wal`], covers: [`${main}-shm`] };
  });
}

export function qwenCodeBundles({ path, files }: Folder, tree: Tree): Bundle[] {
  if (basename(path) !== "chats") return [];
  return files.filter((name) => /^[\da-f-]{36}\.jsonl$/.test(name)).map((name) => {
    const subAgents = join(dirname(path), "subagents", name.replace(LOG, ""));
    return { main: join(path, name), parts: filesIn(tree, subAgents, LOG), covers: [subAgents] };
  });
}

export function clineBundles({ path, files }: Folder): Bundle[] {
  const among = (pattern: RegExp) =>
    files.filter((name) => pattern.test(name)).map((name) => join(path, name));
  const history = "api_conversation_history.json";
  if (files.includes(history)) {
    const covers = among(/^(task_metadata|context_history|settings)\.json$|^focus_chain_/);
    return [{ main: join(path, history), parts: among(/^ui_messages\.json$/), covers }];
  }
  const session = `${basename(path)}.messages.json`;
  if (!files.includes(session)) return [];
  const main = join(path, session);
  return [{ main, parts: among(/\.json$/).filter((file) => file !== main) }];
}

/** The rest of a session's folder is its plan, its checkpoints and its working files. */
export function copilotCliBundles({ path, files, folders }: Folder): Bundle[] {
  if (!files.includes("events.jsonl") || !files.includes("workspace.yaml")) return [];
  const rest = [...files, ...folders].filter((name) => name !== "events.jsonl");
  return [{ main: join(path, "events.jsonl"), parts: [], covers: rest.map((name) => join(path, name)) }];
}

export function cursorBundles({ path, files, folders }: Folder, tree: Tree): Bundle[] {
  const transcript = `${basename(path)}.jsonl`;
  if (!folders.includes("subagents") || !files.includes(transcript)) return [];
  return [{ main: join(path, transcript), parts: filesIn(tree, join(path, "subagents"), LOG) }];
}

/** Before it had a database, OpenCode kept a file for each session, message and part. */
export function openCodeBundles({ path, files }: Folder, tree: Tree): Bundle[] {
  if (!files.some((name) => name.startsWith("ses_")) || basename(dirname(path)) !== "session") return [];
  const storage = dirname(dirname(path));
  const filesOf = (kind: string, owner: string) =>
    filesIn(tree, join(storage, kind, basename(owner, ".json")), /\.json$/);
  const families = new Map<string | undefined, Bundle>();
  // Ids count down, so a parent comes after its sub-agents.
  for (const name of files.filter((name) => /^ses_\w+\.json$/.test(name)).reverse()) {
    const file = join(path, name);
    const family = families.get(stringIn(tree, file, "parentID")) ?? { main: file, parts: [] };
    if (family.main !== file) family.parts.push(file);
    for (const message of filesOf("message", name)) family.parts.push(message, ...filesOf("part", message));
    families.set(basename(name, ".json"), family);
  }
  return [...new Set(families.values())];
}
