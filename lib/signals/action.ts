import { asArray, asObject, asString, type JsonObject } from "../model/json.ts";
import type { ToolCall } from "../model/trajectory.ts";
import { filesRead, filesWritten, kindOfProgram } from "./programs.ts";
import { scriptOf } from "./script.ts";
import { parseShell } from "./shell.ts";
import { wordSet } from "./text.ts";
import type { Action, ActionKind } from "./types.ts";

const VERBS: [ActionKind, ReadonlySet<string>][] = [
  ["finish", wordSet("finish final submit done completion terminate")],
  ["plan", wordSet("think thinking todo todos plan reflect")],
  ["wait", wordSet("wait sleep poll stdin")],
  [
    "read",
    wordSet(`
    read get list search find view open cat ls grep glob fetch lookup look query check show describe inspect browse
    retrieve load status output can calculate calculator extract visit screenshot snapshot`),
  ],
  [
    "write",
    wordSet(`
    write edit editor create update delete remove replace patch apply insert append save set modify add move rename
    cancel book send post put exchange return refund transfer toggle enable disable reset reboot restart resume make
    pay charge grant revoke install deploy commit push upload drop connect disconnect ship publish notify reserve buy`),
  ],
  ["test", wordSet("tests pytest jest unittest")],
  ["run", wordSet("bash shell terminal run exec execute command cmd python code ipython powershell")],
];
const READ_BY_OPENING = wordSet(`
  file files folder dir directory path url link page webpage web site website browser tab app doc document pdf
  image notebook editor nodes result results search email message attachment`);
const PRECEDENCE: ActionKind[] = ["test", "run", "write", "wait", "finish", "read"];
const SETS_UP = wordSet("cd pushd popd export set source . echo printf true : for while done fi");
const PATH_FIELDS = [
  "file_path",
  "path",
  "filePath",
  "filename",
  "file",
  "absolute_path",
  "target_file",
  "file_name",
  "filepath",
  "notebook_path",
  "targetFile",
  "relativeWorkspacePath",
];
const EDITOR_COMMAND = /^(?:view|create|str_replace|insert|undo_edit)$/;
const PATCHED_FILE = /^(?:\*\*\* (?:Add|Update|Delete) File: |\+\+\+ (?:b\/)?)(\S.*)/gm;

/** The kind that a tool's name suggests: that of its first known verb, but for a few special names. */
function kindOfTool(name: string): ActionKind {
  const words = name.slice(-80).split("__").at(-1)!.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().split(
    /[^a-z]+/,
  );
  if (words.some((word) => /^todos?$/.test(word)) || name === "update_plan") return "plan";
  if (words.includes("stdin") || /^(?:Bash|Task)Output$/.test(name)) return "wait";
  if (/^(?:(?:run|execute) (?:\w+ )?)?test(?:s| suite)?$/.test(words.join(" "))) return "test";
  // A file is opened to read it, but a ticket, an account or a valve is changed by it.
  if (words[0] === "open" && words.length > 1 && !words.some((word) => READ_BY_OPENING.has(word))) {
    return "other";
  }
  if (words[0] === "check" && words.length < 4 && /^(?:in|out)$/.test(words[1])) return "other";
  for (const word of words) {
    const kind = VERBS.find(([, verbs]) => verbs.has(word))?.[0];
    // `submit_order` changes something, where a bare `submit` hands in the work.
    if (kind) return word === "submit" && words.length > 1 && !words.includes("answer") ? "write" : kind;
  }
  return "other";
}

/**
 * What a tool call does, whatever the agent names its tools.
 *
 * @example
 * ```ts
 * import { actionOf } from "@hindcast/toolkit/signals";
 *
 * const { kind, reads } = actionOf({ id: "1", name: "bash", input: { command: "cat src/app.py" } });
 * console.log(kind, reads); // read [ "src/app.py" ]
 * ```
 */
export function actionOf(call: ToolCall): Action {
  return actionOfKind(call, kindOfTool(call.name));
}

/** `actionOf` for many calls, which reads each tool's name only once. */
export class ActionReader {
  readonly #kinds = new Map<string, ActionKind>();

