import { asObject, asString, isObject, type JsonObject } from "../../../model/json.ts";
import { warnIn } from "../../beside.ts";
import { allItems, firstItems } from "../../each_run.ts";
import type { Format, Input } from "../../format.ts";
import { metadataOf } from "../../metadata.ts";
import { rewoundThread, RunBuilder } from "../../run_builder.ts";
import { addStamped } from "../../stamped.ts";
import { fromSession } from "../../unique_id.ts";
import { NotUnderstood } from "../../unread.ts";
import { Rollout } from "./rollout.ts";

const LINE_TYPES = new Set<unknown>([
  "session_meta",
  "response_item",
  "event_msg",
  "turn_context",
  "compacted",
]);

/** What Codex puts around an image that is attached to a prompt. */
const IMAGE_TAGS = /^<image name=.*\n(\[image\])\n<\/image>/gm;

export const codex: Format = {
  detect: (input) =>
    firstItems(input).some((line) => isEnvelope(line) || asObject(line).record_type === "state") ||
    isOldHeader(input.head[0]),
  *read(input) {
    const run = new RunBuilder();
    const seen = input.parts.length ? new Set<string>() : undefined;
    const main = readRollout(input, run, run.warn, seen);
    const rollouts = [
      main,
      ...input.parts.map((part) => readRollout(part, run, warnIn(part, run.warn), seen)),
    ];
    const ids = rollouts.map(({ meta }) => meta?.id);
    for (const { meta = {} } of rollouts.slice(1)) {
      const parent = ids.indexOf(parentOf(meta));
      run.addThread({ label: asString(meta.agent_nickname ?? meta.agent_role), parent: Math.max(parent, 0) });
    }
    for (const { tools } of rollouts) run.addTools(tools);
    rollouts.forEach(({ rewound }, parent) => {
      for (const branch of rewound) {
        const thread = run.addThread(rewoundThread(parent));
        for (const step of branch) step.thread = thread;
      }
    });
    addStamped(run, rollouts.map((rollout) => rollout.finish(run.warn)));
    const { meta = {}, model, firstMessage } = main;
    const { cli_version: version, git, cwd } = meta;
    const read = run.finish({
      id: asString(ids[0]) ?? input.stem,
      uniqueId: fromSession("codex", asString(ids[0]), firstMessage),
      format: "codex",
      statesCalls: true,
      metadata: metadataOf({ agent: "codex", model, version, branch: asObject(git).branch, cwd }),
    });
    if (read.task) read.task = read.task.replace(IMAGE_TAGS, "$1");
    yield read;
  },
};

function isEnvelope(line: unknown): line is JsonObject {
  return isObject(line) && LINE_TYPES.has(line.type) && isObject(line.payload);
}

/** The oldest files have no envelopes: a header, then bare items. */
function isOldHeader(line: unknown): line is JsonObject {
  return isObject(line) && typeof line.id === "string" && "timestamp" in line && !("type" in line) &&
    !("messages" in line) && ("instructions" in line || "git" in line || Object.keys(line).length === 2);
}

/** A forked sub-agent's file starts with a copy of its parent's lines, which `seen` keeps out. */
function readRollout(
  input: Input,
  run: RunBuilder,
  warn: (message: string) => void,
  seen?: Set<string>,
): Rollout {
  const rollout = new Rollout();
  const own: string[] = [];
  for (const { value, where } of allItems(input, warn)) {
    const line = asObject(value);
    if (seen) {
      const text = JSON.stringify(line.payload ?? line);
      if (rollout.meta?.forked_from_id && line.type !== "turn_context" && seen.has(text)) continue;
      own.push(text);
    }
    const unread = isObject(line.payload)
      ? rollout.read(line.type, line.payload, line.timestamp)
      : rollout.read(isOldHeader(line) ? "session_meta" : "response_item", line, line.timestamp);
    if (unread) run.skip(unread, where);
  }
  if (rollout.hasOnlyEvents && !seen) {
    throw new NotUnderstood(
      "it looks like codex, but has only the events for the screen, and no conversation.",
    );
  }
  for (const text of own) seen?.add(text);
  return rollout;
}

function parentOf(meta: JsonObject): unknown {
  return meta.parent_thread_id ??
    asObject(asObject(asObject(meta.source).subagent).thread_spawn).parent_thread_id;
}
