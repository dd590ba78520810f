// Runs the shell blocks of the tutorial and the how-to pages, as a reader would type them.

import assert from "node:assert/strict";
import { chmodSync, cpSync, existsSync, readFileSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { loadTrajectories } from "../../mod.ts";
import { cliCommand, root } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { python, testNeeding } from "../support/needs.ts";
import { pages } from "./pages.ts";
import { newUser, serving, succeed } from "./support.ts";

/** Gives what the page's commands print. A server gets any free port in place of the page's. */
async function follow(name, cwd, variables = {}) {
  const launcher = `#!/bin/sh\nexec ${cliCommand.map((word) => `'${word}'`).join(" ")} "$@"\n`;
  using home = tempFolder({ "bin/hindcast": launcher });
  chmodSync(home.at("bin/hindcast"), 0o755);
  const user = newUser(home.path);
  const PATH = [home.at("bin"), ...python ? [dirname(python)] : [], user.PATH].join(delimiter);
  const options = { cwd, env: { ...user, PATH, ...variables } };

  const blocks = pages.find(({ path }) => path === `docs/${name}.md`).tokens
    .filter(({ type, lang }) => type === "code" && lang === "sh").map(({ text }) => text);
  const start = blocks[0].endsWith(" &") ? blocks.shift().slice(0, -2) : undefined;
  const port = start?.match(/\d{4}/)[0];
  await using server = start && await serving(["bash", "-c", `exec ${start.replace(port, "0")}`], options);
  const script = blocks.join("\n").replaceAll(`127.0.0.1:${port}`, server && new URL(server.url).host);
  return await succeed(["bash", "-ec", `exec 2>&1\n${script}`], options);
}

testNeeding(["python", "git"], "the tutorial leads from a failing suite to a fix and a gate", async () => {
  using folder = tempFolder();
  cpSync(`${root}examples`, folder.at("clone/examples"), { recursive: true });
  const printed = await follow("tutorial", folder.at("clone"));
  assert.match(printed, /1\. Passes the wrong amount to refund, having skipped get_order/);
  assert.match(printed, /\+ Get the facts with `get_order` before you act or answer\./);
  assert.match(printed, /Wrote \S+ to agent\.py[^]*30\/30[^]*Success fell[^]*The gate is closed/);
});

testNeeding("bash", "the page for those who have logs finds causes, and writes a report", async () => {
  const runs = await loadTrajectories(`${root}notebooks/runs/scripted-1`);
  const rows = runs.map(({ id, outcome, taskId }) => `${id},${outcome.success},${taskId}\n`);
  using folder = tempFolder({ "labels.csv": `run,outcome,task\n${rows.join("")}` });
  cpSync(`${root}notebooks/runs/scripted-1`, folder.at("logs"), { recursive: true });
  cpSync(`${root}notebooks/runs/scripted-2`, folder.at("logs-after"), { recursive: true });
  assert.match(await follow("start-from-logs", folder.path), /causes? explains?[^]*edit_file/);
  for (const made of ["findings.html", "hindcast.ipynb", ".hindcast/motifs"]) {
    assert.ok(existsSync(folder.at(made)), made);
  }
});

testNeeding("bash", "the page for a coding agent reads its sessions, and calls no model", async () => {
  using folder = tempFolder();
  const line = (type, content) =>
    JSON.stringify({
      type,
      uuid: type,
      parentUuid: type === "user" ? null : "user",
      sessionId: "s",
      cwd: folder.path,
      message: { role: type, content },
    });
  folder.write(
    `claude/projects/${folder.path.replace(/\W|_/g, "-")}/s.jsonl`,
    `${line("user", "Fix the login.")}\n${line("assistant", [{ type: "text", text: "It is fixed." }])}\n`,
  );
  const printed = await follow("start-from-a-coding-agent", folder.path, {
    CLAUDE_CONFIG_DIR: folder.at("claude"),
  });
  assert.match(printed, /Fix the login[^]*dry run/i);
  assert.ok(existsSync(folder.at(".claude/skills/hindcast/SKILL.md")));
});

testNeeding(["python", "curl"], "the page for production turns a failed trace into a suite", async () => {
  const TRACE_ID = "ab".repeat(16);
  const attribute = (key, stringValue) => ({ key, value: { stringValue } });
  const said = (role, content) => JSON.stringify([{ role, parts: [{ type: "text", content }] }]);
  const span = {
    traceId: TRACE_ID,
    spanId: "cd".repeat(8),
    name: "chat",
    startTimeUnixNano: `${Date.now()}000000`,
    endTimeUnixNano: `${Date.now() + 1}000000`,
    attributes: [
      attribute("gen_ai.operation.name", "chat"),
      attribute("gen_ai.input.messages", said("user", "Refund order 7.")),
      attribute("gen_ai.output.messages", said("assistant", "I refunded order 8.")),
    ],
  };
  using folder = tempFolder({
    "trace.json": { resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] },
    "service.py": `import os, urllib.request as web
url = os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"] + "/v1/traces"
web.urlopen(web.Request(url, open("trace.json", "rb").read(), {"content-type": "application/json"}))`,
  });
  await using slack = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response());
  const SLACK_WEBHOOK = `http://127.0.0.1:${slack.addr.port}`;
  assert.match(await follow("start-in-production", folder.path, { TRACE_ID, SLACK_WEBHOOK }), /Wrong refund/);
  assert.match(readFileSync(folder.at("incidents.yaml"), "utf8"), /Refund order 7/);
});
