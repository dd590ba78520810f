// The ways in which agents without function calling have the model write an action into its reply.

import { asObject, asObjects, asString, isObject, type JsonObject, parseIfJson } from "../../model/json.ts";
import type { ToolCall } from "../../model/trajectory.ts";

export type Action = Pick<ToolCall, "name" | "input">;

export interface Syntax {
  /** The actions that the harness would run for a reply. */
  read(reply: string): Action[];
  /** How the harness opens a result, which it sends in the user's name. */
  result: RegExp;
  /** Words of a prompt that asks for this syntax. */
  prompt?: RegExp;
}

/** What stands between each opening and the next `closing`, with the opening's group. It takes linear time. */
function blocks(text: string, opening: RegExp, closing: (label: string) => string): [string, string][] {
  const found: [label: string, body: string][] = [];
  const search = new RegExp(opening, "g");
  for (let match; (match = search.exec(text));) {
    const mark = closing(match[1]);
    const end = text.indexOf(mark, search.lastIndex);
    if (end < 0) break;
    found.push([match[1], text.slice(search.lastIndex, end)]);
    search.lastIndex = end + mark.length;
  }
  return found;
}

/** A stop sequence cuts a reply's last closing tag off. */
function tagged(text: string, opening: RegExp, closing: string): [string, string][] {
  return blocks(text + closing, opening, () => closing);
}

function fenced(text: string, languages: string): [string, string][] {
  return blocks(text, new RegExp(`\`\`\`(${languages})[ \\t\\r]*\\n`), () => "\n```");
}

function fields(pairs: [string, string][]): Record<string, string> {
  return Object.fromEntries(pairs.map(([name, value]) => [name, value.replace(/^\r?\n|\r?\n$/g, "")]));
}

function jsonAction(text: string): Action[] {
  return namedAction(asObject(parseIfJson(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1))));
}

function namedAction(said: JsonObject): Action[] {
  const name = asString(said.name ?? said.action ?? said.tool);
  const input = said.arguments ?? said.action_input ?? said.parameters ?? said.args ?? said.tool_input;
  return name ? [{ name, input: parseIfJson(input ?? {}) }] : [];
}

