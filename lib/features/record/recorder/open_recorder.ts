import { join } from "node:path";
import process from "node:process";
import { HindcastError, messageOf } from "../../../model/error.ts";
import { asObject } from "../../../model/json.ts";
import type { Outcome } from "../../../model/trajectory.ts";
import { secretsOfVariables } from "../../../redact/variables.ts";
import { dotenvPaths, readDotenv } from "../../../store/dotenv.ts";
import { changesOf } from "../../../store/file_changes.ts";
import { storeFolder } from "../../../store/project.ts";
import { unknownOption, withoutUnset } from "../../common/option_names.ts";
import { configPatterns } from "./config_patterns.ts";
import { Recording } from "./recording.ts";
import { recordingFetch } from "./recording_fetch.ts";
import { steererFor } from "./steerer.ts";
import type { Recorder, RecorderOptions } from "./types.ts";

const MOST_WARNINGS = 20;

/**
 * Every option, with a type where a wrong one must stop the recording; a bad hint only disables the hints. This
 * is not a zod schema, so that an agent can import the recorder with no package installed.
 */
const TYPES: Record<keyof RecorderOptions, string | undefined> = {
  cwd: "string",
  fetch: "function",
  secretPatterns: "list",
  onWarning: "function",
  enabled: undefined,
  taskId: undefined,
  metadata: undefined,
  hints: undefined,
  fixes: undefined,
};

function checkTypes(options: RecorderOptions): void {
  for (const [name, value] of Object.entries(options)) {
    const wanted = TYPES[name as keyof RecorderOptions];
    const type = Array.isArray(value) ? "list" : typeof value;
    if (wanted && type !== wanted) {
      throw new HindcastError(`The option ${name} must be a ${wanted}, not this ${type}.`);
    }
  }
}

/** Each warning is given once, and a listener that throws does not reach the agent. */
function warningOnce(given: RecorderOptions["onWarning"]) {
  const onWarning = typeof given === "function"
    ? given
    : (message: string) => console.warn(`hindcast: ${message}`);
  const told = new Set<string>();
  return (message: string): void => {
    if (told.has(message) || told.size >= MOST_WARNINGS) return;
    told.add(message);
    try {
      onWarning(message);
    } catch { /* The run file has the warning too. */ }
  };
}

function switchedOff(send: typeof fetch, failure?: string): Recorder {
  return {
    id: "",
    fetch: (input, init) => send(input, init),
    span: (_name, work) => work(),
    branch: (_name, work) => work(),
    decision: (decision) => decision?.chosen,
    close: () => Promise.resolve(failure ? { id: "", failure } : { id: "" }),
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}

function switchedOn(send: typeof fetch, options: RecorderOptions, tell: (message: string) => void): Recorder {
  const store = storeFolder(options);
  const secrets = secretsOfVariables(process.env, readDotenv(options));
  const { secretPatterns, metadata } = options;
  const taskId = options.taskId === undefined ? undefined : String(options.taskId);
  const recording = new Recording(store, { secrets, patterns: secretPatterns }, { taskId, metadata }, tell);
  const readPatterns = () => {
    const configured = secretPatterns ? undefined : configPatterns(store);
    if (configured) recording.waitFor(configured);
  };
  readPatterns();
  const hasChanged = changesOf([...dotenvPaths(options), join(store, "config.yaml")]);
  const readNewSecrets = () => {
    if (recording.loading || !hasChanged()) return;
    try {
      recording.addSecrets(secretsOfVariables(process.env, readDotenv(options)));
      readPatterns();
    } catch (error) {
      tell(`The project's new secrets could not be read: ${messageOf(error)}`);
    }
  };
  const steerer = steererFor(options, tell);
  const record = recordingFetch(send, (sent) => recording.openCall(sent), steerer?.steer);
  const close = (outcome?: Outcome) => recording.close(outcome).finally(steerer?.close);
  return {
    id: recording.id,
    fetch(input, init) {
      readNewSecrets();
      return recording.loading?.then(() => record(input, init)) ?? record(input, init);
    },
    span: (name, work) => recording.span(name, work),
    branch: (name, work) => recording.branch(name, work),
    decision(decision) {
      recording.decision(decision);
      return decision?.chosen;
    },
    close,
    [Symbol.asyncDispose]: async () => void await close(),
  };
}

/**
 * Starts recording one run from inside the agent, into `.hindcast/runs/`. Spans and decisions hold only names
 * and numbers; prompts and replies are recorded only if a client is given `fetch`. A misspelt option throws at
 * once. Nothing else that goes wrong in the recorder reaches the agent.
 *
 * Records are written as they happen, so a killed agent leaves the span that it was in. Only a burst of more
 * than 64 is batched, for up to 50 ms, and an exit or a crash writes that batch too.
 *
 * The recorder loads no package, unless the config has `secretPatterns`. Its first records then wait in
 * memory for a YAML parser. If the patterns are invalid, or the process exits before they load, it warns and
 * stores the run without any text. The option `secretPatterns` needs no wait.
 *
 * @example
 * ```ts
 * import { openRecorder } from "@hindcast/toolkit/record";
 *
 * const recorder = openRecorder({ taskId: "price-lookup" });
 * await recorder.span("request", async () => {
 *   const tool = recorder.decision({
 *     name: "choose_tool",
 *     options: ["search", "calculate"],
 *     chosen: "search",
 *     confidence: 0.81,
 *   });
 *   await recorder.span(tool, () => Promise.resolve("4.20"));
 * });
 * const { path } = await recorder.close({ success: true });
 * console.log(path);
 * ```
 */
export function openRecorder(options: RecorderOptions = {}): Recorder {
  options = withoutUnset(asObject(options));
  const unknown = Object.keys(options).find((name) => !Object.hasOwn(TYPES, name));
  if (unknown) throw new HindcastError(unknownOption(unknown, Object.keys(TYPES)));
  // Taken now, so that the recorder's own `fetch` can replace the global one.
  const send = typeof options.fetch === "function" ? options.fetch : fetch;
  const tell = warningOnce(options.onWarning);
  try {
    checkTypes(options);
    const enabled = options.enabled ??
      !/^(?:0|off|false|no)$/i.test(process.env.HINDCAST_RECORD?.trim() ?? "");
    return enabled ? switchedOn(send, options, tell) : switchedOff(send);
  } catch (error) {
    tell(`Nothing is being recorded, and the agent goes on: ${messageOf(error)}`);
    return switchedOff(send, messageOf(error));
  }
}
