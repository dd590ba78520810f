// Logs of coding agents. Those in `fixtures/agents` are what the programs wrote against a scripted model, with long
// texts cut. Its nth call reports 1000 + 100n input tokens, 400 of them cached, and 20 + n output tokens.
// Goose and Cursor could not be run, so their logs are made up here in the documented shapes.

import { Buffer } from "node:buffer";
import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { root } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";

export const question = "How many lines has notes.txt?";
export const fixturePath = (name) => join(root, "tests/fixtures/agents", name);
export const fixture = (name) => Deno.readTextFileSync(fixturePath(name));
export const linesOf = (name) => fixture(name).trim().split("\n").map((line) => JSON.parse(line));

/** The files below a folder of fixtures, moved to `to`. */
export function fixturesIn(folder, to) {
  const entries = readdirSync(fixturePath(folder), { recursive: true, withFileTypes: true });
  return Object.fromEntries(
    entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => {
      const path = relative(fixturePath(folder), join(parentPath, name));
      return [join(to, path), fixture(join(folder, path))];
    }),
  );
}

/** The tokens that the scripted model reported for these calls. */
export function tokensOf(...calls) {
  const sum = (count) => calls.reduce((total, call) => total + count(call), 0);
  return {
    input: sum((call) => 1000 + 100 * call),
    output: sum((call) => 20 + call),
    cacheRead: sum(() => 400),
  };
}

export const range = (first, last) => Array.from({ length: last - first + 1 }, (_, at) => first + at);

/** The bytes of a database made by `sql`, with `rows` added by table. */
export function database(sql, rows = {}) {
  using folder = tempFolder();
  const made = new DatabaseSync(folder.at("made.db"));
  made.exec(`pragma synchronous = off; ${sql}`);
  const cell = (value) =>
    typeof value === "object" && value && !(value instanceof Uint8Array) ? JSON.stringify(value) : value;
  for (const [table, some] of Object.entries(rows)) {
    for (const row of some) {
      made.prepare(`insert into ${table} values (${row.map(() => "?")})`).run(...row.map(cell));
    }
  }
  made.close();
  return Deno.readFileSync(folder.at("made.db"));
}

export const openCodeFiles = (to) =>
  Object.fromEntries(
    linesOf("opencode/files.jsonl").map(([path, value]) => [join(to, path), JSON.stringify(value)]),
  );

export function gooseMessages(withUsage) {
  const message = (role, content, metadata = {}) => ({ role, content, metadata });
  const usage = (call) =>
    withUsage
      ? { usage: { inputTokens: 1000 + 100 * call, outputTokens: 20 + call, cacheReadTokens: 400 } }
      : {};
  const request = (id, command) => ({
    type: "toolRequest",
    id,
    toolCall: { status: "success", value: { name: "developer__shell", arguments: { command } } },
  });
  const shown = (audience) => ({ type: "text", text: "notes.txt", annotations: { audience: [audience] } });
  const response = (id, toolResult) => message("user", [{ type: "toolResponse", id, toolResult }]);
  return [
    message("user", [{ type: "text", text: question }]),
    message("user", [{ type: "text", text: "<turn-context/>" }], { userVisible: false }),
    message("assistant", [{ type: "text", text: "I will look." }]),
    message("assistant", [request("a", "ls")], usage(1)),
    response("a", { status: "success", value: [shown("assistant"), shown("user")] }),
    message("assistant", [request("b", "cat gone"), request("c", "wc")], usage(2)),
    response("b", {
      status: "success",
      value: { content: [{ type: "text", text: "No file" }], isError: true },
    }),
    response("c", { status: "error", error: "Timed out" }),
    message("assistant", [{ type: "systemNotification", msg: "Thinking" }]),
    message("assistant", [{ type: "text", text: "It has 2." }], usage(3)),
  ].map((each, place) => ({ id: `msg_${place}`, created: 1790000000 + place, ...each }));
}