  actionOf(call: ToolCall): Action {
    return actionOfKind(call, this.#kindOf(call));
  }

  /** What `runsProgram` says of the call's action, without parsing its command. */
  runsProgram(call: ToolCall): boolean {
    const named = this.#kindOf(call);
    if (scriptOf(call)) return runsProgram(actionOfKind(call, named));
    return commandOf(call, named) !== undefined || named === "run" || named === "test";
  }

  #kindOf({ name }: ToolCall): ActionKind {
    if (!this.#kinds.has(name)) this.#kinds.set(name, kindOfTool(name));
    return this.#kinds.get(name)!;
  }
}

/** `named` is the kind that the tool's name suggests. */
function actionOfKind(call: ToolCall, named: ActionKind): Action {
  const input = asObject(call.input);
  const script = scriptOf(call);
  const command = script ? script.command : commandOf(call, named);
  if (command !== undefined) return shellAction(command, input.task_complete === true);
  const kind = script ? kindOfTool(script.tool) : input.command === "view" ? "read" : named;
  const stated = kind === "read" || kind === "write" ? pathsOf(input) : [];
  const paths = stated.length ? stated : kind === "write" ? patchedFiles(patchOf(call) ?? "") : [];
  return {
    kind,
    changes: kind === "write",
    programs: [],
    reads: kind === "read" ? paths : [],
    writes: kind === "write" ? paths : [],
  };
}

/** Whether a call's result is the output of a program, and not the tool's own answer. */
export function runsProgram({ command, kind }: Action): boolean {
  return command !== undefined || kind === "run" || kind === "test";
}

/** The program that a command line is mainly for: `pytest` in `cd app && pytest | tail`. */
export function mainProgram({ kind, programs }: Action): string | undefined {
  const working = programs.filter(({ program }) => !SETS_UP.has(program));
  const main = working.find((each) => kindOfProgram(each) === kind) ?? working.at(0) ?? programs.at(-1);
  // A word that the shell would expand, or that a stray quote has run on, is no name.
  return main && (/^[\w./+[-]{1,40}$/.test(main.program) ? main.program : "(other)");
}

/** The one file that a call names, or the several that Cline's and Gemini CLI's readers take. */
function pathsOf(input: JsonObject): string[] {
  const path = pathOf(input);
  if (path) return [path];
  if (!input.files && !input.paths) return [];
  return asArray(input.files ?? input.paths).flatMap((each) =>
    asString(each) ?? pathOf(asObject(each)) ?? []
  );
}

function pathOf(input: JsonObject): string | undefined {
  for (const field of PATH_FIELDS) if (typeof input[field] === "string") return input[field];
}

/** The text of a diff that a call applies. */
export function patchOf({ input }: ToolCall): string | undefined {
  const { patch, diff, input: text } = asObject(input);
  return asString(patch ?? diff ?? text ?? input);
}

function patchedFiles(patch: string): string[] {
  return Array.from(patch.slice(0, 20_000).matchAll(PATCHED_FILE), (match) => match[1].trim());
}

function commandOf({ name, input }: ToolCall, named: ActionKind): string | undefined {
  const isShell = named === "run" && /bash|shell|terminal|command|^(?:run|exec)$/i.test(name);
  if (typeof input === "string") return isShell ? input : undefined;
  const { command, cmd, commands, keystrokes, script, input: text } = asObject(input);
  const line = command ?? cmd ?? keystrokes ?? (isShell ? script ?? text : undefined);
  if (typeof line === "string") return named === "write" && EDITOR_COMMAND.test(line) ? undefined : line;
  if (Array.isArray(line)) return /^-l?c$/.test(String(line[1])) ? asString(line[2]) : line.join(" ");
  if (commands === undefined) return undefined;
  return asArray(commands).map((each) => asString(asObject(each).keystrokes ?? each) ?? "").join("\n");
}

function shellAction(command: string, finishes: boolean): Action {
  const programs = parseShell(command);
  const kinds = programs.map(kindOfProgram);
  const submits = finishes || (command.length < 400 && /(?:SUBMIT|AGENT)_FINAL_OUTPUT/.test(command));
  const patched = programs.some(({ program }) => program.endsWith("patch")) ? patchedFiles(command) : [];
  return {
    // Sending no keys to a terminal is how an agent waits for it.
    kind: submits ? "finish" : PRECEDENCE.find((kind) => kinds.includes(kind)) ?? "wait",
    changes: kinds.includes("write"),
    command,
    programs,
    reads: programs.flatMap(filesRead),
    writes: [...programs.flatMap(filesWritten), ...patched],
  };
}
