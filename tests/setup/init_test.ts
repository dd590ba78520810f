import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { parse as parseToml } from "smol-toml";
import { checkSetup } from "../../lib/features/setup/check.ts";
import { init, uninstall } from "../../lib/features/setup/setup.ts";
import { listSkills } from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";

const SKILL = ".claude/skills/hindcast/SKILL.md";
const own = {
  ".vscode/mcp.json":
    '{\n  // my servers\n  "servers": {\n    "mine": {\n      "command": "x"\n    }\n  }\n}\n',
  ".codex/config.toml": '# my model\nmodel = "x"\n',
};
const changesOf = ({ files }) => Object.fromEntries(files.map(({ path, change }) => [path, change]));
const read = (folder, path) => Deno.readTextFileSync(folder.at(path));

Deno.test("init can be repeated, and uninstall leaves the project as it was", async () => {
  using folder = tempFolder(own);
  const options = { cwd: folder.path, agents: ["all"] };
  const first = await init(options);
  assert.deepEqual([first.files.length, new Set(Object.values(changesOf(first)))], [33, new Set(["added"])]);
  assert.equal(JSON.parse(read(folder, ".mcp.json")).mcpServers.hindcast.args.at(-1), "mcp");
  assert.equal(parseToml(read(folder, ".codex/config.toml")).mcp_servers.hindcast.args.at(-1), "mcp");
  assert.match(read(folder, ".vscode/mcp.json"), /my servers[^]*"mine"[^]*"hindcast"/);
  assert.deepEqual(new Set(Object.values(changesOf(await init(options)))), new Set(["unchanged"]));

  await uninstall(options);
  assert.deepEqual(readdirSync(folder.path).sort(), [".codex", ".git", ".vscode"]);
  for (const [path, text] of Object.entries(own)) assert.equal(read(folder, path), text);
});

Deno.test("skill ls finds what init installs for any agent, and shows identical copies as one row", async () => {
  using folder = tempFolder();
  const { files } = await init({ cwd: folder.path, agents: ["all"] });
  const installed = files.map(({ path }) => folder.at(path)).filter((path) => path.endsWith("SKILL.md"));
  const { skills } = await listSkills({ cwd: folder.path });
  assert.deepEqual(skills.map(({ path }) => path).sort(), installed.sort());

  folder.write(SKILL, `${read(folder, SKILL)}\nMy own line.`);
  const { stdout } = await hindcast(["skill", "ls"], { cwd: folder.path, env: { COLUMNS: "600" } });
  const rows = stdout.split("\n").filter((line) => /^\s*hindcast /.test(line));
  assert.deepEqual(rows.map((row) => row.match(/\.\w+(?=.skills)/g).join(" ")), [
    ".agents .cline .cursor .github .goose .opencode",
    ".claude",
  ]);
});

Deno.test("init and uninstall keep an edited skill, entry and config", async () => {
  using folder = tempFolder();
  const options = { cwd: folder.path, agents: ["Claude Code"] };
  await init(options);
  folder.write(SKILL, `${read(folder, SKILL)}\nOur own rule.\n`);
  folder.write(".mcp.json", read(folder, ".mcp.json").replace('"mcp"', '"mcp", "--budget", "20"'));
  folder.write(".hindcast/config.yaml", "# ours\nendpoints:\n  - A\n  - B\nmaxCalls: 5\n");
  const changes = changesOf(await init({ ...options, endpoints: ["C"], model: "openai:x" }));
  assert.deepEqual([changes[SKILL], changes[".mcp.json"]], ["kept", "kept"]);
  assert.equal(
    read(folder, ".hindcast/config.yaml"),
    '# ours\nendpoints: ["C"]\nmaxCalls: 5\nmodel: "openai:x"\n',
  );
  const kept = (await uninstall(options)).files.filter(({ change }) => change === "kept").map(({ path }) =>
    path
  );
  assert.deepEqual(kept, [".hindcast/config.yaml", SKILL, ".mcp.json"]);
  assert.ok(kept.every((path) => existsSync(folder.at(path))));
});

