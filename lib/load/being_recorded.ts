import process from "node:process";
import { isRunning } from "../store/processes.ts";
import { statOf } from "./folder.ts";
import { peekText } from "./peek.ts";

const RECORDER = /^\{"format":"hindcast","version":\d+,"id":"\w+","start":(\d+)(?:,"pid":(\d+))?/;
/** How long a file counts as open after its last write, where nothing is known of its recorder. */
const UNKNOWN_RECORDER_MS = 10 * 60_000;
/** Process ids are used again, so even a running one vouches for a silent file only this long. */
const RUNNING_RECORDER_MS = 24 * 3_600_000;

/** When a run file was begun, and by which process. */
export function recorderOf(path: string): { start: number; pid?: number } | undefined {
  const [, start, pid] = RECORDER.exec(peekText(path, 256)) ?? [];
  return start ? { start: Number(start), pid: pid ? Number(pid) : undefined } : undefined;
}

/** Whether a file is a plain run file whose recorder is still at work, and not one that a kill left behind. */
export function isBeingRecorded(path = ""): boolean {
  const file = /[\\/]runs[\\/][\da-f]{12,32}\.jsonl$/.test(path) ? statOf(path) : undefined;
  const { start, pid } = (file && recorderOf(path)) ?? {};
  if (!start) return false;
  // In a container each start has the same process id, so the run must have begun after this process did.
  if (pid === process.pid) return start >= Math.floor(performance.timeOrigin);
  const running = pid ? isRunning(pid) : undefined;
  const silence = Date.now() - (file?.mtime?.getTime() ?? 0);
  return running !== false && silence < (running ? RUNNING_RECORDER_MS : UNKNOWN_RECORDER_MS);
}
