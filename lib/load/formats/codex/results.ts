// Codex's results have no flag for a failure. It shows in their text, or in the events for the UI.

import { asObject, asString, isObject, type JsonObject, parseIfJson } from "../../../model/json.ts";
import type { Message } from "../../../wire/dialect.ts";
import { errorText } from "../../../wire/message.ts";
import type { StepDraft } from "../../run_builder.ts";
import { exitError } from "../../values.ts";

const EXIT_CODE = /^(?:Exit code:|Process exited with code) (-?\d+)$/m;
const REFUSAL =
  /^(apply_patch verification failed|failed to parse function arguments|unsupported (custom tool )?call|failed in sandbox|execution error|exec(_command)? (command rejected|failed)|patch rejected|write_stdin failed|unable to locate image)/;
const SCRIPT = /^Script [^\n]{1,80}\nWall time /;
const SCRIPT_ERROR = "Script error:\n";

/** Whether it is the output of `exec`, which runs JavaScript that calls the other tools. */
export function isScriptOutput({ text }: Message): boolean {
  return SCRIPT.test(text);
}

function scriptError(text: string): string {
  const at = text.lastIndexOf(SCRIPT_ERROR);
  return (at >= 0 && text.slice(at + SCRIPT_ERROR.length)) || "Script failed";
}

/** A command's output is JSON in old files, and text under a short header in new ones. */
export function readOutput({ text, error }: Message): Pick<StepDraft, "text" | "error"> {
  const { output, metadata } = asObject(text.startsWith('{"output"') ? parseIfJson(text) : undefined);
  if (typeof output === "string" && isObject(metadata)) {
    return { text: output, error: exitError(metadata.exit_code) };
  }
  if (text.startsWith("Script failed\nWall time ")) return { error: scriptError(text) };
  const [header] = text.slice(0, 300).split(/^Output:/m);
  return { error: error ?? (REFUSAL.test(text) ? text : exitError(header.match(EXIT_CODE)?.[1])) };
}

/** Reads the event that ends a call, or in newer files the item that an event completes. */
export function failureOf({ exit_code, success, status, stderr, result }: JsonObject): string | undefined {
  const { Ok, Err } = asObject(result);
  const isFlagged = success === false || asObject(Ok).isError === true ||
    (status === "failed" && exit_code === undefined);
  return exitError(exit_code) ?? errorText(Err) ?? (isFlagged ? asString(stderr) || "failed" : undefined);
}
