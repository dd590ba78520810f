// The form in which a judge writes an edit, and the fix that it makes. It is flat, since small models and strict
// schemas both do badly with a union.

import * as z from "zod";
import type { DeclarativeFix } from "../../../fix/types.ts";
import { asObject, asString, isObject, parseIfJson, withoutUndefined } from "../../../model/json.ts";
import type { Tool } from "../../../model/trajectory.ts";

/** More than this is a rewrite, and no longer a small edit that a person would review. */
const LONGEST_EDIT = 1200;

const text = (description: string) => z.preprocess((value) => value ?? "", z.string()).describe(description);

export const writtenEdit = z.object({
  name: text("two to four words, joined by hyphens"),
  why: text("one sentence on why the agent errs, and how this stops it"),
  target: z.enum(["system", "tool", "parameter", "schema", "hint"]),
  tool: text(
    "for tool, parameter and schema: the tool's name. For hint: the tool whose result triggers it, or empty",
  ),
  parameter: text("for parameter: its name. Otherwise empty"),
  old: text(
    "for system, tool and parameter: the exact text to replace, or empty to add at the end. " +
      "For hint: text that the latest message or result must hold, or empty",
  ),
  new: text("the new text. For schema: the tool's whole new JSON Schema, as JSON"),
});

type WrittenEdit = z.output<typeof writtenEdit>;
type Edits = Omit<DeclarativeFix, "name">;

/** The system prompt and tools that edits are made to. */
export interface PromptAndTools {
  system: string;
  tools: Tool[];
}

function edited(current: string, { old, new: fresh }: WrittenEdit): string | undefined {
  if (!old) return `${current} ${fresh.trim()}`.trim();
  return current.includes(old) ? current.replace(old, () => fresh) : undefined;
}

function toolEdit(edit: WrittenEdit, { name, description = "", parameters }: Tool): Tool | string {
  if (edit.target === "schema") {
    const schema = parseIfJson(edit.new);
    return isObject(schema) ? { name, parameters: schema } : "its schema is no JSON object";
  }
  const properties = asObject(asObject(parameters).properties);
  const property = properties[edit.parameter];
  if (edit.target === "parameter" && !isObject(property)) {
    return `${name} has no parameter "${edit.parameter}"`;
  }
  const fresh = edited(
    edit.target === "tool" ? description : asString(asObject(property).description) ?? "",
    edit,
  );
  if (fresh === undefined) return "its old text is not in that description";
  if (edit.target === "tool") return { name, description: fresh };
  const described = { ...properties, [edit.parameter]: { ...asObject(property), description: fresh } };
  return { name, parameters: { ...asObject(parameters), properties: described } };
}

function editsOf(edit: WrittenEdit, { system, tools }: PromptAndTools): Edits | string {
  const { target, old, new: fresh } = edit;
  if (target === "system") {
    if (!old) return { appendSystem: fresh.trim() };
    const found = system.split(old).length - 1;
    if (found === 1) return { replace: [{ old, new: fresh, in: "system" }] };
    return `its old text is ${found ? "more than once" : "not"} in the system prompt`;
  }
  const tool = tools.find(({ name }) => name === edit.tool);
  if (!tool && (edit.tool || target !== "hint")) return `there is no tool "${edit.tool}"`;
  if (target === "hint") {
    const trigger = withoutUndefined({ tool: tool?.name, text: old || undefined });
    return { hint: fresh.trim(), ...(tool || old) && { trigger } };
  }
  const changed = toolEdit(edit, tool!);
  return typeof changed === "string" ? changed : { editTools: [changed] };
}

/** The fix that an edit makes, or why it makes none. */
export function fixOf(
  edit: WrittenEdit,
  current: PromptAndTools,
): { name: string; fix?: DeclarativeFix; fault?: string } {
  const name = edit.name.toLowerCase().match(/[a-z\d]+/g)?.slice(0, 5).join("-").slice(0, 48) ?? edit.target;
  const growth = edit.target === "schema" ? 0 : edit.new.length - edit.old.length;
  if (growth > LONGEST_EDIT) return { name, fault: `it adds more than ${LONGEST_EDIT} characters` };
  const isEmpty = !edit.new.trim() && (!edit.old || edit.target === "hint");
  const edits = isEmpty ? "it has no new text" : editsOf(edit, current);
  if (typeof edits === "string") return { name, fault: edits };
  return { name, fix: { name, ...edit.why && { description: edit.why }, ...edits } };
}