Deno.test("check finds an outdated skill and a bad config, and init mends the skill", async () => {
  using folder = tempFolder();
  const options = { cwd: folder.path, agents: ["claude"] };
  await init(options);
  const hash = createHash("sha256").update("An older skill.").digest("hex").slice(0, 12);
  folder.write(
    SKILL,
    `An older skill.\r\n\r\n<!-- Written by hindcast init, which keeps any edit of yours. ${hash} -->\r\n`,
  );
  const { ok, findings } = await checkSetup(options);
  assert.deepEqual([ok, findings.filter(({ status }) => status === "broken").map(({ mend }) => mend)], [
    false,
    ["hindcast init --agent claude"],
  ]);
  assert.equal(changesOf(await init(options))[SKILL], "updated");

  folder.write(".hindcast/config.yaml", "version: 1\nmaxCalls: lots\n");
  const { code, stderr } = await hindcast(["check"], { cwd: folder.path });
  assert.deepEqual([code, /config\.yaml:2: maxCalls/.test(stderr)], [2, true]);
});

Deno.test("a broken file of the user's stops init before it writes anything", () => {
  using folder = tempFolder({ ".mcp.json": '{\n  "mcpServers": {\n    oops\n' });
  assert.throws(() => init({ cwd: folder.path, agents: ["claude"] }), /\.mcp\.json:3: /);
  assert.deepEqual(readdirSync(folder.path).sort(), [".git", ".mcp.json"]);
});

Deno.test("runs, motifs and annotations go only when named and confirmed", async () => {
  const files = [
    ".hindcast/runs/a.jsonl",
    ".hindcast/motifs/m/motif.yaml",
    ".hindcast/motifs/m/annotations.jsonl",
  ];
  using folder = tempFolder(Object.fromEntries(files.map((path) => [path, ""])));
  const after = async (...flags) => [
    (await hindcast(["uninstall", ...flags], { cwd: folder.path })).code,
    ...files.map((path) => existsSync(folder.at(path))),
  ];
  assert.deepEqual(await after("--yes"), [0, true, true, true]);
  assert.deepEqual(await after("--runs"), [2, true, true, true]);
  assert.deepEqual(await after("--runs", "--motifs", "--yes"), [0, false, false, true]);
});

Deno.test("with no agent named, init takes those in use, and later those that it set up", async () => {
  using folder = tempFolder({ "CLAUDE.md": "" });
  const options = { cwd: folder.path };
  assert.equal(changesOf(await init(options))[SKILL], "added");
  folder.write(".cursor/rules", "");
  assert.deepEqual(new Set(Object.values(changesOf(await init(options)))), new Set(["unchanged"]));
  assert.ok(".cursor/mcp.json" in changesOf(await init({ ...options, agents: ["VS Code cursor"] })));
});

Deno.test("init sets one threshold and keeps the others, and refuses a bad setting", async () => {
  using folder = tempFolder({ ".hindcast/config.yaml": "thresholds:\n  loop: 9\n" });
  const run = (...flags) => hindcast(["init", ...flags], { cwd: folder.path });
  await run("--threshold", "lowConfidence=0.2");
  assert.match((await run("--threshold", "lop=3")).stderr, /lop/);
  assert.match((await run("--model", "gpt-5")).stderr, /provider:model/);
  assert.equal(read(folder, ".hindcast/config.yaml"), 'thresholds: {"loop":9,"lowConfidence":0.2}\n');
});

Deno.test("a dry run names the same changes, and makes none", async () => {
  using folder = tempFolder({ ".hindcast/runs/a.jsonl": "" });
  for (const [action, own] of [[init, { agents: ["claude"] }], [uninstall, { remove: ["runs"] }]]) {
    const options = { cwd: folder.path, ...own };
    const before = readdirSync(folder.path, { recursive: true });
    const { files } = await action({ ...options, dryRun: true });
    assert.deepEqual(readdirSync(folder.path, { recursive: true }), before);
    assert.deepEqual((await action(options)).files, files);
  }
});

Deno.test("uninstall keeps a linked folder of skills, and minds no broken file that is not its own", async () => {
  using folder = tempFolder({
    ".agents/skills/ours/SKILL.md": "",
    ".claude/a": "",
    ".cursor/mcp.json": "{ oops",
  });
  symlinkSync(folder.at(".agents/skills"), folder.at(".claude/skills"), "junction");
  await init({ cwd: folder.path, agents: ["claude", "codex"] });
  await uninstall({ cwd: folder.path });
  assert.deepEqual(readdirSync(folder.at(".claude/skills")), ["ours"]);
  assert.ok(Deno.lstatSync(folder.at(".claude/skills")).isSymlink);
});
