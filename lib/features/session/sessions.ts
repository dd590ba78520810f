import { StoredRefs } from "../../load/sources/given.ts";
import { RECORDED } from "../../load/sources/schemes.ts";
import { HindcastError } from "../../model/error.ts";
import { listOfRows } from "../../model/listing.ts";
import type { Skipped } from "../../model/result.ts";
import type { MotifOptions } from "../../motif/open_motifs.ts";
import { redactValue, withShortMemory } from "../../redact/redact.ts";
import { type ProjectOptions, storeFolder } from "../../store/project.ts";
import {
  createSession,
  readSession,
  readSessions,
  type Session,
  sessionFolder,
} from "../../store/sessions.ts";
import { displayable } from "../common/display.ts";
import { type LoadOptions, projectOptions, type Runs } from "../common/load_options.ts";
import { checkOptions, flag, optionsFor, toggle } from "../common/options.ts";
import { openRuns } from "../common/runs.ts";
import { chooseRuns } from "../list/list.ts";
import { scanMotif, scanOptions } from "../scan/scan.ts";
import { extractJob } from "./extract_job.ts";
import {
  readFindings,
  saveArtefacts,
  saveFindings,
  type SessionFindings,
  type SessionList,
  type SessionResult,
  sessionRow,
} from "./findings.ts";

const views = () => import("./view.ts");

/** Options of {@link startSession}. A session holds whole runs, so none narrows them. */
export interface SessionOptions extends Omit<LoadOptions, "turn" | "from" | "to">, MotifOptions {
  /** Defaults to a new petname. */
  name?: string;
  /** Takes only the runs that no session holds. It is the default when no runs are given. */
  new?: boolean;
}

export const sessionOptions = scanOptions.omit({ turn: true, from: true, to: true }).extend({
  name: flag("<name>", "the session's name (default: a new petname)"),
  new: toggle("take only the runs that no session holds"),
});

/** Extracts and scans a session's runs, and saves both without secrets. */
async function examine(
  { name, runs }: Session,
  given: SessionOptions,
  skipped: Skipped[],
): Promise<SessionFindings> {
  const { since: _since, limit: _limit, failed: _failed, where: _where, ...options } = given;
  using set = await openRuns(new StoredRefs(runs), options);
  const { store, redact } = set.project;
  const scan = await scanMotif(
    set.with(set.members, [...skipped, ...set.skipped]),
    undefined,
    optionsFor(scanOptions, options),
  );
  await saveArtefacts(sessionFolder(store, name), set);
  const list = listOfRows(set.members.map((member) => member.row()), []);
  const findings = redactValue({ list, scan }, withShortMemory(redact));
  saveFindings(store, name, findings);
  return findings;
}

function resultOf(
  { name, created }: Session,
  findings: SessionFindings,
  options: ProjectOptions,
): SessionResult {
  const folder = sessionFolder(storeFolder(options), name);
  return displayable({ kind: "session", name, created, folder, ...findings }, options, views);
}

/**
 * Saves a group of runs under a name, extracts each run's prompts, tools and summary, and scans them with every
 * motif. With no runs it takes the recorded ones that no session holds.
 *
 * @example
 * ```ts
 * import { startSession } from "@hindcast/toolkit";
 *
 * const cwd = await Deno.makeTempDir();
 * await Deno.writeTextFile(`${cwd}/log.json`, '[{ "role": "user", "content": "Say hello." }]');
 * console.log((await startSession("log.json", { cwd })).name);
 * ```
 */
export async function startSession(runs?: Runs, options: SessionOptions = {}): Promise<SessionResult> {
  options = checkOptions(options, sessionOptions);
  const onlyNew = options.new ?? runs === undefined;
  const chosen = { ...options, new: onlyNew, reverse: options.limit === undefined };
  using set = await chooseRuns(runs ?? RECORDED, chosen, extractJob());
  if (!set.members.length) {
    throw new HindcastError(
      `There are no ${
        onlyNew ? "new " : ""
      }runs to save. Record one with hindcast run, or name a folder of logs.`,
    );
  }
  const session = await createSession(storeFolder(options), set.members, options.name);
  return resultOf(session, await examine(session, options, set.skipped), options);
}

/**
 * A session with what was found when it was saved; by default the newest. Scan it by name for fresh findings.
 *
 * @example
 * ```ts
 * import { listSessions, showSession } from "@hindcast/toolkit";
 *
 * for (const { name } of listSessions().sessions) console.log((await showSession(name)).scan.hits);
 * ```
 */
export async function showSession(name?: string, options: ProjectOptions = {}): Promise<SessionResult> {
  options = checkOptions(options, projectOptions);
  const store = storeFolder(options);
  const session = name === undefined || name === "last"
    ? readSessions(store).at(0)
    : readSession(store, name);
  if (!session) {
    throw new HindcastError(
      `There is no session${name ? ` "${name}"` : ""}. See them with: hindcast session ls`,
    );
  }
  return resultOf(session, readFindings(store, session.name) ?? await examine(session, options, []), options);
}

/**
 * Lists the project's sessions, newest first.
 *
 * @example
 * ```ts
 * import { listSessions } from "@hindcast/toolkit";
 *
 * console.log(listSessions().sessions.map(({ name }) => name));
 * ```
 */
export function listSessions(options: ProjectOptions = {}): SessionList {
  options = checkOptions(options, projectOptions);
  const store = storeFolder(options);
  const skipped: Skipped[] = [];
  const sessions = readSessions(store, skipped).map((session) => sessionRow(store, session));
  return displayable({ kind: "sessions", sessions, skipped }, options, views);
}
