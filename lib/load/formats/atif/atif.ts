import { basename } from "node:path";
import { asObject, asObjects, asString, isObject, type JsonObject } from "../../../model/json.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { warnIn } from "../../beside.ts";
import { formatOfValues } from "../../each_run.ts";
import type { Format, Input, ReadOptions } from "../../format.ts";
import { metadataOf } from "../../metadata.ts";
import { outcomeOfReward, outcomeOfScores } from "../../outcome.ts";
import { RunBuilder } from "../../run_builder.ts";
import { fromRandomId } from "../../unique_id.ts";
import { AtifSteps, totalsOf } from "./steps.ts";

export const atif: Format = formatOfValues(isAtif, readRun);

function isAtif(value: unknown): value is JsonObject {
  return isObject(value) && String(value.schema_version).startsWith("ATIF") && Array.isArray(value.steps);
}

function readRun(main: JsonObject, name: string, { parts }: Input, options: ReadOptions): Trajectory {
  const run = new RunBuilder();
  const files = new Map<string, unknown>();
  for (const part of parts) {
    for (const { value } of part.records(warnIn(part, run.warn))) files.set(basename(part.name), value);
  }
  new AtifSteps(run, files).add(main);
  const result = asObject(files.get("result.json"));
  const { exception_type, exception_message } = asObject(result.exception_info);
  if (exception_type) {
    run.add({ role: "span", name: "trial", error: `${exception_type}: ${exception_message}` });
  }
  const { name: agent, model_name: model, version } = asObject(main.agent);
  const rewards = asObject(result.verifier_result).rewards ?? files.get("reward.json");
  return run.finish({
    id: asString(result.trial_name ?? main.trajectory_id ?? main.session_id) ?? name,
    uniqueId: uniqueIdOf(main),
    format: "atif",
    statesCalls: true,
    taskId: asString(result.task_name),
    outcome: (isObject(rewards) ? outcomeOfScores(Object.entries(rewards), options, run.warn) : undefined) ??
      outcomeOfReward(files.get("reward.txt")),
    metadata: metadataOf({ agent, model, version, domain: result.source, ended: exception_type }),
    totals: run.steps.some(({ usage }) => usage) ? undefined : totalsOf(main),
  });
}

/** A run's sub-agents and continuations can have its session id, but they start with a step of their own. */
function uniqueIdOf({ trajectory_id, session_id, steps }: JsonObject): string | undefined {
  const first = asObjects(steps).find(({ source, is_copied_context }) =>
    source !== "system" && !is_copied_context
  );
  return fromRandomId("atif", trajectory_id ?? session_id, first?.timestamp, first?.message);
}
