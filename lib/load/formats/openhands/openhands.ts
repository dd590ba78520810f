import { basename, dirname, resolve } from "node:path";
import { asArray, asObject, asObjects, asString, isObject, type JsonObject } from "../../../model/json.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { warnIn } from "../../beside.ts";
import { eachRun, firstItems, unpackItems } from "../../each_run.ts";
import type { Format, Input } from "../../format.ts";
import { metadataOf } from "../../metadata.ts";
import { RunBuilder, type RunFacts } from "../../run_builder.ts";
import { addStamped } from "../../stamped.ts";
import { fromRandomId } from "../../unique_id.ts";
import { asId } from "../../values.ts";
import { totalsOf } from "./metrics.ts";
import { isV0Event, stepsOfV0 } from "./v0.ts";
import { isV1Event, stepsOfV1 } from "./v1.ts";

export const openHands: Format = {
  detect: (input) => firstItems(input).some((item) => isResult(item) || recordsIn(item)),
  read: (input) =>
    firstItems(input).some(isResult)
      ? eachRun(input, ({ value }) => isResult(value) ? [readResult(value)] : undefined)
      : [readConversation(input)],
};

function isEvent(value: unknown): value is JsonObject {
  return isV0Event(value) || isV1Event(value);
}

function isState(value: unknown): boolean {
  return isObject(value) && isObject(asObject(value.agent).llm) && ("workspace" in value || "stats" in value);
}

/** A line of a benchmark's `output.jsonl`. */
function isResult(value: unknown): value is JsonObject {
  return isObject(value) && "instance_id" in value && "history" in value &&
    ("test_result" in value || asArray(value.history).slice(0, 4).flat().some(isEvent));
}

/** An event, the state, or a page of events as the servers hand them out. */
function recordsIn(value: unknown): JsonObject[] | false {
  if (isEvent(value) || isState(value)) return [asObject(value)];
  const { events, items, trajectory } = asObject(value);
  const page = asArray(events ?? items ?? trajectory);
  return isEvent(page[0]) && asObjects(page);
}

function readConversation(input: Input): Trajectory {
  const run = new RunBuilder();
  const events = new Map<unknown, JsonObject>();
  let state: JsonObject = {};
  for (const file of [input, ...input.parts]) {
    const warn = file === input ? run.warn : warnIn(file, run.warn);
    for (const record of unpackItems(file, warn, "not an event", recordsIn)) {
      if (isState(record)) state = record;
      else events.set(record.id ?? record, record);
    }
  }
  const folderName = input.parts.length > 0 ? basename(dirname(dirname(resolve(input.name)))) : undefined;
  const listed = [...events.values()];
  return finish(run, listed, state, {
    id: asId(state.id) ?? folderName ?? input.stem,
    uniqueId: fromRandomId("openhands", state.id ?? folderName, listed[0]?.id, listed[0]?.timestamp),
    format: "openhands",
  });
}

function readResult(result: JsonObject): Trajectory {
  const run = new RunBuilder();
  const { resolved } = asObject(result.report ?? asObject(result.test_result).report ?? result.test_result);
  const id = String(result.instance_id);
  // The oldest results pair each action with its observation.
  const events = asArray(result.history).flat().filter(isEvent);
  const model = asObject(asObject(result.metadata).llm ?? asObject(result.metadata).llm_config);
  const state = { agent: { llm: model }, stats: { usage_to_metrics: { agent: result.metrics } } };
  return finish(run, events, state, {
    id,
    format: "openhands",
    task: asString(asObject(result.instance).problem_statement ?? result.instruction),
    taskId: id,
    outcome: typeof resolved === "boolean" ? { success: resolved } : undefined,
  }, asString(result.error));
}

/** V1 keeps the agent's state in a file, and V0 reports each change of it in an event. */
function endingOf(events: JsonObject[], { execution_status }: JsonObject): string | undefined {
  const change = events.findLast(({ observation }) => observation === "agent_state_changed");
  const status = asString(execution_status ?? asObject(change?.extras).agent_state);
  return status?.match(/^(finished|error|stuck|stopped|rejected)$/)?.[0];
}

function finish(
  run: RunBuilder,
  events: JsonObject[],
  state: JsonObject,
  facts: RunFacts,
  error?: string,
): Trajectory {
  const stats = state.stats ?? events.findLast(({ key }) => key === "stats")?.value;
  const model = asString(asObject(asObject(state.agent).llm).model);
  const version = asObject(events.find(({ action }) => action === "system")?.args).openhands_version;
  addStamped(run, [events.some(isV1Event) ? stepsOfV1(events, stats, model, run) : stepsOfV0(events, run)]);
  if (error) run.add({ role: "span", name: "run", error });
  return run.finish({
    ...facts,
    metadata: metadataOf({ agent: "openhands", model, version, ended: endingOf(events, state) }),
    totals: run.steps.some(({ usage }) => usage) ? undefined : totalsOf(stats),
  });
}
