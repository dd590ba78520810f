// Aider's `.aider.chat.history.md`. Prompts are headings, Aider's own output is quoted, and the rest is the model's.
// Aider ends its own lines with two spaces, which tells them from a heading or a quote in a reply.
//
// Counts are rounded, commands have no output, and the local start time is read as UTC. Edits other than
// SEARCH/REPLACE blocks keep only the name of their file.

import type { Trajectory } from "../../model/trajectory.ts";
import { toolCall, toolResult } from "../../wire/message.ts";
import { usageOf } from "../../wire/usage.ts";
import type { Format } from "../format.ts";
import { RunBuilder, type StepDraft } from "../run_builder.ts";
import { runOfSession } from "../sessions.ts";
import { asTime, knownCost } from "../values.ts";

const HEADER = /^# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\s*$/m;
const REPORT = /^(Tokens: .* received\.|Cost: \$).*\n?/gm;
/** The lines of Aider's greeting that say what the model works with. */
const SETTINGS = /^(Aider v|(\w+ m|M)odels?: |Repo-map: |Added .* to the chat).*/gm;
const COMPLAINT = "The LLM did not conform to the edit format.";
const FAILED_CHECK = /^Attempt to fix (lint|test) errors\?/m;
const FAILED_CALL = /^litellm\.\w+Error\b.*/m;

interface Block {
  from: "user" | "model" | "aider";
  text: string;
}

export const aider: Format = {
  detect: ({ opening }) => /^(\xef\xbb\xbf)?\s*# aider chat started at \d/.test(opening),
  *read(input) {
    const text = new TextDecoder().decode(input.bytes).replaceAll("\r\n", "\n");
    const [, ...pieces] = text.split(HEADER);
    for (let at = pieces.length - 2; at >= 0; at -= 2) yield* readChat(pieces[at], pieces[at + 1]);
  },
};

function blocksOf(chat: string, isMarked: boolean): Block[] {
  const blocks: { from: Block["from"]; lines: string[] }[] = [];
  /** Inside a message of Aider's that has several lines, of which only the first is quoted. */
  let isOpen = false;
  for (const line of chat.split("\n")) {
    const last = blocks.at(-1);
    const isClosed = !isMarked || line.endsWith("  ");
    const isQuote = /^>( |$)/.test(line);
    const followsBlank = last?.lines.at(-1) === "";
    const followsAider = last?.from === "aider" && !followsBlank;
    const isOutput: boolean = isOpen ||
      (isQuote && (isClosed || followsAider || !last || line.startsWith("> Tokens: ")));
    const from = isOutput ? "aider" : /^####( |$)/.test(line) && isClosed ? "user" : "model";
    const text = from === "model"
      ? line
      : (isOpen ? line : line.replace(/^(>|####) ?/, "")).replace(/ {2}$/, "");
    isOpen = isOutput && !isClosed;
    if (line === "" && last) last.lines.push("");
    else if (last?.from === from && !(from === "user" && followsBlank)) {
      last.lines.push(text);
    } else if (line !== "") blocks.push({ from, lines: [text] });
  }
  return blocks.map(({ from, lines }) => ({ from, text: lines.join("\n").trim() }));
}

function readChat(started: string, chat: string): Trajectory[] {
  const run = new RunBuilder();
  const isMarked = /^(>|####) .* {2}$/m.test(chat);
  if (!isMarked) {
    run.warn("its trailing spaces were stripped, so some of Aider's output may be taken for the model's");
  }
  const blocks = blocksOf(chat, isMarked);
  const steps: StepDraft[] = [];
  let model: string | undefined;
  for (const [place, { from, text }] of blocks.entries()) {
    if (from === "user") steps.push({ role: "user", text, injected: /^[/!]/.test(text) });
    if (from === "model") {
      const next = blocks[place + 1];
      steps.push(...replyOf(text, next?.from === "aider" ? next.text : "", model));
    }
    if (from !== "aider") continue;
    model = text.match(/^(?:Main model|Models?): (\S+)/m)?.[1] ?? model;
    steps.push(...outputOf(place === 0 ? text.match(SETTINGS)?.join("\n") ?? "" : text, model));
  }
  if (!blocks.some(({ from }) => from === "user")) return [];
  if (steps[0]) steps[0].end = asTime(started);
  const version = chat.match(/^> Aider v(\S+)/m)?.[1];
  return runOfSession(run, [{ steps }], {
    id: started.replace(" ", "T"),
    idScope: "aider",
    format: "aider",
    stated: { version },
  });
}

function outputOf(text: string, model?: string): StepDraft[] {
  const failedCall = text.match(FAILED_CALL)?.[0];
  if (failedCall) return [{ role: "assistant", model, error: failedCall }];
  const rest = text.split(COMPLAINT)[0].replace(REPORT, "").replace(/^Applied edit to .*\n?/gm, "").trim();
  const check = text.match(FAILED_CHECK)?.[1];
  return rest
    ? [{ role: "span", name: "aider", text: rest, error: check && `The ${check} command failed.` }]
    : [];
}

/** The reply, and a result for each edit in it that Aider's `output` says was tried. */
function replyOf(text: string, output: string, model?: string): StepDraft[] {
  const count = (label: string) => {
    const [, digits, thousands] = output.match(new RegExp(`^Tokens: .*?([\\d.,]+)(k?) ${label}`, "m")) ?? [];
    return digits && Math.round(Number(digits.replaceAll(",", "")) * (thousands ? 1000 : 1));
  };
  const complaint = output.includes(COMPLAINT) ? output.slice(output.indexOf(COMPLAINT)) : undefined;
  const applied = new Set(Array.from(output.matchAll(/^Applied edit to (.+)/gm), ([, path]) => path));
  const written = complaint || applied.size > 0 ? editsIn(text) : [];
  // The other edit formats are known only by the files that they changed.
  const edits: Partial<Edit>[] = written.length > 0
    ? written
    : complaint
    ? [{}]
    : [...applied].map((path) => ({ path }));
  const results = edits.map(({ path, search }) => {
    const wasSpared = complaint?.includes("failed to match") &&
      !complaint.includes(`SEARCH\n${search}=======`);
    const failed = complaint !== undefined && !wasSpared;
    return toolResult("", failed ? complaint : `Applied edit to ${path}`, { failed });
  });
  const [input, cacheRead, cacheWrite] = ["sent", "cache hit", "cache write"].map(count);
  return [{
    role: "assistant",
    text,
    model,
    toolCalls: edits.map((edit) => ({ ...toolCall("", "edit", edit), inText: true })),
    usage: usageOf({ input, output: count("received"), cacheRead, cacheWrite }),
    cost: knownCost(Number(output.match(/Cost: \$([\d.]+) message/)?.[1])),
  }, ...results];
}

interface Edit {
  path: string;
  search: string;
  replace: string;
}

/** The SEARCH/REPLACE blocks of a reply. Each follows its file's name, or is for the file of the one before it. */
function editsIn(reply: string): Edit[] {
  const [opening, ...pieces] = reply.split(/^<{5,9} SEARCH>?[ \t]*\n/m);
  let before = opening;
  let path = "";
  return pieces.map((piece) => {
    const [body, after = ""] = piece.split(/^>{5,9} REPLACE/m);
    const [search, replace = ""] = body.split(/^={5,9}[ \t]*\n/m);
    const named = before.split("\n").slice(-4).findLast((line) => /^[^\s`]\S*$/.test(line.trim()));
    path = named?.trim().replace(/^\*+|[*:]+$/g, "") ?? path;
    before = after;
    return { path, search, replace };
  });
}
