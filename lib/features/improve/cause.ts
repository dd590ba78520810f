// Which mistake a search takes up: a motif, a cause, or the top cause of the runs.

import { HindcastError } from "../../model/error.ts";
import { asObject, withoutUndefined } from "../../model/json.ts";
import { wordsFor } from "../../motif/contrast/wording.ts";
import type { MotifSource } from "../../motif/open_motifs.ts";
import type { MotifInfo } from "../../motif/scan_run.ts";
import type { Runs } from "../common/load_options.ts";
import { optionsFor } from "../common/options.ts";
import { explain, explainOptions } from "../explain/explain.ts";
import { pickCause } from "../explain/pick.ts";
import type { Cause } from "../explain/types.ts";
import type { ImproveOptions } from "./options.ts";

export function isCause(mistake: Cause | MotifSource): mistake is Cause {
  const { motif, runs } = asObject(mistake);
  return motif !== undefined && Array.isArray(runs);
}

/** Nothing in the steps of such a cause's runs sets them apart, so its motif cannot grade a reply. */
export const needsCheck = ({ basis, motif }: Cause): boolean => basis === "check" && !motif.unlike?.length;

/** What edits are written against. A cause that is named after a check's message says nothing that an agent could act on. */
export function mistakeInWords({ basis, name, advice, motif }: Cause): Partial<MotifInfo> {
  if (advice || (basis !== "check" && !motif.unlike)) return withoutUndefined({ description: name, advice });
  const words = motif.unlike?.length ? wordsFor(motif.unlike[0]) : undefined;
  return words ? { description: words.name, advice: words.advice } : {};
}

/** Why no replay could test an edit against this cause. */
function whyUntestable(cause: Cause, { suite }: ImproveOptions): string | undefined {
  if (cause.basis === "outside") {
    return "it lies outside the agent's model, so no edit of a request can mend it";
  }
  if (needsCheck(cause) && suite === undefined) {
    return "only the check shows it. Give the suite that has that check with --suite, or a motif with --motif";
  }
}

export function checkTestable(cause: Cause, options: ImproveOptions): Cause {
  const why = whyUntestable(cause, options);
  if (why) {
    throw new HindcastError(
      `The cause "${cause.name}" cannot be improved: ${why}. ${cause.advice ?? ""}`.trim(),
    );
  }
  return cause;
}

/** The cause of that number or name, or else the commonest that a replay can test. It asks no judge. */
export async function causeIn(runs: Runs, options: ImproveOptions, notes: string[]): Promise<Cause> {
  const offline = optionsFor(explainOptions.omit({ judge: true, dryRun: true }), options);
  const { causes, failed } = await explain(runs, offline);
  if (options.cause !== undefined) return pickCause(causes, String(options.cause));
  if (!causes.length) {
    const why = failed
      ? "No cause of these runs' failures was found"
      : "None of these runs is known to have failed";
    throw new HindcastError(`${why}. Name the mistake with --motif; "hindcast scan" shows those that recur.`);
  }
  const top = causes.find((cause) => !whyUntestable(cause, options)) ?? causes[0];
  for (const cause of causes.slice(0, causes.indexOf(top))) {
    notes.push(`The cause "${cause.name}" is commoner, but ${whyUntestable(cause, options)}.`);
  }
  return top;
}
