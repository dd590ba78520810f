import { createContext, Script } from "node:vm";
import { HindcastError } from "../../../model/error.ts";
import { asObject } from "../../../model/json.ts";
import type { FixRunner } from "../../../fix/fix_runner.ts";

/** How long a fix may hold up one call. */
export const TIME_LIMIT_MS = 2000;
const MOST_HANGS = 2;

/** Stops a fix that runs in this process when it hangs. One from a file is stopped by its sandbox. */
export function timeLimited(fix: FixRunner): FixRunner {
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
      // The error is of the script's realm, and so no `Error` here.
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
