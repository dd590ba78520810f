// Parts of a request as files that a user edits, with a record of what they held when they were written.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { HindcastError } from "../model/error.ts";
import { asObject, asString, type JsonObject, parseIfJson } from "../model/json.ts";
import { readTextIfExists, writeAtomically, writing } from "./files.ts";
import { checkVersion } from "./versioned.ts";

const VERSION = 1;
const ORIGINALS = ".originals.json";

export const PART_FILES = {
  system: "system_prompt.md",
  user: "user_prompt.md",
  tools: "tools.json",
  skill: "SKILL.md",
} as const;

const PART_NAMES: string[] = Object.values(PART_FILES);

export type Part = keyof typeof PART_FILES;

/** Normalises line ends and trailing space, which editors change on saving. */
function plain(text: string | undefined): string | undefined {
  return text?.replaceAll("\r\n", "\n").trimEnd();
}

export function readPart(path: string): string | undefined {
  return plain(readTextIfExists(path));
}

/** What each file in the folder held when it was written, by its name. */
function readOriginals(folder: string): JsonObject {
  const path = join(folder, ORIGINALS);
  const record = asObject(parseIfJson(readTextIfExists(path)));
  checkVersion(record, VERSION, path);
  return asObject(record.files);
}

export function readOriginal(folder: string, part: Part): string | undefined {
  return plain(asString(readOriginals(folder)[PART_FILES[part]]));
}

/** Whether a file is one of the parts that were written for a user to edit, or their record. */
export function isExtract(path: string): boolean {
  const name = basename(path);
  return name === ORIGINALS || (PART_NAMES.includes(name) && existsSync(join(dirname(path), ORIGINALS)));
}

function withRecord(files: Record<string, string>, originals: JsonObject): [name: string, text: string][] {
  const record = JSON.stringify({ version: VERSION, files: originals });
  return Object.entries({ ...files, [ORIGINALS]: record }).map(([name, text]) => [name, `${text}\n`]);
}

/** `files` maps names to text. A part that the user wrote or edited is never written over. */
export function writeParts(folder: string, files: Record<string, string>): void {
  const originals = readOriginals(folder);
  for (const name of PART_NAMES.filter((name) => name in files)) {
    const path = join(folder, name);
    if (![undefined, plain(asString(originals[name])), plain(files[name])].includes(readPart(path))) {
      throw new HindcastError(`${path} has been edited. Remove it, or choose another folder.`);
    }
    originals[name] = files[name];
  }
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of withRecord(files, originals)) writeAtomically(join(folder, name), text);
}

/** The same for a folder that is new, and that no one reads until it is whole. */
export function writeNewParts(folder: string, files: Record<string, string>): void {
  const originals = Object.entries(files).filter(([name]) => PART_NAMES.includes(name));
  writing(folder, () => {
    mkdirSync(folder);
    for (const [name, text] of withRecord(files, Object.fromEntries(originals))) {
      writeFileSync(join(folder, name), text, { mode: 0o600 });
    }
  });
}
