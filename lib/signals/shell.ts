import { wordSet } from "./text.ts";
import type { Invocation } from "./types.ts";

const LONGEST_SCRIPT = 2000;
const HEREDOC = /<<-? ?['"]?([A-Za-z_]\w{0,40})/;
const TOKEN = /\d?>&\d?|&?\d?>>?|&&?|\|\|?|[;\n()]|#[^\n]*|(?:[^\s;&|()>'"]+|'[^']*'?|"(?:[^"\\]|\\.)*"?)+/gs;
const SEPARATORS = new Set(["&&", "&", "||", "|", ";", "\n", "(", ")"]);
const WRAPPERS = wordSet("sudo time timeout env nohup npx bunx exec xargs do then else if ! { }");
const RUNNERS = wordSet("uv poetry pipenv pdm hatch bundle");
const SHELLS = wordSet("bash sh zsh");

/** The programs that a command line starts. Quoted text and here-documents are data, not programs. */
export function parseShell(command: string): Invocation[] {
  const invocations: Invocation[] = [];
  let words: string[] = [];
  let outputs: string[] = [];
  let redirecting = false;
  for (const token of `${withoutHeredocs(command).replaceAll("\\\n", " ")}\n;`.match(TOKEN) ?? []) {
    if (SEPARATORS.has(token)) {
      const invocation = unwrap(words, outputs);
      if (invocation) invocations.push(...expand(invocation));
      [words, outputs, redirecting] = [[], [], false];
    } else if (token.length <= 4 && /^&?\d?>/.test(token)) {
      redirecting = !token.includes(">&");
    } else if (redirecting) {
      if (!token.startsWith("/dev/null")) outputs.push(unquote(token));
      redirecting = false;
    } else if (token[0] !== "#") words.push(unquote(token));
  }
  return invocations;
}

function withoutHeredocs(command: string): string {
  let script = "";
  let rest = command;
  while (script.length < LONGEST_SCRIPT) {
    const head = rest.slice(0, LONGEST_SCRIPT);
    const marker = head.includes("<<") ? HEREDOC.exec(head) : null;
    const body = marker ? rest.indexOf("\n", marker.index) : -1;
    if (!marker || body < 0) return script + head;
    script += rest.slice(0, Math.min(body, LONGEST_SCRIPT));
    const end = rest.indexOf(`\n${marker[1]}`, body);
    rest = end < 0 ? "" : rest.slice(end + marker[1].length + 1);
  }
  return script;
}

function unquote(word: string): string {
  return word[0] === '"' || word[0] === "'" ? word.slice(1, word.at(-1) === word[0] ? -1 : undefined) : word;
}

/** A project's `bin/test` keeps its folder, to tell it from the shell's own `test`. */
function programName(path: string): string {
  return /^(?!\/(?:usr\/)?bin\/).*\/test$/.test(path)
    ? path.split("/").slice(-2).join("/")
    : path.split("/").at(-1)!;
}

function unwrap(words: string[], outputs: string[]): Invocation | undefined {
  let first = 0;
  while (first < words.length) {
    const word = words[first];
    if (RUNNERS.has(word) && /^(?:run|exec)$/.test(words[first + 1] ?? "")) first += 2;
    else if (WRAPPERS.has(word) || /^(?:\w+=|-|\d+[sm]?$)/.test(word)) first++;
    else break;
  }
  if (first >= words.length) return outputs.length ? { program: ":", args: [], outputs } : undefined;
  const program = programName(words[first]);
  if (program.startsWith("python") && words[first + 1] === "-m" && words[first + 2]) {
    return { program: words[first + 2], args: words.slice(first + 3), outputs };
  }
  return { program, args: words.slice(first + 1), outputs };
}

/** Looks inside `bash -c "…"`, one level deep. */
function expand(invocation: Invocation): Invocation[] {
  const { program, args: [flag, script] } = invocation;
  const isWrapper = SHELLS.has(program) && /^-l?c$/.test(flag) && script && !/sh -l?c/.test(script);
  return isWrapper ? parseShell(script) : [invocation];
}
