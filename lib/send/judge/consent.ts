// A config and a `.env` may both come with a clone, so the judge that they name is not yet the user's choice.

import { HindcastError, messageOf } from "../../model/error.ts";
import { isApproved, saveApproval } from "../../store/approved_judges.ts";
import { readConfig } from "../../store/config.ts";
import { type ProjectOptions, storeFolder } from "../../store/project.ts";
import { isLoopback } from "../../wire/loopback.ts";
import { Sender } from "../sender.ts";
import { DEFAULT_MAX_CALLS, type JudgeOptions, judgeTarget } from "./open.ts";

/** The options that a judge may be opened with, or why it may not be. */
export type Consent = { options: JudgeOptions } | { refusal: string };

function targetOf(judge: string, { cwd }: ProjectOptions) {
  return judgeTarget(judge, new Sender({ cwd, dryRun: true }, 0));
}

/** Whether a judge that only the config names may be asked. */
export async function consentTo(judge: string, options: JudgeOptions): Promise<Consent> {
  // A caller who says where or how to send has asked for a remote judge.
  if (options.baseUrl || options.apiKey || options.fetch || options.dryRun) return { options };
  const store = storeFolder(options);
  const { url, credential } = targetOf(judge, options);
  if (isApproved(store, { judge, origin: url.origin })) return { options };
  if (!isLoopback(url.hostname)) {
    return {
      refusal:
        `The project's config names the judge ${judge}, at ${url.origin}, which you have not approved. ` +
        "Name it with --judge, or approve it for this project with: hindcast init --judge <name>",
    };
  }
  // A local server that takes a key may be a gateway to a paid one.
  const { maxCalls = DEFAULT_MAX_CALLS } = await readConfig(store);
  const most = credential ? Math.min(maxCalls, DEFAULT_MAX_CALLS) : maxCalls;
  return { options: { ...options, maxCalls: options.maxCalls ?? most } };
}

/**
 * Lets this project's config name `judge`, at the address that it has now. One with no address gets no leave.
 * Gives a note if the user's settings could not be written.
 */
export function approveJudge(judge: string, options: ProjectOptions): string | undefined {
  let origin;
  try {
    origin = targetOf(judge, options).url.origin;
  } catch (error) {
    if (error instanceof HindcastError) return;
    throw error;
  }
  try {
    saveApproval(storeFolder(options), { judge, origin });
  } catch (error) {
    return `The approval of the judge ${judge} was not saved: ${messageOf(error)}`;
  }
}
