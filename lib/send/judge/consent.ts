import { HindcastError, messageOf } from "../../model/error.ts";
import { approvedJudge, saveJudgeApproval } from "../../store/approvals.ts";
import { readConfig } from "../../store/config.ts";
import { type ProjectOptions, storeFolder } from "../../store/project.ts";
import { isLoopback } from "../../wire/loopback.ts";
import { Targets } from "../targets.ts";
import { configRefusal } from "./names.ts";
import { DEFAULT_MAX_CALLS, type JudgeOptions, judgeTarget } from "./open.ts";

/** The options that a judge may be opened with, or why it may not be. */
export type Consent = { options: JudgeOptions } | { refusal: string };

/** Whether a judge that only the config names may be asked. */
export async function consentTo(judge: string, options: JudgeOptions): Promise<Consent> {
  const refusal = configRefusal(judge);
  if (refusal) return { refusal };
  // A caller who says where or how to send has asked for a remote judge.
  if (options.baseUrl || options.apiKey || options.fetch || options.dryRun) return { options };
  const target = judgeTarget(judge, new Targets({ ...options, dryRun: true }));
  const { url, credential } = target;
  const approved = approvedJudge(options);
  if (approved?.judge === judge && approved.origin === url.origin) return { options };
  if (!isLoopback(url.hostname)) {
    return {
      refusal:
        `The project's config names the judge ${judge}, at ${url.origin}, which you have not approved. ` +
        "Name it with --judge, or approve it for this project with: hindcast init --judge <name>" +
        (target.refusal ? `. ${target.refusal}` : ""),
    };
  }
  // A local server that takes a key may be a gateway to a paid one.
  const { maxCalls = DEFAULT_MAX_CALLS } = await readConfig(storeFolder(options));
  const most = credential ? Math.min(maxCalls, DEFAULT_MAX_CALLS) : maxCalls;
  return { options: { ...options, maxCalls: options.maxCalls ?? most } };
}

/** Approves a judge for this project, at the address that it has now, if any. Gives what to tell the user. */
export function approveJudge(judge: string, options: ProjectOptions): string | undefined {
  const refusal = configRefusal(judge);
  if (refusal) return refusal;
  let target;
  try {
    target = judgeTarget(judge, new Targets({ cwd: options.cwd, dryRun: true }));
    saveJudgeApproval(judge, target.url.origin, options);
    return target.refusal &&
      `Approved ${target.url.origin}, which only the project's .env names, for ${judge}.`;
  } catch (error) {
    if (target) return `The approval of the judge ${judge} was not saved: ${messageOf(error)}`;
    if (!(error instanceof HindcastError)) throw error;
  }
}
