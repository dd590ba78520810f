// A fix made by editing the files that `extract --out` or `skill show --out` wrote.

import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parseTools } from "../../load/messages/tools.ts";
import { HindcastError, messageOf } from "../../model/error.ts";
import { canonicalJson } from "../../model/json.ts";
import type { Fix } from "../../model/motif.ts";
import type { Tool } from "../../model/trajectory.ts";
import { type Part, PART_FILES, readOriginal, readPart } from "../../store/parts.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { findSkills, parseSkill } from "../../store/skills.ts";
import { patchBetween } from "./patch.ts";

const PARTS = Object.keys(PART_FILES) as Part[];

type PartEdit = Pick<Fix, "system" | "tools" | "messages">;

interface PartFile {
  path: string;
  text: string;
  /** What it held before it was edited; absent for a file that the user wrote from nothing. */
  original?: string;
}

function toolsIn(text: string, path: string): Tool[] {
  try {
    const list = JSON.parse(text);
    const tools = parseTools(list);
    if (Array.isArray(list) && tools.length >= list.length) return tools;
    throw new Error("each entry needs a name");
  } catch (error) {
    throw new HindcastError(`${path} is not a JSON list of tools: ${messageOf(error)}.`);
  }
}

function systemEdit({ text, original }: PartFile): PartEdit {
  return { system: original === undefined ? () => text : patchBetween(original, text) };
}

function userEdit({ path, text, original }: PartFile): PartEdit {
  if (original === undefined) {
    throw new HindcastError(
      `It is not known which message ${path} replaces. Start from the file that "hindcast extract --out" writes.`,
    );
  }
  const patch = patchBetween(original, text);
  return { messages: (message, role) => role === "user" ? patch(message) : message };
}

/** Only what was edited changes, so an agent with other tools keeps its own. */
function toolsEdit({ path, text, original }: PartFile): PartEdit {
  const edited = toolsIn(text, path);
  if (original === undefined) return { tools: () => edited };
  const before = new Map(toolsIn(original, path).map((tool) => [tool.name, canonicalJson(tool)]));
  const after = new Map(edited.map((tool) => [tool.name, tool]));
  const change = (tool: Tool) => {
    const fresh = after.get(tool.name);
    if (!fresh) return before.has(tool.name) ? [] : tool;
    return canonicalJson(fresh) === before.get(tool.name) ? tool : fresh;
  };
  const isNew = (tools: Tool[], { name }: Tool) =>
    !before.has(name) && !tools.some((tool) => tool.name === name);
  return {
    tools: (tools) =>
      tools.some(({ name }) => before.has(name))
        ? [...tools.flatMap(change), ...edited.filter((tool) => isNew(tools, tool))]
        : tools,
  };
}

/** The description changes where the skill is offered, and the instructions where they were loaded. */
function skillEdit({ path, text, original }: PartFile, options: ProjectOptions): PartEdit {
  const edited = parseSkill(text, path);
  const before = original === undefined
    ? findSkills(options).find((skill) => skill.name === edited.name && skill.path !== path)
    : parseSkill(original, path);
  if (!before) {
    throw new HindcastError(
      `It is not known what ${path} held before the edit. Leave the skill that the run had in place, and edit a copy: ` +
        `hindcast skill show ${edited.name} --out <folder>`,
    );
  }
  const describe = patchBetween(before.description, edited.description);
  const instruct = patchBetween(before.body, edited.body);
  return {
    messages: (message, role) => role === "assistant" || !message ? message : describe(instruct(message)),
    tools: (tools) =>
      tools.map((tool) => tool.description ? { ...tool, description: describe(tool.description) } : tool),
  };
}

const editors = { system: systemEdit, user: userEdit, tools: toolsEdit, skill: skillEdit };

/** The parts in a folder. A single file's name says which part it is, as in `system_v2.md`. */
function partsAt(path: string): [Part, string][] {
  if (statSync(path).isDirectory()) return PARTS.map((part) => [part, join(path, PART_FILES[part])]);
  const part = PARTS.findLast((part) => basename(path).toLowerCase().includes(part));
  if (part) return [[part, path]];
  throw new HindcastError(
    `It is not known which part of a request ${path} holds. Put one of ${PARTS.join(", ")} in its name.`,
  );
}

/** Nothing if the path holds no part. */
export function editedFix(name: string, at: string, options: ProjectOptions): Fix | undefined {
  const edits = partsAt(at).flatMap(([part, path]) => {
    const text = readPart(path);
    if (text === undefined) return [];
    return editors[part]({ path, text, original: readOriginal(dirname(path), part) }, options);
  });
  if (edits.length === 0) return undefined;
  return {
    name,
    system: (text) => edits.reduce((text, { system }) => system?.(text) ?? text, text),
    tools: (list) => edits.reduce((list, { tools }) => tools?.(list) ?? list, list),
    messages: (text, role) => edits.reduce((text, { messages }) => messages?.(text, role) ?? text, text),
  };
}

/** The system prompt and tools in a folder, for a log that lacks them; nothing if it holds neither. */
export function suppliedIn(folder: string): { system?: string; tools?: Tool[] } | undefined {
  const toolFile = join(folder, PART_FILES.tools);
  const [system, tools] = [readPart(join(folder, PART_FILES.system)), readPart(toolFile)];
  return system || tools ? { system, tools: tools ? toolsIn(tools, toolFile) : undefined } : undefined;
}
