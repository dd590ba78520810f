import * as z from "zod";
import { HindcastError } from "../../../model/error.ts";
import { withoutUndefined } from "../../../model/json.ts";
import { stepRefOf } from "../../../model/run_name.ts";
import { stepAt } from "../../../model/steps.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { displayable } from "../../common/display.ts";
import { onProgress } from "../../common/load_options.ts";
import { signal } from "../../common/motif_options.ts";
import { checkOptions } from "../../common/options.ts";
import { oneRun } from "../../common/runs.ts";
import { replyBehind } from "../../replay/request/replayable.ts";
import type { Comparison } from "../../replay/types.ts";
import { recordOptions } from "../options.ts";
import type { ForkArm, ForkTest, ForkTestOptions, SuspectTest } from "./types.ts";

const views = () => import("./view.ts");

const forkTestOptions = recordOptions.omit({ playback: true, fork: true })
  .extend({ dryRun: z.boolean().optional(), signal, onProgress });

/**
 * Tests whether fixes make the whole task succeed. It runs the agent again and again, playing the run back up to
 * `step` and going live from there, with each fix or hint and with none. The agent's tools really run.
 *
 * @example
 * ```ts
 * import { record, testForks } from "@hindcast/toolkit";
 *
 * const scripted = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () =>
 *   Response.json({ choices: [{ message: { role: "assistant", content: "Scripted." } }] }));
 * const env = { OPENAI_BASE_URL: `http://127.0.0.1:${scripted.addr.port}/v1` };
 * const agent = [Deno.execPath(), "eval", `await fetch(Deno.env.get("OPENAI_BASE_URL") + "/chat/completions", {
 *   method: "POST",
 *   body: JSON.stringify({ messages: [{ role: "user", content: "Do the task." }] }),
 * }).then((reply) => reply.text())`];
 * const run = await record(agent, { env });
 * await scripted.shutdown();
 *
 * const fixes = [{ name: "careful", hint: "Think first." }];
 * const { estimate } = await testForks(run, 1, agent, { env, fixes, check: "npm test", dryRun: true });
 * console.log(estimate?.calls); // 60
 * ```
 */
export async function testForks(
  run: Trajectory | string,
  step: number,
  command: string | string[],
  options: ForkTestOptions = {},
): Promise<ForkTest> {
  options = checkOptions(options, forkTestOptions);
  const { compareForks } = await import("./fork_session.ts");
  const fork = { run: await oneRun(run, { cwd: options.cwd }), step };
  const { control, candidates, spent } = await compareForks(fork, command, options, ({ fixes }) => [
    { name: "control", step },
    ...fixes.map((fix) => ({ name: fix.info.name, step, fix })),
  ]);
  const fixes = candidates.map(({ arm, comparison }) => ({ ...arm, ...comparison }));
  const test: ForkTest = { kind: "forks", ...stepRefOf(fork.run, step), control, fixes, ...spent };
  return displayable(test, options, views);
}

/**
 * Tests whether a run was lost at a step, such as a suspect of `diagnose`. It compares forks that ask for the
 * reply afresh with forks that keep it. For a tool result, it takes the reply that made the call.
 *
 * @example
 * ```ts
 * import { record, testSuspect } from "@hindcast/toolkit";
 *
 * const scripted = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () =>
 *   Response.json({ choices: [{ message: { role: "assistant", content: "Scripted." } }] }));
 * const env = { OPENAI_BASE_URL: `http://127.0.0.1:${scripted.addr.port}/v1` };
 * const agent = [Deno.execPath(), "eval", `await fetch(Deno.env.get("OPENAI_BASE_URL") + "/chat/completions", {
 *   method: "POST",
 *   body: JSON.stringify({ messages: [{ role: "user", content: "Do the task." }] }),
 * }).then((reply) => reply.text())`];
 * const run = await record(agent, { env });
 * const { verdict, reason } = await testSuspect(run, 1, agent, { env, check: "exit 1", repeat: 1 });
 * await scripted.shutdown();
 * console.log(verdict, reason);
 * ```
 */
export async function testSuspect(
  run: Trajectory | string,
  step: number,
  command: string | string[],
  options: Omit<ForkTestOptions, "fixes" | "hints"> = {},
): Promise<SuspectTest> {
  options = checkOptions(options, forkTestOptions.omit({ fixes: true, hints: true }));
  const { compareForks } = await import("./fork_session.ts");
  const parent = await oneRun(run, { cwd: options.cwd });
  const { index } = replyBehind({ run: parent, step: stepAt(parent, step) }) ?? {};
  if (index === undefined) {
    throw new HindcastError(
      `Step ${step} of run ${parent.id} is no reply or tool result, so no fork can change it.`,
    );
  }
  const { control: after, candidates: [{ arm: before, comparison, isAlike }], spent } = await compareForks(
    { run: parent, step: index + 1 },
    command,
    options,
    () => [{ name: "after", step: index + 1 }, { name: "before", step: index }],
  );
  const finding = judgeSuspect(before, after, comparison, isAlike);
  const place = stepRefOf(parent, index);
  return displayable({ kind: "suspect", ...place, ...finding, before, after, ...spent }, options, views);
}

type Finding = Pick<SuspectTest, "verdict" | "reason" | "effect" | "moreCalls">;

/** `comparison` has asking afresh as the candidate, and keeping the reply as the control. */
function judgeSuspect(before: ForkArm, after: ForkArm, comparison: Comparison, isAlike: boolean): Finding {
  const { verdict, effect, moreCalls } = comparison;
  const record =
    `The task passed ${before.passed} of ${before.tries} tries with the reply asked afresh, and ` +
    `${after.passed} of ${after.tries} with it kept.`;
  if (verdict === "improved") return { verdict: "confirmed", effect, reason: record };
  if (verdict === "inconclusive" && !isAlike) {
    return withoutUndefined({ verdict, effect, moreCalls, reason: `${record} That is not enough to tell.` });
  }
  const meaning = after.passed > 0
    ? "The run could still be won after it."
    : "The run was lost earlier, or the model nearly always replies like this.";
  return { verdict: "cleared", effect, reason: `${record} ${meaning}` };
}