/** mini-swe-agent runs a reply's command only if there is exactly one. */
export const shellBlock: Syntax = {
  read(reply) {
    const commands = [
      ...fenced(reply, "bash|mswea_bash_command"),
      ...blocks(reply, /<(mswea_bash_command|bash_code)>/, (tag) => `</${tag}>`),
    ];
    return commands.length === 1 ? [{ name: "bash", input: { command: commands[0][1].trim() } }] : [];
  },
  result: /^(<returncode>|<exception>|\{\s*"returncode"|The last command <command>|Observation:)/,
  prompt: /exactly ONE bash code block/,
};

/** CodeAct, as in smolagents, AutoGen and early OpenHands, and SWE-agent's bare block. */
const codeBlock: Syntax = {
  read(reply) {
    const [language, code] = [
      ...blocks(reply, /<execute_(bash|ipython)>/, (tag) => `</execute_${tag}>`),
      ...reply.includes("<code>\n") ? tagged(reply, /<(code)>\n/, "</code>") : fenced(reply, "\\w{0,20}"),
    ].at(-1) ?? [];
    if (code === undefined) return [];
    if (/^(py|python|ipython|code)$/.test(language!)) {
      return [{ name: "python", input: { code: code.trim() } }];
    }
    return /^(sh|shell|bash|)$/.test(language!) ? [{ name: "bash", input: { command: code.trim() } }] : [];
  },
  result: /^(Call id: \S+\s+)?(Observation:|OBSERVATION:|exitcode: -?\d|Execution logs:)/,
};

const ACTION_LINE = /^[ \t*]{0,9}Action(?: \d+)?\*{0,2} ?:\*{0,2}/m;
const ENDS_TASK = /^(finish|final[ _]answer|respond|none|n\/a)$/i;

function reActActions(reply: string): Action[] {
  const line = ACTION_LINE.exec(reply);
  const said = reply.slice(line ? line.index + line[0].length : 0)
    .split(/\n\**(?:Observation(?: \d+)?\**:|PAUSE\b)/, 1)[0].trim();
  if (/^(```(json)?\s*)?\{/.test(said)) {
    return line || said.includes('"action_input"') ? jsonAction(said) : [];
  }
  const parts = line && (
    said.match(/^([^\n]{1,80})\n\s*\**Action(?: \d+)? Input(?: \d+)?\**:\**(.*)$/s) ??
      said.match(/^([\w.-]{1,80})\[(.*)\]$/s) ?? said.match(/^([\w.-]{1,80})\((.*)\)$/s) ??
      said.match(/^([\w.-]{1,80}): (.*)$/)
  );
  if (!parts) return [];
  const given = parts[2].trim().replace(/^```(json)?\s|\s```$/g, "").trim();
  const input = parseIfJson(given);
  const name = parts[1].trim().replace(/^`|`$/g, "");
  return [{ name, input: isObject(input) || typeof input === "string" ? input : given }];
}

const reAct: Syntax = {
  read: (reply) => reActActions(reply).filter(({ name }) => !ENDS_TASK.test(name)),
  result: /^\**(Observation(?: \d+)?\**:|API output:|TOOL RESPONSE:)/i,
  prompt: /^Action Input:|"action_input"/m,
};

/** Cline and its forks run the first tool of a reply. Its tag is the tool's name, with a tag for each argument. */
export const namedTag: Syntax = {
  read(reply) {
    const said = reply.slice(reply.indexOf("</thinking>") + 1);
    const [tool] = blocks(said, /(?<!\S)<([a-z]+(?:_[a-z]+)+)>(?=\s*<)/, (tag) => `</${tag}>`);
    return tool ? [{ name: tool[0], input: fields(blocks(tool[1], /<(\w+)>/, (tag) => `</${tag}>`)) }] : [];
  },
  result:
    /^\[[a-z_]+(?: [^\n]{0,2000}?)?\] Result:|^\[[a-z_]+ for '[^]{0,20000}?'\] Result:|^Skipping tool \[/,
  prompt: /Tool uses? (is|are) formatted using XML-style tags/,
};

/** GLM writes a tool's name, and then a pair of tags for each argument. */
function keyedAction(text: string): Action[] {
  const name = text.match(/^\s*([\w.-]{1,80})\s*(?:<arg_key>|$)/)?.[1];
  if (!name) return jsonAction(text);
  const given = blocks(text, /<arg_key>([^<]{1,80})<\/arg_key>\s*<arg_value>/, () => "</arg_value>");
  return [{ name, input: fields(given) }];
}

/** Mistral writes a JSON list after its mark, or a mark for each call. */
function markedActions(reply: string): Action[] {
  return reply.split("[TOOL_CALLS]").slice(1).flatMap((text) => {
    const [, name, input] = text.match(/^([\w.-]{1,80})\[ARGS\](.*)$/s) ?? [];
    if (name) return [{ name, input: parseIfJson(input.trim()) }];
    return asObjects(parseIfJson(text.trim())).flatMap(namedAction);
  });
}

/** The chat templates of open models, and harnesses that imitate function calling. */
const functionTag: Syntax = {
  read(reply) {
    const named = tagged(reply, /<function=([\w.-]{1,80})>/, "</function>").map(([name, body]) => {
      const given = tagged(body, /<parameter=([\w.-]{1,80})>/, "</parameter>");
      return { name, input: given.length > 0 ? fields(given) : parseIfJson(body.trim() || {}) };
    });
    if (named.length > 0) return named;
    const invoked = tagged(reply, /<invoke name="([\w.-]{1,80})">/, "</invoke>").map(([name, body]) => ({
      name,
      input: fields(tagged(body, /<parameter name="([\w.-]{1,80})"[^>]{0,40}>/, "</parameter>")),
    }));
    if (invoked.length > 0) return invoked;
    const called = tagged(reply, /<(tool_call)>/, "</tool_call>").flatMap(([, body]) => keyedAction(body));
    return called.length > 0 ? called : markedActions(reply);
  },
  result: /^(<tool_response>|<function_results?>|\[TOOL_RESULTS\]|EXECUTION RESULT of \[|OBSERVATION:)/,
};

/** The more distinct come first, since an argument of one may hold a block of code. */
export const SYNTAXES: readonly Syntax[] = [functionTag, namedTag, reAct, shellBlock, codeBlock];
