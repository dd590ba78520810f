// Grades a replayed last reply by its task's own checks, for a cause that only the check shows. The checks are
// not saved with the experiment, so such a search cannot be continued.

import { HindcastError } from "../../model/error.ts";
import { stepRefOf } from "../../model/run_name.ts";
import type { Step, Trajectory } from "../../model/trajectory.ts";
import type { Detector } from "../../motif/detector.ts";
import { infoOf } from "../../motif/scan_run.ts";
import type { Cause } from "../explain/types.ts";
import type { ReadySuite, Task } from "../suite/file/read_suite.ts";
import { Checker } from "../suite/run/checker.ts";

/** The others need the agent's tools to run, or a judge. */
const ON_THE_ANSWER = new Set(["equals", "contains", "notContains", "matches"]);

const info = infoOf({ name: "wrong-answer", description: "Gives an answer that fails its task's check" });

const NOT_THE_REPLY = "the suite's equals, contains, notContains and matches do not give this run's reason " +
  "on its last reply. Write a motif for the mistake, and name it with --motif.";

const lastReplyOf = ({ steps }: Trajectory) => steps.findLast(({ role }) => role === "assistant");

function check(task: Task, { text }: Step) {
  return new Checker().decide({
    task: { ...task, conditions: task.conditions.filter(({ type }) => ON_THE_ANSWER.has(type)) },
    answer: text.trim(),
    runs: [],
    redact: (text) => text,
    runCommand: () => Promise.reject(new HindcastError("A replayed reply has no files to check.")),
  });
}

export function answerDetector(suite: ReadySuite, cause: Cause): Detector {
  const tasks = new Map(suite.tasks.map((task) => [task.id, task]));
  const members = new Set(cause.runs.map(({ key }) => key));

  /** An agent may print something other than its last reply, so that reply must give the run's own outcome. */
  async function checked(run: Trajectory) {
    const [task, reply] = [tasks.get(run.taskId ?? ""), lastReplyOf(run)];
    if (!task || !reply || !run.outcome || reply.toolCalls.length) return undefined;
    const { success, reason = "" } = await check(task, reply);
    const agrees = success ? run.outcome.success : run.outcome.reason?.includes(reason);
    return agrees ? { task, reply, success, reason } : undefined;
  }

  return {
    info,
    async scan(run) {
      if (!members.has(run.key)) return { hits: [], errors: [] };
      const found = await checked(run);
      if (!found || found.success) {
        return { hits: [], errors: [{ motif: info.name, message: NOT_THE_REPLY }] };
      }
      const hit = { ...stepRefOf(run, found.reply.index), motif: info.name, severity: info.severity };
      return { hits: [{ ...hit, note: found.reason }], errors: [] };
    },
    async score(run, index, sample) {
      const found = await checked(run);
      if (found?.reply.index !== index) return { mistake: false };
      if (sample.toolCalls.length) return { mistake: false, expected: false };
      const { success } = await check(found.task, sample);
      return { mistake: !success, expected: success };
    },
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}
