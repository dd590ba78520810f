// What `claude -p` prints as JSON, which is also what the Agent SDKs yield and the GitHub Action saves.
// Qwen Code and Cursor print the same envelope.
//
// Tokens are totals, which after a resume cover the whole session. Plain JSON output has only the final
// answer.

import { asObject, asString, isObject, type JsonObject } from "../../../model/json.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { ofType } from "../../../wire/message.ts";
import { firstItems } from "../../each_run.ts";
import type { Format } from "../../format.ts";
import { RunBuilder } from "../../run_builder.ts";
import { runOfSession, sessionsIn, warnOfEarlyEnd } from "../../sessions.ts";
import { asText } from "../../values.ts";
import { fromCursorEvent } from "../cursor/events.ts";
import { fromPythonSdk, totalsOf } from "./headless_lines.ts";
import { PrintedThreads } from "./headless_threads.ts";

const BOOKKEEPING =
  /^(system|result|rate_limit_event|tool_progress|tool_use_summary|auth_status|prompt_suggestion|keep_alive|control_\w+)$/;

function isOutputLine(value: unknown): boolean {
  if (!isObject(value)) return false;
  const { type, subtype, session_id, message, sessionId } = fromPythonSdk(value);
  if (typeof session_id !== "string" || sessionId !== undefined) return false;
  return type === "system" || type === "result"
    ? typeof subtype === "string"
    : type === "assistant" && isObject(message);
}

interface Line {
  line: JsonObject;
  where: string;
}

export const headless: Format = {
  detect: (input) => firstItems(input).some(isOutputLine),
  read: (input) =>
    sessionsIn(
      input,
      (event) => asString(fromPythonSdk(event).session_id),
      (events, id) =>
        readSession(id, events.map(({ value, where }) => ({ line: fromPythonSdk(asObject(value)), where }))),
    ),
};

function agentOf(init: JsonObject | undefined): string {
  if (init?.qwen_code_version) return "qwen-code";
  return init?.permissionMode && !init.tools ? "cursor" : "claude-code";
}

function readSession(id: string, lines: Line[]): Trajectory[] {
  const run = new RunBuilder();
  const init = lines.find(({ line }) => line.subtype === "init")?.line;
  const results = lines.map(({ line }) => line).filter(({ type }) => type === "result");
  const agent = agentOf(init);
  const output = new PrintedThreads(asString(init?.model));
  for (const { line, where } of lines) {
    const isKnown = output.add(agent === "cursor" ? fromCursorEvent(line) : line);
    if (!isKnown && !BOOKKEEPING.test(String(line.type))) run.skip(ofType("line", line.type), where);
  }
  const last = results.at(-1);
  const [{ steps }] = output.threads;
  const failure = last?.is_error === true || /^error/.test(String(last?.subtype))
    ? asText(last!.result || last!.errors || asObject(last!.error).message || last!.subtype)
    : undefined;
  if (last && lines.length === results.length) {
    run.warn("only the final answer is here; --output-format stream-json prints the steps too");
    steps.push(
      failure ? { role: "assistant", error: failure } : { role: "assistant", text: asText(last.result) },
    );
  }
  if (!last) warnOfEarlyEnd(run);
  return runOfSession(run, output.threads, {
    id,
    idScope: `${agent}-output-${lines[0].line.uuid}`,
    format: agent === "claude-code" ? "claude-code-headless" : agent,
    outcome: failure === undefined ? undefined : { success: false, reason: failure },
    totals: totalsOf(results),
    stated: {
      agent,
      version: init?.claude_code_version ?? init?.qwen_code_version,
      cwd: init?.cwd,
      ended: last?.terminal_reason ?? last?.subtype,
    },
  });
}
