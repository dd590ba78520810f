// `.hindcast/sessions/<name>/session.json`: a saved list of runs. Other files of a session lie beside it.

import { existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { HindcastError, messageOf } from "../model/error.ts";
import { asObject, parseIfJson } from "../model/json.ts";
import type { Skipped } from "../model/result.ts";
import { namesInFolder, readTextIfExists, writeAtomically } from "./files.ts";
import { ensureFolder } from "./project.ts";
import { fromStored, isRunRef, refTo, type RunRef, toStored } from "./run_refs.ts";
import { checkVersion } from "./versioned.ts";

const VERSION = 2;
const FILE = "session.json";
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,99}$/u;

/** A saved list of runs. */
export interface Session {
  /** Stands for its runs wherever runs are named. */
  name: string;
  /** When it was saved, in milliseconds since the Unix epoch. */
  created: number;
  /** Its runs. */
  runs: RunRef[];
}

export function sessionFolder(store: string, name: string): string {
  return join(store, "sessions", name);
}

/** A folder cannot be renamed onto a full one, so of two writers only one gets a name, and none gets half. */
function claim(store: string, name: string, text: string): boolean {
  const draft = mkdtempSync(join(ensureFolder(store, "sessions"), ".draft-"));
  try {
    writeAtomically(join(draft, FILE), text);
    renameSync(draft, sessionFolder(store, name));
    return true;
  } catch (error) {
    if (existsSync(sessionFolder(store, name))) return false;
    throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

async function claimPetname(store: string, text: string): Promise<string> {
  const { adjectives, animals, uniqueNamesGenerator } = await import("unique-names-generator");
  while (true) {
    const name = uniqueNamesGenerator({ dictionaries: [adjectives, animals], separator: "-" });
    if (claim(store, name, text)) return name;
  }
}

function claimName(store: string, name: string, text: string): string {
  if (!NAME.test(name) || name === "last") {
    throw new HindcastError(
      `"${name}" cannot name a session: use letters, digits and hyphens, and not "last".`,
    );
  }
  if (!claim(store, name, text)) {
    throw new HindcastError(`There is already a session named ${name}; choose another name.`);
  }
  return name;
}

/** Saves runs under a name, by default a new petname. */
export async function createSession(
  store: string,
  runs: readonly RunRef[],
  name?: string,
): Promise<Session> {
  const stored = runs.map((run) => {
    if (run.source !== undefined) return toStored(store, refTo(run));
    throw new HindcastError(
      `Run ${run.id} has no file, so a session could not open it again; save it to one first.`,
    );
  });
  const created = Date.now();
  const text = `${JSON.stringify({ version: VERSION, created, runs: stored }, null, 2)}\n`;
  const claimed = name === undefined ? await claimPetname(store, text) : claimName(store, name, text);
  return { name: claimed, created, runs: stored.map((run) => fromStored(store, run)) };
}

export function readSession(store: string, name: string): Session | undefined {
  const path = join(sessionFolder(store, name), FILE);
  const text = NAME.test(name) ? readTextIfExists(path) : undefined;
  if (text === undefined) return undefined;
  const saved = asObject(parseIfJson(text));
  checkVersion(saved, VERSION, path);
  if (!Array.isArray(saved.runs) || !saved.runs.every(isRunRef) || typeof saved.created !== "number") {
    throw new HindcastError(`${path}: damaged; delete the session's folder and start it again.`);
  }
  return { name, created: saved.created, runs: saved.runs.map((run) => fromStored(store, run)) };
}

export function sessionNames(store: string): string[] {
  const folder = join(store, "sessions");
  return namesInFolder(folder).filter((name) => NAME.test(name)).sort();
}

/** Newest first. One that cannot be read is an error, unless there is a list of `skipped` to put it in. */
export function readSessions(store: string, skipped?: Skipped[]): Session[] {
  return sessionNames(store).flatMap((name) => {
    try {
      return readSession(store, name) ?? [];
    } catch (error) {
      if (!skipped) throw error;
      skipped.push({ source: `session ${name}`, reason: messageOf(error) });
      return [];
    }
  }).sort((a, b) => b.created - a.created);
}
