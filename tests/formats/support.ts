import { fileURLToPath } from "node:url";
import { loadTrajectories } from "../../mod.ts";
import { tempFolder } from "../support/folder.ts";

export const jsonl = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

/** Loads a folder of `files`, or the one named by `path`. */
export async function loadFiles(files, { path = ".", ...options } = {}) {
  using folder = tempFolder(files);
  return await loadTrajectories(folder.at(path), { cwd: folder.path, ...options });
}

export async function loadLines(values, options = {}) {
  return await loadFiles({ "log.jsonl": jsonl(values) }, { path: "log.jsonl", ...options });
}

/** A run as one line for each step: its thread if not the first, role, text, calls and error. */
export function outline({ steps }) {
  return steps.map(({ thread, role, injected, name, text, toolCalls, error }) =>
    [
      thread > 0 && `[${thread}]`,
      `${role}${injected ? "*" : ""}${role === "tool" || role === "span" ? ` ${name ?? "?"}` : ""}:`,
      text,
      ...toolCalls.map((call) => `${call.name}(${JSON.stringify(call.input)})`),
      error !== undefined && (error === text ? "!" : `!${error}`),
    ].filter(Boolean).join(" ")
  );
}

export const usages = ({ steps }) => steps.flatMap(({ usage }) => usage ?? []);

/** The folder of a small made-up input, which has the shape of a fault that users of other tools reported. */
export const caseFolder = (name) => fileURLToPath(new URL(`../fixtures/cases/${name}`, import.meta.url));

export async function loadCase(name) {
  using folder = tempFolder();
  return await loadTrajectories(caseFolder(name), { cwd: folder.path });
}
