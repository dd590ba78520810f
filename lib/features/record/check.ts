// From what a check did to an outcome, for `run --check` and for suites alike.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { givenOutcome } from "../../load/outcome.ts";
import { HindcastError } from "../../model/error.ts";
import { asObject, isObject, parseIfJson, withoutUndefined } from "../../model/json.ts";
import { excerpt } from "../../model/text.ts";
import type { Outcome } from "../../model/trajectory.ts";
import type { Redactor } from "../../redact/redact.ts";

/** How much of the end of a command's output is looked at. */
export const KEPT_OUTPUT = 64 * 1024;
const REASON_LINES = 12;
const REASON_LENGTH = 1000;
/** A shell's statuses for a program that is not executable, and for one that is not there. */
const SHELL_COULD_NOT_START = Deno.build.os === "windows" ? [9009] : [126, 127];
const SHELL_SYNTAX_ERROR = /^\/bin\/sh: (?:-c: )?(?:line )?\d+: (?:syntax error|unexpected EOF)/im;
const INTERPRETER =
  /(?:^|[\\/])(?:python[\d.]*|node|deno|bun|tsx|uv|ruby|perl|php|(?:ba|z|da)?sh|pwsh)(?:\.exe)?$/;
export const SCRIPT_NAME = /^[\w./\\-]+\.(?:py|[cm]?[jt]s|rb|pl|php|sh|ps1)$/;

/** A command that has ended. */
export interface Ended {
  command: string | readonly string[];
  cwd: string;
  status: number;
  /** The end of what it printed. */
  output: string;
}

/** An interpreter exits with an ordinary status when its script is missing. */
function missingScript({ command, cwd }: Ended): string | undefined {
  const [program, ...words] = typeof command === "string" ? command.trim().split(/\s+/) : command;
  const [script = ""] = words.filter((word) => word !== "run" && !/^-(?![cem]$)/.test(word));
  return INTERPRETER.test(program) && SCRIPT_NAME.test(script) && !existsSync(resolve(cwd, script))
    ? script
    : undefined;
}

/** The last lines of some output, without colours or secrets. */
export function endOfOutput(output: string, redact: Redactor): string {
  // Redacted first, since a secret that was cut in two would no longer be found.
  const lines = redact(stripVTControlCharacters(output)).split(/[\r\n]+/).filter((line) => line.trim());
  const kept = lines.slice(-REASON_LINES).map((line) => line.trimEnd());
  while (kept.length > 1 && kept.join("\n").length > REASON_LENGTH) kept.shift();
  const text = kept.join("\n").trim();
  return text.length > REASON_LENGTH ? `…${text.slice(1 - REASON_LENGTH).toWellFormed()}` : text;
}

/** Why a command never got as far as its own work, if that is so. */
export function whyNotStarted(ended: Ended, redact: Redactor): string | undefined {
  const { status, output } = ended;
  if (status === 0) return undefined;
  if (SHELL_COULD_NOT_START.includes(status) || (status === 2 && SHELL_SYNTAX_ERROR.test(output))) {
    return excerpt(endOfOutput(output, redact).split("\n").at(-1) || `it exited with status ${status}`, 300);
  }
  const script = missingScript(ended);
  return script && `there is no file ${script}`;
}

/** The JSON object that ends some output, on one line or indented over many, and the text before it. */
function closingJson(output: string): { before: string; stated: Record<string, unknown> } {
  const start = `\n${output}`.lastIndexOf("\n{");
  const value = start < 0 ? undefined : parseIfJson(output.slice(start).trim());
  return isObject(value) ? { before: output.slice(0, start), stated: value } : { before: output, stated: {} };
}

/** The exit status is the outcome. It throws for a check that could not start, which says nothing of the agent. */
export function outcomeOfCheck(ended: Ended, redact: Redactor): Outcome {
  const why = whyNotStarted(ended, redact);
  if (why) throw new HindcastError(`The check could not start, so the try has no outcome: ${why}`);
  const { before, stated: { reason, reward, scores: named, ...others } } = closingJson(ended.output);
  const success = ended.status === 0;
  const scored = givenOutcome({ success, reward, scores: { ...others, ...asObject(named) } });
  // Scores are the reason only where a failed check says nothing else.
  const rest = scored?.scores && (success || before.trim()) ? before : ended.output;
  const said = endOfOutput(typeof reason === "string" ? reason : rest, redact);
  return withoutUndefined({ ...scored, success, reason: said || undefined });
}