export function gooseDatabase(cwd) {
  const rows = (session, messages) =>
    messages.map((
      { id, role, content, created, metadata },
    ) => [null, session + id, session, role, content, created, metadata]);
  const session = (id, folder) => [id, folder, "user", "2026-09-21", "2026-09-21", { model_name: "gpt-4o" }];
  return database(
    `create table schema_version (version);
     create table sessions (id, working_dir, session_type, created_at, updated_at, model_config_json);
     create table messages (id integer primary key, message_id, session_id, role, content_json, created_timestamp,
       metadata_json)`,
    {
      sessions: [session("20260921_1", cwd), session("20260921_2", "/elsewhere"), session("20260921_3", cwd)],
      messages: [...rows("20260921_1", gooseMessages(true)), ...rows("20260921_2", gooseMessages(true))],
    },
  );
}

export const cursorTranscript = [
  {
    role: "user",
    message: { content: [{ type: "text", text: `<user_query>\n${question}\n</user_query>` }] },
  },
  {
    role: "assistant",
    message: { content: [{ type: "tool_use", name: "Shell", input: { command: "cat gone" } }] },
  },
  { role: "assistant", message: { content: [{ type: "text", text: "I cannot tell." }] } },
  { type: "turn_ended", status: "success" },
];

/** A chat whose first two messages were summarized away. */
export function cursorChat(agentId) {
  const call = { toolCallId: "a", toolName: "Shell" };
  const messages = [
    { role: "user", content: "<user_info>linux</user_info>" },
    { role: "user", content: [{ type: "text", text: `<user_query>${question}</user_query>` }] },
    { role: "assistant", content: [{ type: "tool-call", ...call, args: { command: "cat gone" } }] },
    { role: "tool", content: [{ type: "tool-result", ...call, result: "Exit code: 1" }] },
    { role: "assistant", content: [{ type: "text", text: "I cannot tell." }] },
  ].map((message) => Buffer.from(JSON.stringify(message)));
  const id = (place) => Buffer.alloc(32, place);
  const list = (tag, ...places) => places.flatMap((place) => [tag, 32, ...id(place)]);
  const archive = Uint8Array.from(list(0x0a, 0, 1));
  const record = Uint8Array.from([0x50, 0x96, 0x01, ...list(0x0a, 2, 3, 4), ...list(0x6a, 5)]);
  const meta = { agentId, latestRootBlobId: id(6).toString("hex"), createdAt: 1790000000000 };
  return database("create table blobs (id, data); create table meta (key, value)", {
    blobs: [...messages, archive, record].map((data, place) => [id(place).toString("hex"), data]),
    meta: [["0", Buffer.from(JSON.stringify(meta)).toString("hex")]],
  });
}

/** The editor's database, with the same chat under each id, in the folder that the id is mapped to. */
export function cursorEditor(folders) {
  const tool = {
    toolCallId: "a",
    name: "run_terminal_cmd",
    status: "completed",
    rawArgs: '{"command":"cat gone"}',
  };
  const bubbles = [
    { type: 1, text: question },
    { type: 2, text: "", thinking: { text: "Look first." } },
    { type: 2, text: "", toolFormerData: { ...tool, result: '{"output":"No file","exitCodeV2":1}' } },
    { type: 2, text: "I cannot tell.", tokenCount: { inputTokens: 1100, outputTokens: 21 } },
  ];
  const rows = Object.entries(folders).flatMap(([id, fsPath]) => [
    [`composerData:${id}`, {
      createdAt: 1790000000000,
      fullConversationHeadersOnly: bubbles.map((_, bubbleId) => ({ bubbleId })),
      workspaceIdentifier: fsPath && { uri: { fsPath } },
    }],
    ...bubbles.map((bubble, place) => [`bubbleId:${id}:${place}`, bubble]),
  ]);
  return database("create table cursorDiskKV (key text unique, value blob)", {
    cursorDiskKV: [...rows, ["composerData:draft", null]],
  });
}
