import { HindcastError } from "../model/error.ts";
import { withoutUndefined } from "../model/json.ts";
import type { Fix } from "../model/motif.ts";
import { excerpt } from "../model/text.ts";
import type { Tool } from "../model/trajectory.ts";

/** The edits that need no code, as a command line or a tool call can give them. */
export interface SimpleEdits {
  /** Old and new texts in turn, replaced in the system prompt, the messages and the tools' descriptions. */
  replace?: string[];
  appendSystem?: string;
  dropTool?: string[];
  hint?: string;
  fixModel?: string;
}

// A symbol survives a spread of the fix, and cannot clash with a user's field.
const IDLE_EDITS = Symbol("idle edits");

function replacementsIn(texts: string[]): { old: string; fresh: string }[] {
  const pairs = texts.flatMap((old, index) => index % 2 ? [] : [{ old, fresh: texts[index + 1] }]);
  if (texts.length % 2 === 0 && pairs.every(({ old }) => old)) return pairs;
  throw new HindcastError(
    "--replace takes two texts, OLD and NEW, and OLD may not be empty. Name the runs before it.",
  );
}

/** All of the edits as one fix; nothing if there are none. */
export function simpleFix({ replace, appendSystem, dropTool, hint, fixModel }: SimpleEdits): Fix | undefined {
  const name = [
    replace && `replace "${excerpt(replace[0], 30)}"`,
    appendSystem !== undefined && "append-system",
    dropTool && `drop ${dropTool.join(", ")}`,
    hint !== undefined && "hint",
    fixModel === "" ? "fix-model" : fixModel,
  ].filter(Boolean).join(" + ");
  if (!name) return undefined;
  const replacements = replacementsIn(replace ?? []);
  const unused = new Set(replacements);
  const offered = new Set<string>();

  function editText(text: string): string {
    for (const replacement of replacements) {
      const edited = text.replaceAll(replacement.old, () => replacement.fresh);
      if (edited !== text) unused.delete(replacement);
      text = edited;
    }
    return text;
  }

  function editTools(tools: Tool[]): Tool[] {
    for (const tool of tools) offered.add(tool.name);
    return tools.filter((tool) => !dropTool?.includes(tool.name))
      .map((tool) =>
        replace && tool.description ? { ...tool, description: editText(tool.description) } : tool
      );
  }

  function idleEdits(): string[] {
    const tools = offered.size
      ? `The tools are ${excerpt([...offered].join(", "), 300)}.`
      : "None was on offer.";
    return [
      ...[...unused].map(({ old }) => `--replace "${excerpt(old, 60)}" changed no text.`),
      ...(dropTool ?? []).filter((name) => !offered.has(name))
        .map((name) => `--drop-tool ${name} matched no tool. ${tools}`),
      ...Object.entries({ "--append-system": appendSystem, "--hint": hint, "--fix-model": fixModel })
        .filter(([, text]) => text === "").map(([flag]) => `${flag} is empty, and changed nothing.`),
    ];
  }

  const fix: Fix = withoutUndefined({
    name,
    system: appendSystem
      ? (prompt: string) => prompt ? `${prompt}\n${appendSystem}` : appendSystem
      : undefined,
    tools: replace || dropTool ? editTools : undefined,
    messages: replace && editText,
    hint,
    model: fixModel,
  });
  return Object.assign(fix, { [IDLE_EDITS]: idleEdits });
}

/** A sentence for each edit of these fixes that has so far changed no request. Only simple fixes can tell. */
export function idleEditsOf(fixes: Fix | string | readonly (Fix | string)[] = []): string[] {
  return [fixes].flat().flatMap((fix) => Reflect.get(Object(fix), IDLE_EDITS)?.() ?? []);
}
