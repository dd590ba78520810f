import { createContext, Script } from "node:vm";
import { HindcastError } from "../../../model/error.ts";
import { asObject } from "../../../model/json.ts";
import type { FixRunner } from "../../../fix/fix_runner.ts";
import { type FixSource, openFix } from "../../../fix/open_fix.ts";
import type { ProjectOptions } from "../../../store/project.ts";

/** How long a fix may hold up one call. */
const TIME_LIMIT_MS = 2000;
const MOST_HANGS = 2;

/** What to apply to a live agent's calls. Nothing is applied unless it is named here. */
export interface LiveFixes {
  /** Hints: objects, names in `.hindcast/hints/`, or paths. */
  hints?: FixSource | readonly FixSource[];
  /** Fixes: objects, names in `.hindcast/fixes/`, or paths. */
  fixes?: FixSource | readonly FixSource[];
}

export async function closeFixes(fixes: FixRunner[]): Promise<void> {
  await Promise.all(fixes.map((fix) => fix[Symbol.asyncDispose]()));
}

/** The fixes and then the hints, for the caller to close. */
export async function openLiveFixes(
  { fixes = [], hints = [], cwd }: LiveFixes & ProjectOptions,
  onLog?: (line: string) => void,
): Promise<FixRunner[]> {
  const opened: FixRunner[] = [];
  try {
    for (const [kind, sources] of [["fix", fixes], ["hint", hints]] as const) {
      for (const source of [sources].flat()) {
        const fix = await openFix(source, { cwd, timeLimit: TIME_LIMIT_MS, onLog }, kind);
        const isTwin = opened.some(({ info }) => info.name === fix.info.name);
        opened.push(typeof source === "string" ? fix : timeLimited(fix));
        if (isTwin) throw new HindcastError(`Two fixes are named ${fix.info.name}. Give each once.`);
      }
    }
    return opened;
  } catch (error) {
    await closeFixes(opened);
    throw error;
  }
}

/** Stops a fix that runs in this process when it hangs. One from a file is stopped by its sandbox. */
function timeLimited(fix: FixRunner): FixRunner {
  // Only the time-out of a script can end a busy loop on this thread.
  const script = new Script("work()");
  const context = createContext({});
  let hangs = 0;
  const limited = async <Result>(work: () => Promise<Result>): Promise<Result> => {
    if (hangs >= MOST_HANGS) throw new HindcastError(`Not run: it hung ${MOST_HANGS} times.`);
    try {
      context.work = work;
      return await script.runInContext(context, { timeout: TIME_LIMIT_MS });
    } catch (error) {
      // The error comes from the script's realm, so it is not an instance of `Error` here.
      if (asObject(error).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      hangs++;
      throw new HindcastError(`It was stopped at its time limit of ${TIME_LIMIT_MS / 1000} s.`);
    }
  };
  return {
    ...fix,
    holds: (run, place) => limited(() => fix.holds(run, place)),
    rewrite: (parts) => limited(() => fix.rewrite(parts)),
  };
}
