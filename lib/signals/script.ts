// Codex calls its tools from JavaScript, as in `text(await tools.exec_command({ cmd: "ls" }))`.

import type { ToolCall } from "../model/trajectory.ts";

const LONGEST_SCRIPT = 40_000;
const TOOL = /\btools\.(\w{1,120})\(/;
/** A string that is a command or a patch. It holds the mark of a command, the quote, and what is inside it. */
const LITERAL = /(?:(\bcmd["']?: ?)|(?=.\*\*\* Begin Patch))(["'`])((?:(?!\2)[^\\]|\\.)*)/gs;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" };

/** What can be told of a script without running it. */
export interface Script {
  /** The first tool that it calls. */
  tool: string;
  /** The patches and commands that it spells out, as one command line. */
  command?: string;
}

function unescaped(literal: string): string {
  return literal.replace(
    /\\(?:u([\dA-Fa-f]{4})|(.))/gs,
    (_, code, letter) => code ? String.fromCharCode(parseInt(code, 16)) : ESCAPES[letter] ?? letter,
  );
}

export function scriptOf({ name, input }: ToolCall): Script | undefined {
  const source = name === "exec" && typeof input === "string" ? input.slice(0, LONGEST_SCRIPT) : "";
  const tool = source && TOOL.exec(source)?.[1];
  if (!tool) return undefined;
  const patches: string[] = [];
  const commands: string[] = [];
  for (const [, isCommand, , literal] of source.matchAll(LITERAL)) {
    if (isCommand) commands.push(unescaped(literal));
    else patches.push(`apply_patch <<'END_OF_PATCH'\n${unescaped(literal)}\nEND_OF_PATCH`);
  }
  return { tool, command: [...patches, ...commands].join("\n") || undefined };
}
