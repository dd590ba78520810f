import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { RunSet } from "../../catalog/run_set.ts";
import { asObject, parseIfJson } from "../../model/json.ts";
import type { RunList } from "../../model/listing.ts";
import type { Skipped } from "../../model/result.ts";
import type { ScanResult } from "../../motif/summary.ts";
import { readTextIfExists, writeAtomically, writing } from "../../store/files.ts";
import { writeNewParts, writeParts } from "../../store/parts.ts";
import { addEmptyKeys, renumberSteps } from "../../store/run_refs.ts";
import { type Session, sessionFolder } from "../../store/sessions.ts";
import { checkVersion } from "../../store/versioned.ts";
import { extractJob } from "./extract_job.ts";

const VERSION = 2;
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
  /** Those that are damaged. */
  skipped: Skipped[];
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
  if (!saved.list || !saved.scan) return undefined;
  const [list, scan] = [saved.list as RunList, saved.scan as ScanResult];
  if (saved.version === 1) {
    addEmptyKeys([...list.runs, ...scan.runs], []);
    const hits = [...scan.hits, ...scan.motifs.flatMap(({ examples }) => examples)];
    addEmptyKeys(hits, scan.runs);
    renumberSteps(store, hits);
  }
  return { list, scan };
}

async function writeEach(folder: string, set: RunSet, write: typeof writeParts): Promise<void> {
  for (const [place, [{ id }, files]] of (await set.map(extractJob())).entries()) {
    // An id is untrusted text, so the folder is named by its place and a plain form of it.
    write(join(folder, `${place + 1}-${set.project.redact(id).replace(/[^\w-]+/g, "-").slice(-60)}`), files);
  }
}

/** A session that was cut short may have some already, which the user may have edited since. */
export async function saveArtefacts(session: string, runs: RunSet): Promise<void> {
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
  const found = scan?.motifs.filter(({ hits }) => hits);
  const commonest = found?.sort((a, b) => b.share.runs - a.share.runs)[0]?.name;
  return {
    name,
    created,
    runs: runs.length,
    ...scan && { hits: scan.hits.length },
    ...commonest && { commonest },
  };
}
