import { HindcastError } from "../../../model/error.ts";
import type { FixRunner } from "../../../fix/fix_runner.ts";
import { type FixSource, openFix } from "../../../fix/open_fix.ts";
import type { ProjectOptions } from "../../../store/project.ts";
import { TIME_LIMIT_MS, timeLimited } from "./time_limit.ts";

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
