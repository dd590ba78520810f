import { CUT, descriptionsIn } from "../../fix/changes.ts";
import type { RequestChange } from "../../fix/types.ts";
import { exchangeAt } from "../../load/formats/hindcast/exchange.ts";
import { HindcastError } from "../../model/error.ts";
import { canonicalJson, parseIfJson, withoutUndefined } from "../../model/json.ts";
import { citationOf } from "../../model/run_name.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { splitModel } from "../../send/providers.ts";
import { textsOf } from "../../wire/edit.ts";
import { type EditableRequest, modelOf, parseRequest, systemOf, toolsOf } from "../../wire/request.ts";
import { displayable } from "../common/display.ts";
import type { Runs } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import { oneRun } from "../common/runs.ts";
import type { Experiment } from "../replay/types.ts";
import { type ApplyOptions, applyOptions } from "./options.ts";
import { chosenFix } from "./chosen_fix.ts";
import { hunksOf } from "./hunks.ts";
import type { FixCheck } from "./types.ts";

const verifyOptions = applyOptions.omit({ in: true, write: true });

const spaced = (text: string) => text.replace(/\s+/g, " ").trim();
const holds = (text: string, words: string) => ` ${spaced(text)} `.includes(` ${spaced(words)} `);

/** Whether a text has each edit's new words, and no longer its old ones. A date beside them may have changed. */
function hasEdits(text: string, { before, after }: RequestChange): boolean {
  return hunksOf(before, after).every(({ leading, old, fresh, trailing }) => {
    const [left, right] = [/\S*$/.exec(leading)![0], /^\s*\S*/.exec(trailing)![0]].map((word) =>
      word.replace(CUT, "")
    );
    if (!old) return spaced(after).split(spaced(fresh)).length <= spaced(text).split(spaced(fresh)).length;
    const keepsOld = holds(text, left + old + right) && !holds(after, left + old + right);
    return !keepsOld && holds(text, fresh || left + right);
  });
}

function isSent(change: RequestChange, request: EditableRequest): boolean {
  const tool = toolsOf(request).find(({ name }) => name === change.tool);
  switch (change.part) {
    case "system":
      return hasEdits(systemOf(request), change);
    case "tool":
      return descriptionsIn(tool).some((text) => hasEdits(text, change));
    case "schema":
      if (!change.after) return !tool && toolsOf(request).length > 0;
      return canonicalJson(parseIfJson(change.after)) === canonicalJson(tool);
    case "model":
      return modelOf(request) === splitModel(change.after).model;
    default:
      return textsOf(request).some(({ text }) => hasEdits(text, change));
  }
}

/** The requests as the agent itself sent them, before any fix that Hindcast applied on their way. */
function* requestsOf(run: Trajectory): Generator<[step: number, EditableRequest]> {
  for (const { index } of run.steps.filter(({ role, call }) => role === "assistant" && call)) {
    const { call, original, requestBody } = exchangeAt(run, index);
    const request = parseRequest(original?.() ?? { url: call.url, body: requestBody() });
    if (request) yield [index, request];
  }
}

/**
 * Checks that an agent now sends what an experiment proved, from one recording made after the fix was applied.
 * Differences in white space are ignored.
 *
 * @example
 * ```ts
 * import { listExperiments, listRuns, verifyFix } from "@hindcast/toolkit";
 *
 * const [proof] = listExperiments().experiments.filter(({ best }) => best);
 * const { runs } = await listRuns("recorded:");
 * if (proof && runs.length) console.log((await verifyFix(proof, runs[0])).sent);
 * ```
 */
export async function verifyFix(
  experiment: Experiment | string,
  run: Runs,
  options: Omit<ApplyOptions, "in" | "write"> = {},
): Promise<FixCheck> {
  options = checkOptions(options, verifyOptions);
  const { id, fix } = chosenFix(experiment, options);
  const recording = await oneRun(run, { cwd: options.cwd });
  if (!recording.exchanges) {
    throw new HindcastError(
      `${recording.id} has no recorded request. Record the agent with: hindcast run -- <command>`,
    );
  }
  const steps = new Map<RequestChange, number>();
  for (const [step, request] of requestsOf(recording)) {
    for (const change of fix.changes) {
      if (!steps.has(change) && isSent(change, request)) steps.set(change, step);
    }
    if (steps.size === fix.changes.length) break;
  }
  const check: FixCheck = {
    kind: "fix-check",
    ...citationOf(recording),
    experiment: id,
    fix: fix.name,
    sent: steps.size === fix.changes.length,
    changes: fix.changes.map((change) => withoutUndefined({ ...change, step: steps.get(change) })),
  };
  return displayable(check, options, () => import("./view.ts"));
}
