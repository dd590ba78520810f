// Agent Skills on disk: folders that hold a SKILL.md.

import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import process from "node:process";
import * as z from "zod";
import { HindcastError, messageOf } from "../model/error.ts";
import type { Skipped } from "../model/result.ts";
import type { Skill, SkillOptions } from "../model/skill.ts";
import { PART_FILES, readPart } from "./parts.ts";
import { storeFolder } from "./project.ts";
import { SKILL_FOLDERS } from "./skill_folders.ts";
import { parseYaml } from "./yaml.ts";

const frontMatter = z.object({ name: z.string().optional(), description: z.string().default("") });

/** Agents accept a plain value with a colon in it, which YAML does not. */
function withValuesQuoted(head: string): string {
  return head.replace(
    /^([\w-]+): +([^\s"'|>{[].*)$(?!\n[ \t]+\S)/gm,
    (_, key, value) => `${key}: ${JSON.stringify(value)}`,
  );
}

export function parseSkill(text: string, path: string): Skill {
  const [whole, head] = text.match(/^(---[ \t]*\n[^]*?)\n---[ \t]*(?:\n|$)/) ?? [];
  if (!whole) {
    throw new HindcastError(`${path}:1: a skill starts with its name and description between --- lines.`);
  }
  const { name, description } = parseYaml(withValuesQuoted(head), path, frontMatter);
  const body = text.slice(whole.length).trim();
  return { name: name ?? basename(dirname(path)), description: description.trim(), path, body };
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** The skills in the folders that the user named, and then the project's. */
export function findSkills(options: SkillOptions, skipped: Skipped[] = []): Skill[] {
  const given = (options.skills ?? []).map((folder) => resolve(options.cwd ?? process.cwd(), folder));
  const missing = given.find((folder) => !isFolder(folder));
  if (missing) throw new HindcastError(`${missing} is no folder of skills.`);
  const project = dirname(storeFolder(options));
  const own = Object.values(SKILL_FOLDERS).map((folder) => join(project, folder)).filter(isFolder);
  const entriesOf = (parent: string) => readdirSync(parent).sort().map((name) => join(parent, name));
  const folders = [...given, ...own].flatMap((parent) => [parent, ...entriesOf(parent)]);
  const skills = new Map<string, Skill>();
  for (const path of folders.map((folder) => join(folder, PART_FILES.skill))) {
    try {
      const text = readPart(path);
      if (text === undefined) continue;
      // One skill is often linked into the folders of several agents.
      const real = realpathSync(path);
      if (!skills.has(real)) skills.set(real, parseSkill(text, path));
    } catch (error) {
      skipped.push({ source: path, reason: messageOf(error) });
    }
  }
  return [...skills.values()];
}
