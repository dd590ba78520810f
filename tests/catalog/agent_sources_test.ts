import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { pathToFileURL } from "node:url";
import {
  cursorChat,
  cursorEditor,
  cursorTranscript,
  database,
  fixture,
  fixturesIn,
  gooseDatabase,
  openCodeFiles,
} from "../formats/agent_logs.ts";
import { jsonl } from "../formats/support.ts";
import { cliCommand } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";

/** A home in which every agent has worked on the project. */
function homeOf(project) {
  const dashed = project.replace(/[^a-zA-Z0-9]/g, "-");
  const moved = (text) => typeof text === "string" ? text.replaceAll("/project", project) : text;
  const transcripts = `.cursor/projects/${
    dashed.replace(/-+/g, "-").replace(/^-|-$/g, "")
  }/agent-transcripts`;
  const editor = Deno.build.os === "darwin"
    ? "Library/Application Support/Cursor/User"
    : ".config/Cursor/User";
  const texts = {
    ...fixturesIn("pi/sessions", `.pi/agent/sessions/--${project.slice(1).replaceAll("/", "-")}--`),
    ...fixturesIn("qwen/project", `.qwen/projects/${dashed}`),
    ...fixturesIn("cline", ".cline/data"),
    ...openCodeFiles(".local/share/opencode"),
    ".copilot/session-state/here/events.jsonl": fixture("copilot/events.jsonl"),
  };
  return tempFolder({
    ...Object.fromEntries(Object.entries(texts).map(([path, text]) => [path, moved(text)])),
    ".copilot/session-state/elsewhere.jsonl": fixture("copilot/older_events.jsonl"),
    // The sessions of version 2 are the newest, and belong to another project.
    ".local/share/opencode/opencode.db": database(
      moved(fixture("opencode/v1.sql")) + fixture("opencode/v2.sql"),
    ),
    ".local/share/goose/sessions/sessions.db": gooseDatabase(project),
    [`.cursor/chats/${createHash("md5").update(project).digest("hex")}/chat/store.db`]: cursorChat("chat"),
    ...Object.fromEntries(
      ["chat", "known", "lone"].map((id) => [`${transcripts}/${id}/${id}.jsonl`, jsonl(cursorTranscript)]),
    ),
    [`${editor}/globalStorage/state.vscdb`]: cursorEditor({
      known: undefined,
      listed: undefined,
      stated: project,
      other: "/elsewhere",
    }),
    [`${editor}/workspaceStorage/1/workspace.json`]: { folder: pathToFileURL(project).href },
    [`${editor}/workspaceStorage/1/state.vscdb`]: database("create table ItemTable (key, value)", {
      ItemTable: [["composer.composerData", { allComposers: [{ composerId: "listed" }] }]],
    }),
  });
}

/** The environment is empty, so that no variable leads to a real agent's logs. */
async function list(home, cwd, ...names) {
  const [command, ...args] = [...cliCommand, "ls", ...names, "--json"];
  const info = await new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).output();
  const env = { HOME: home.path, DENO_DIR: JSON.parse(new TextDecoder().decode(info.stdout)).denoDir };
  const { stdout, stderr } = await new Deno.Command(command, { args, cwd, env, clearEnv: true }).output();
  const [listed, error] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  return { error, ...listed && JSON.parse(listed) };
}

const ignore = Deno.build.os === "windows";

Deno.test("agents: names every agent's logs of this project, each once", { ignore }, async () => {
  using project = tempFolder({ "src/main.ts": "", ".aider.chat.history.md": fixture("aider/history.md") });
  using home = homeOf(project.path);
  const { runs, skipped } = await list(home, project.at("src"), "agents:");
  const byFormat = Object.entries(Object.groupBy(runs, ({ format }) => format));
  assert.deepEqual(Object.fromEntries(byFormat.map(([format, { length }]) => [format, length])), {
    "aider": 2,
    "cline": 2,
    "copilot-cli": 1,
    "cursor": 4,
    "cursor-transcript": 1,
    "goose": 1,
    "opencode": 3,
    "pi": 2,
    "qwen-code": 1,
  });
  assert.deepEqual(skipped, []);

  // The files of OpenCode 1.1 hold the latest session of this project, though the database was written after them.
  const last = await list(
    home,
    project.path,
    "opencode:last",
    "aider:last",
    "goose:2026",
    "qwen:c5",
    "pi:01a2d7cd",
  );
  assert.deepEqual(last.runs.map(({ id }) => id.slice(0, 16)).sort(), [
    "01a2d7cd-0c33-74",
    "20260921_1",
    "2027-01-02T19:10",
    "c543ab30-6dca-43",
    "ses_d282b43f5ffe",
  ]);
  assert.ok(last.runs.some(({ id }) => id === "2027-01-02T19:10:53"));

  home.write(".local/share/goose/sessions/sessions.db", gooseDatabase(project.path).subarray(0, 5000));
  const damaged = await list(home, project.path, "agents:");
  assert.equal(damaged.runs.length, runs.length - 1);
  assert.match(damaged.skipped[0].reason, /sessions\.db: .*malformed/);
});

Deno.test("with no logs, agents: says whose it looked for", { ignore }, async () => {
  using empty = tempFolder();
  assert.match(
    (await list(empty, empty.path, "agents:")).error,
    /No coding agent has logs of .* Claude Code, Codex/,
  );
  assert.match(
    (await list(empty, empty.path, "opencode:last")).error,
    /OpenCode has no logs of .*share.opencode/,
  );
});
