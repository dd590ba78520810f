import { statSync } from "node:fs";
import { streamRuns } from "../../features/common/runs.ts";
import { AGENT_SCHEME } from "../../load/sources/schemes.ts";
import { HindcastError } from "../../model/error.ts";
import { runName } from "../../model/run_name.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { isRemote } from "../../store/run_refs.ts";

/** A log that was written this lately, and still awaits an answer, is a conversation under way. */
const UNDER_WAY_MS = 120_000;
/** The asking conversation is among the last few that were written to. */
const RECENT_LOGS = 5;

/** What is known of the conversation that made a call. */
interface Asker {
  /** The MCP client's own name, such as `claude-code`. */
  client?: string;
  /** The id of the tool call, which Claude Code sends along. */
  callId?: string;
}

function isUnderWay({ source, steps }: Trajectory): boolean {
  const written = source === undefined ? 0 : statSync(source).mtimeMs;
  const last = steps.findLast(({ thread }) => thread === 0);
  return Date.now() - written < UNDER_WAY_MS && (last?.role === "user" || Boolean(last?.toolCalls.length));
}

function awaitsHindcast({ steps }: Trajectory): boolean {
  return steps.at(-1)?.toolCalls.some(({ name }) => /hindcast/i.test(name)) ?? false;
}

/**
 * The log of the conversation that made the call. The call's id is the surest sign. The log may not hold the call
 * yet, and then the newest log is taken if it seems to be under way.
 */
function askingRun(recent: Trajectory[], tool: string, { client = "", callId }: Asker) {
  const holdsCall = ({ steps }: Trajectory) =>
    steps.some(({ toolCalls }) => toolCalls.some(({ id }) => id === callId));
  const [newest] = recent;
  const isNewest = newest &&
    (awaitsHindcast(newest) || isUnderWay(newest) || client.toLowerCase().includes(tool));
  return recent.find(holdsCall) ?? (isNewest ? newest : undefined);
}

async function lastBeforeAsker(tool: string, asker: Asker): Promise<string> {
  const recent: Trajectory[] = [];
  for await (const run of streamRuns(`${tool}:`, {}, [])) if (recent.push(run) === RECENT_LOGS) break;
  const asking = askingRun(recent, tool, asker);
  const last = recent.find((run) => run !== asking);
  if (last) return runName(last);
  throw new HindcastError(`${tool}: has no run in this project but the conversation that is asking.`);
}

/** Text in a run could talk the agent into naming a URL, and stdin is the protocol's own. */
export function localSource(name: string, asker: Asker): Promise<string> {
  if (isRemote(name) || /^-(#|$)/.test(name)) {
    throw new HindcastError("This server reads only local runs. Save the log to a file, and name that.");
  }
  const [, tool = ""] = /^(\w+):last$/.exec(name) ?? [];
  return AGENT_SCHEME.test(tool) ? lastBeforeAsker(tool, asker) : Promise.resolve(name);
}
