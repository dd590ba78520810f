import { asObject, asObjects, type JsonObject } from "../model/json.ts";
import type { ToolCall } from "../model/trajectory.ts";
import { patchOf } from "./action.ts";
import { filesWritten } from "./programs.ts";
import type { Action, Edit, Invocation } from "./types.ts";

const BEFORE_FIELD = /^(?:old(?:_?(?:str(?:ing)?|text|content|code))?|search|find|before|from)$/i;
const AFTER_FIELD =
  /^(?:new(?:_?(?:str(?:ing)?|text|content|code))?|replace(?:ment)?|after|to|contents?|(?:file_)?text|code)$/i;
/** A substitution of plain text. With a pattern in it, what it replaces is not known. */
const SUBSTITUTION = /^s\/([^/\\^$*[]+)\/([^/\\&]*)\/g?$/;
const FILE_HEADER = /^(?:\*\*\* (Add|Update|Delete) File: |\+\+\+ (?:b\/)?)(\S.*)/;
const LONGEST_PATCH = 20_000;

/** Tools name one file by absolute and by relative paths, so files are known by their last part. */
export function fileName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}

/** The edits of a call, whether it replaces text, writes a file, applies a patch or uses a here-document. */
export function editsOf(call: ToolCall, { command, programs, writes }: Action): Edit[] {
  const [path] = writes;
  if (path === undefined) return [];
  const patch = command ?? patchOf(call);
  if (patch !== undefined && /^(?:\*\*\* Begin Patch|@@)/m.test(patch.slice(0, 400))) {
    return patchEdits(patch, path);
  }
  if (command !== undefined) return [...heredocEdit(command, path), ...programs.flatMap(sedEdit)];
  const input = asObject(call.input);
  return [input, ...asObjects(input.edits)].flatMap((each) => {
    const after = firstString(each, AFTER_FIELD);
    return after === undefined ? [] : [{ path, before: firstString(each, BEFORE_FIELD), after }];
  });
}

function firstString(input: JsonObject, name: RegExp): string | undefined {
  for (const field in input) if (typeof input[field] === "string" && name.test(field)) return input[field];
}

function sedEdit(invocation: Invocation): Edit[] {
  if (invocation.program !== "sed" || invocation.outputs.length > 0) return [];
  const [path] = filesWritten(invocation);
  const [, before, after] = invocation.args.map((arg) => SUBSTITUTION.exec(arg)).find(Boolean) ?? [];
  return path && before ? [{ path, before, after }] : [];
}

function heredocEdit(command: string, path: string): Edit[] {
  const body = command.indexOf("\n") + 1;
  const opening = command.slice(0, Math.min(body, 300));
  const marker = /\bcat (?![^\n]*>>)[^\n]*<<-? ?['"]?(\w+)/.exec(opening)?.[1];
  if (!marker || !opening.includes(path)) return [];
  const end = command.indexOf(`\n${marker}`, body);
  return [{ path, after: command.slice(body, end < 0 ? undefined : end) }];
}

function patchEdits(patch: string, firstPath: string): Edit[] {
  const edits: Edit[] = [{ path: firstPath, before: "", after: "" }];
  for (const line of patch.slice(0, LONGEST_PATCH).split("\n")) {
    const edit = edits[edits.length - 1];
    const header = FILE_HEADER.exec(line);
    if (header) {
      edits.push({ path: header[2].trim(), before: header[1] === "Add" ? undefined : "", after: "" });
    } else if (line[0] === "+") edit.after += `${line.slice(1)}\n`;
    else if (line[0] === "-" && !line.startsWith("--- ")) edit.before += `${line.slice(1)}\n`;
  }
  return edits.filter(({ before, after }) => before || after);
}
