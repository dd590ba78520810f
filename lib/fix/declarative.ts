// Runs a fix that is plain data.

import type { Fix, Past } from "../model/motif.ts";
import { excerpt } from "../model/text.ts";
import type { Role, Step, Tool } from "../model/trajectory.ts";
import { type FixRunner, localFixRunner } from "./fix_runner.ts";
import type { DeclarativeFix, Replacement, Trigger } from "./types.ts";

function isTriggered({ tool, failed, text }: Trigger, past: Past): boolean {
  const matches = (step: Step) =>
    (tool === undefined || (step.role === "tool" && (past.callOf(step)?.name ?? step.name) === tool)) &&
    (failed === undefined || (step.role === "tool" && (step.error !== undefined) === failed)) &&
    (text === undefined || step.text.toLowerCase().includes(text.toLowerCase()));
  const since = past.steps.slice(
    past.steps.findLastIndex(({ role, error }) => role === "assistant" && !error) + 1,
  );
  return since.some((step) => (step.role === "user" || step.role === "tool") && matches(step));
}

export function declarativeFixRunner(data: DeclarativeFix): FixRunner {
  const { name, replace = [], appendSystem, editTools = [], dropTools = [], hint, trigger, model } = data;
  const unused = new Set(replace);
  const offered = new Set<string>();

  function replaced(text: string, place: Replacement["in"]): string {
    for (const replacement of replace) {
      if (replacement.in && replacement.in !== place) continue;
      const edited = text.replaceAll(replacement.old, () => replacement.new);
      if (edited !== text) unused.delete(replacement);
      text = edited;
    }
    return text;
  }

  function tools(current: Tool[]): Tool[] {
    for (const tool of current) offered.add(tool.name);
    return current.filter((tool) => !dropTools.includes(tool.name)).map((tool) => ({
      ...tool,
      ...tool.description && { description: replaced(tool.description, "tools") },
      ...editTools.find((edit) => edit.name === tool.name),
    }));
  }

  function idleEdits(): string[] {
    const known = offered.size
      ? `The tools are ${excerpt([...offered].join(", "), 300)}.`
      : "None was on offer.";
    const unmatched = (label: string, names: string[]) =>
      names.filter((name) => !offered.has(name)).map((name) => `${label} ${name} matched no tool. ${known}`);
    return [
      ...[...unused].map(({ old }) => `--replace "${excerpt(old, 60)}" changed no text.`),
      ...unmatched("--drop-tool", dropTools),
      ...unmatched("The edit of", editTools.map((edit) => edit.name)),
      ...Object.entries({ "--append-system": appendSystem, "--hint": hint, "--fix-model": model })
        .filter(([, text]) => text === "").map(([flag]) => `${flag} is empty, and changed nothing.`),
    ];
  }

  const fix: Fix = { name, hint, model };
  if (trigger) fix.when = (past) => isTriggered(trigger, past);
  if (appendSystem) fix.system = (prompt) => prompt ? `${prompt}\n${appendSystem}` : appendSystem;
  if (replace.length || editTools.length || dropTools.length) fix.tools = tools;
  if (replace.length) {
    fix.messages = (text: string, role: Role) => replaced(text, role === "system" ? role : undefined);
  }
  return { ...localFixRunner(fix), data, idleEdits };
}
