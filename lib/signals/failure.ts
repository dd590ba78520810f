import type { Step, ToolCall } from "../model/trajectory.ts";
import type { ActionReader } from "./action.ts";
import { anyOf, ends, lineMatching } from "./text.ts";
import type { Action } from "./types.ts";

const EXIT_CODE =
  /(?:<returncode>|\b(?:exit[ _]?(?:code|status)|return_?code|exited with (?:code|status))"?[:= ]{1,3})(-?\d+)/i;

/** How an error message starts, after any wrapper that a harness puts around results. */
const OPENS_WITH_ERROR = new RegExp(
  /^\s{0,9}(?:Tool '[^'\n]{1,60}' executed\.\s)?(?:(?:Result|Observation|Output):\s{1,3})?["[<❌ ]{0,3}/
    .source +
    `(?:${
      anyOf(
        "",
        /(?:tool[ _](?:use_|call |execution )?)?(?:error|exception|fatal|failure|failed)(?:[:>\]!]|$| -| \(?\d{3}\b)/,
        /error (?:\w{2,20}ing|while|in|from|code|occurred)\b|an? (?:\w{1,12} )?(?:error|exception) (?:has )?occurred/,
        /[\w.]{1,60}(?:Error|Exception)[:(]|traceback \(most|E(?:NOENT|ACCES|PERM|ISDIR|CONN\w{1,9}|TIMEDOUT)\b/,
        /(?:failed|unable) to |could ?n[o']t |cannot |invalid |unknown (?:tool|function|command)|no such /,
        /(?:permission|access) denied|unauthori[sz]ed\b|forbidden\b|rate limit(?:ed| exceeded)|connection (?:refused|reset)/,
        /(?:HTTP[ /\d.]{0,5})?[45]\d\d:? (?:error|bad|not|unauth|forbid|internal|service|too many|gateway|conflict)/,
        /(?:[\w'"#./-]{1,80} ){0,3}(?:not found|does not exist|timed out|failed)(?:[.:!]|$| with| after)/,
      ).source
    })`,
  "i",
);

const JSON_ERROR = anyOf(
  "i",
  /["'](?:error|errors|error_message|exception)["']: ?(?:["'][^"']|\{ ?[^}]|\[ ?[^\]]|true)/,
  /["'](?:success|ok)["']: ?false|["']is_?error["']: ?true/,
  /["']status(?:_?code)?["']: ?(?:["'](?:error|failed|failure)["']|[45]\d\d\b)/,
);

const TESTS_FAILED = anyOf(
  "m",
  /\b[1-9]\d{0,5} (?:tests? )?(?:failed|failing)\b(?!: | as expected)|\b(?<![Ee]xpected )(?:[Ff]ailures|Failed|failed)"?[:=] ?[1-9]|^# fail [1-9]|^not ok \d/,
  /^(?:--- )?FAIL(?:ED)?\b|\b[Tt]ests? (?:failed|FAILED)\b|test result: FAILED|\b[1-9]\d{0,5} errors? in \d/,
);

const PROGRAM_FAILED = anyOf(
  "m",
  /^[\w.]{0,60}(?:Error|Exception): |^(?:fatal|error|ERROR|Error|panic|E)(?:\[E\d+\])?: |^npm (?:ERR!|error)|^curl: \(\d/,
  /: (?:command not found|No such file or directory|Permission denied|(?:fatal )?error(?: TS\d+)?: |not found$)/,
  /^make(?:\[\d+\])?: \*\*\*|\[Errno 2\] No such|BUILD FAIL|Segmentation fault|^\[ERROR\] /,
);

const DECLINED =
  /user (?:doesn't want|rejected|declined|denied|cancell?ed)|(?:rejected|interrupted|cancell?ed) by (?:the )?user/i;
const READ_FAILED = /^\w{2,5}: .{1,150}: (?:No such file or directory|Permission denied)$/m;

/**
 * Why a step failed, in one line where its text has one, or undefined if it did not. A step failed if it has an
 * `error`, which for a program is often only its exit code or all of its output.
 *
 * @example
 * ```ts
 * import { failureOf } from "@hindcast/toolkit/signals";
 *
 * const text = "collected 7 items\n2 failed, 5 passed";
 * console.log(failureOf({ text, error: "exit code 1" })); // 2 failed, 5 passed
 * ```
 */
export function failureOf({ text, error }: Pick<Step, "text" | "error">): string | undefined {
  if (error === undefined) return undefined;
  const shown = ends(text, 300, 700);
  return reasonIn(shown) ?? (error || shown || "error");
}

/**
 * The line of a tool's result that shows a failure. What the call did matters, as a file may hold any text. That is
 * slow to work out, so it is asked only of a result that looks like a failure.
 */
export function failureInText(
  result: string,
  call: ToolCall | undefined,
  actions: ActionReader,
): string | undefined {
  const text = ends(result, 300, 700);
  const isProgram = !call || actions.runsProgram(call);
  const actionOf = () => call && actions.actionOf(call);
  const exit = isProgram ? EXIT_CODE.exec(text) : null;
  if (exit && exit[1] !== "0") {
    // Status 1 is how grep, diff and test say "no".
    return reasonIn(text) ??
      (exit[1] === "1" && actionOf()?.kind === "read" ? undefined : `exit code ${exit[1]}`);
  }
  const head = text.slice(0, 200).trimEnd();
  const showsFile = (action?: Action) =>
    action?.reads.length && (result.length > 400 || (action.command !== undefined && head.includes("\n")));
  if (!exit && saysError(head) && !showsFile(actionOf())) {
    return lineMatching(text, /error/i) ?? lineMatching(text, /\S/);
  }
  if (!isProgram) return undefined;
  const [reason, unread] = [reasonIn(ends(result, 0, 700)), lineMatching(text, READ_FAILED)];
  if (reason === undefined && unread === undefined) return undefined;
  const { kind, command = "" } = actionOf() ?? {};
  if (!exit) return kind === "read" ? unread : reason;
  if (kind !== "test") return undefined;
  // Tests that pass may log errors, but a pipe or a later command hides the status of those that do not.
  return /[|;]/.test(command) || (reason !== undefined && isVerdict(reason)) ? reason : undefined;
}

/** Whether a line says that a test or an assertion failed, which tells nothing of the cause. */
export function isVerdict(line: string): boolean {
  return TESTS_FAILED.test(line);
}

/** The last error that a result shows. In a chain of errors, the first is often the same and the last is not. */
export function lastErrorIn({ text }: Step): string | undefined {
  return ends(text, 0, 700).split("\n").findLast((line) => PROGRAM_FAILED.test(line));
}

export function exitCodeOf({ error = "", text }: Step): number | undefined {
  const [, code] = EXIT_CODE.exec(error.slice(0, 100)) ?? EXIT_CODE.exec(ends(text, 300, 700)) ?? [];
  return code === undefined ? undefined : Number(code);
}

/** Whether a person turned the call down, which logs record as an error. */
export function isDeclined({ text }: Step): boolean {
  return DECLINED.test(text.slice(0, 100));
}

function saysError(head: string): boolean {
  if (head[0] !== "{") return OPENS_WITH_ERROR.test(head);
  // Only the outer object counts: a call that lists jobs has not failed if one of them has.
  const error = JSON_ERROR.exec(head);
  return error !== null && !/[{[]/.test(head.slice(1, error.index));
}

function reasonIn(text: string): string | undefined {
  return lineMatching(text, TESTS_FAILED) ?? lineMatching(text, PROGRAM_FAILED);
}
