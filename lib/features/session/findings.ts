import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { asObject, parseIfJson } from "../../model/json.ts";
import type { RunList } from "../../model/listing.ts";
import { readTextIfExists, writeAtomically, writing } from "../../store/files.ts";
import { writeNewParts, writeParts } from "../../store/parts.ts";
import { type Session, sessionFolder } from "../../store/sessions.ts";
import { checkVersion } from "../../store/versioned.ts";
import type { ScanResult } from "../../motif/summary.ts";

const VERSION = 1;
const DRAFT = ".runs-";

/** A saved group of runs, with what was found in them when it was saved. */
export interface SessionResult {
  /** Names the result's view. */
  kind: "session";
  /** Stands for its runs wherever runs are named. */
  name: string;
  /** When it was saved, in milliseconds since the Unix epoch. */
  created: number;
  /** Holds each run's prompts, tools and summary. */
  folder: string;
  /** Its runs. */
  list: RunList;
  /** What every motif found in them. */
  scan: ScanResult;
}

/** One line about a session. */
export interface SessionRow {
  /** Stands for its runs wherever runs are named. */
  name: string;
  /** When it was saved, in milliseconds since the Unix epoch. */
  created: number;
  /** How many runs it holds. */
  runs: number;
  /** How many hits its scan had; absent if that was cut short. */
  hits?: number;
  /** The motif that hit the most runs. */
  commonest?: string;
}

/** The sessions of a project. */
export interface SessionList {
  /** Names the result's view. */
  kind: "sessions";
  /** Newest first. */
  sessions: SessionRow[];
}

export type SessionFindings = Pick<SessionResult, "list" | "scan">;

function findingsPath(store: string, name: string): string {
  return join(sessionFolder(store, name), "findings.json");
}

export function saveFindings(store: string, name: string, findings: SessionFindings): void {
  writeAtomically(findingsPath(store, name), JSON.stringify({ version: VERSION, ...findings }));
}

/** Undefined if `session start` was stopped before it had scanned. */
export function readFindings(store: string, name: string): SessionFindings | undefined {
  const path = findingsPath(store, name);
  const saved = asObject(parseIfJson(readTextIfExists(path)));
  checkVersion(saved, VERSION, path);
  return saved.list && saved.scan
    ? { list: saved.list as RunList, scan: saved.scan as ScanResult }
    : undefined;
}

/** One run's id, and its files by name. */
export type Artefacts = [id: string, files: Record<string, string>];

async function writeEach(
  folder: string,
  runs: AsyncIterable<Artefacts>,
  write: typeof writeParts,
): Promise<void> {
  let place = 0;
  for await (const [id, files] of runs) {
    // An id is untrusted text, so the folder is named by its place and a plain form of it.
    write(join(folder, `${++place}-${id.replace(/[^\w-]+/g, "-").slice(-60)}`), files);
  }
}

/** A session that was cut short may have some already, which the user may have edited since. */
export async function saveArtefacts(session: string, runs: AsyncIterable<Artefacts>): Promise<void> {
  const folder = join(session, "runs");
  if (existsSync(folder)) return await writeEach(folder, runs, writeParts);
  const draft = join(session, DRAFT + crypto.randomUUID().slice(0, 8));
  try {
    writing(folder, () => mkdirSync(draft));
    await writeEach(draft, runs, writeNewParts);
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another process may have examined the same session meanwhile.
    if (!existsSync(folder)) throw error;
  }
  for (const name of readdirSync(session).filter((name) => name.startsWith(DRAFT))) {
    try {
      rmSync(join(session, name), { recursive: true, force: true });
    } catch {
      // Its writer was not killed after all, and will remove it.
    }
  }
}

export function sessionRow(store: string, { name, created, runs }: Session): SessionRow {
  const scan = readFindings(store, name)?.scan;
  const commonest = scan?.motifs.find(({ hits }) => hits)?.name;
  return {
    name,
    created,
    runs: runs.length,
    ...scan && { hits: scan.hits.length },
    ...commonest && { commonest },
  };
}
