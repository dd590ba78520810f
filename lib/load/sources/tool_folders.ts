// What is needed to look for a coding agent's logs.

import { join, resolve, sep } from "node:path";
import { homeFolder } from "../../store/places.ts";
import { statOf } from "../folder.ts";
import type { Bundle } from "../format.ts";
import { disk, pathsIn } from "../tree.ts";

export interface ToolLogs {
  /** The tool's name, for messages. */
  title: string;
  /** The folders that may hold its logs of the project. Most hold those of all projects. */
  roots(project: string): string[];
  logsOf(project: string, root: string): Bundle[];
}

export const variable = (name: string): string | undefined => Deno.env.get(name)?.trim() || undefined;
export const listInVariable = (name: string): string[] | undefined =>
  variable(name)?.split(",").map((path) => path.trim());

function pathsIfFolder(folder: string, kind: "files" | "folders", pattern: RegExp): string[] {
  return statOf(folder)?.isDirectory ? pathsIn(disk, folder, kind, pattern) : [];
}

export const filesIn = (folder: string, pattern: RegExp): string[] => pathsIfFolder(folder, "files", pattern);
export const foldersIn = (folder: string): string[] => pathsIfFolder(folder, "folders", /./);

/** Whether a log's working folder is the project's, or one below it. */
export function isWithin(project: string, cwd: unknown): boolean {
  return typeof cwd === "string" && cwd !== "" && `${resolve(cwd)}${sep}`.startsWith(`${project}${sep}`);
}

export function dataFolder(): string {
  return variable("XDG_DATA_HOME") ?? join(homeFolder(), ".local", "share");
}

/** Where VS Code, or an editor that is built on it, keeps a user's state. */
export function editorFolder(editor: string): string {
  if (Deno.build.os === "darwin") return join(homeFolder(), "Library", "Application Support", editor, "User");
  const settings = variable(Deno.build.os === "windows" ? "APPDATA" : "XDG_CONFIG_HOME");
  return join(settings ?? join(homeFolder(), ".config"), editor, "User");
}
