import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { projectRedactor } from "../../load/project.ts";
import { HindcastError, messageOf } from "../../model/error.ts";
import { flag, localPath } from "../common/options.ts";
import { junitOf } from "./junit.ts";
import { markdownOf } from "./markdown.ts";
import type { CiReport } from "./report.ts";

export type CiFlags = { junit?: string; markdown?: string; fail?: boolean };

export const ciFlags = {
  junit: flag("<file>", "also write the result as JUnit XML", localPath),
  markdown: flag("<file>", "also write a Markdown summary for a pull request", localPath),
};

/** Writes the files that were asked for, even if the gate cannot pass, and gives the exit status. */
export async function finishGate(
  reportOf: () => CiReport,
  { junit, markdown }: CiFlags,
  isGating?: unknown,
): Promise<number> {
  if (!isGating && (junit ?? markdown) === undefined) return 0;
  const report = reportOf();
  for (const [path, render] of [[junit, junitOf], [markdown, markdownOf]] as const) {
    if (path === undefined) continue;
    const text = render(report, { redact: await projectRedactor() });
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    } catch (error) {
      throw new HindcastError(`Cannot write the report "${path}": ${messageOf(error)}`);
    }
  }
  if (isGating && report.status === "error") throw new HindcastError(report.verdict);
  return isGating && report.status === "failed" ? 1 : 0;
}
