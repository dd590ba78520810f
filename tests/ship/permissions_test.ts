import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { startScriptedModel } from "../../examples/scripted_model.ts";
import { tasks } from "../../examples/tasks.ts";
import { root } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { pages } from "./pages.ts";
import { attempt, certificates, diagnoseOverMcp, newUser, oneCallAgent, serving, stuck } from "./support.ts";

const cli = `${root}cli.ts`;
const files = {
  "logs/stuck.json": {
    messages: [
      { role: "system", content: "Be quick." },
      { role: "user", content: tasks[0].request },
      ...stuck.slice(1),
    ],
    tools: [{ type: "function", function: { name: "search", parameters: { type: "object" } } }],
  },
  "always.ts": 'export default { description: "Always fires", detect: () => true };',
  "analyse.js": `import * as hc from "${pathToFileURL(`${root}mod.ts`)}";
    const run = await hc.loadTrajectory("logs/stuck.json");
    console.log((await hc.scanMotif(run)).kind, (await hc.diagnose(run)).kind, (await hc.diffDecisions(run, run)).material);`,
  "agent.js": `import { openRecorder } from "${pathToFileURL(`${root}record.ts`)}";
    const recorder = openRecorder();
    recorder.decision({ name: "route", options: ["a"], chosen: "a" });
    await recorder.close();
    console.log([...Deno.readDirSync(".hindcast/runs")].length, "saved");`,
};
const model = ["--model", "openai:scripted-1"];

/** For each row of the page, by how it starts: what to run, and what that prints when it works. */
const uses = {
  "Load, scan": [["--config", `${root}deno.json`, "analyse.js"], /^scan diagnosis false/],
  "Read runs": [[cli, "scan", "logs"], /unchanged-retry/],
  "Read a coding": [[cli, "ls", "claude:"], /Mend the build/],
  "Write files": [[cli, "report", "logs", "-o", "report.html"], /Wrote/],
  "Run your own": [[cli, "motif", "scan", "./always.ts", "logs"], /11 hits/],
  "Call a model": [[cli, "replay", "logs/stuck.json", "--step", "2", ...model], /list_files/],
  "Test fixes": [
    [
      cli,
      "experiment",
      "logs",
      "--motif",
      "unchanged-retry",
      "--hint",
      "Stop.",
      "--max-calls",
      "4",
      ...model,
    ],
    /Samples are in/,
  ],
  "Record in": [["agent.js"], /1 saved/],
  "Record by": [
    [cli, "run", "--intercept", "--", "deno", "eval", "--no-config", oneCallAgent],
    /Recorded 1 call/,
  ],
  "Record a": [[cli, "run", "--", "deno", "eval", "--no-config", oneCallAgent], /Recorded 1 call/],
};

const rows = pages.find(({ path }) => path === "docs/permissions.md").tokens
  .find(({ type }) => type === "table").rows.map((
    [use, flags],
  ) => [use.text, flags.tokens[0].text.split(" ")]);

/** A project with logs, its user, and the command line that runs with some flags of the page. */
function setting(baseUrl) {
  const stack = new DisposableStack();
  const [home, folder] = [stack.use(tempFolder()), stack.use(tempFolder(files))];
  // With no top of a repository in reach, the search for the project's files must stop by itself.
  Deno.removeSync(folder.at(".git"));
  home.write(`.claude/projects/${folder.path.replace(/\W|_/g, "-")}/a.jsonl`, {
    type: "user",
    uuid: "1",
    parentUuid: null,
    sessionId: "a",
    message: { role: "user", content: "Mend the build." },
  });
  const env = {
    ...newUser(home.path),
    OPENAI_BASE_URL: baseUrl,
    OPENAI_API_KEY: "none",
    TASK: tasks[0].request,
  };
  const local = (flag) =>
    flag.replace(/\$(HOME|TMPDIR)/, home.path).replace("api.openai.com", "127.0.0.1").replace(
      "python",
      "deno",
    );
  return Object.assign(stack, {
    options: { cwd: folder.path, env },
    command: (
      flags,
      args,
    ) => [
      Deno.execPath(),
      "run",
      "--no-prompt",
      `-R=${[root, ...Object.values(certificates)]}`,
      ...flags.map(local),
      ...args,
    ],
  });
}

async function works(title, flags, baseUrl) {
  using place = setting(baseUrl);
  if (title.startsWith("Browse")) {
    await using ui = await serving(place.command(flags, [cli, "ui", "logs", "--port", "0"]), place.options);
    return assert.match(await (await fetch(ui.url)).text(), /ignores quantities/);
  }
  if (title.startsWith("Serve")) {
    const [command, ...args] = place.command(flags, [cli, "mcp"]);
    return await diagnoseOverMcp({ command, args, ...place.options });
  }
  const [args, printed] = Object.entries(uses).find(([start]) => title.startsWith(start))[1];
  const { code, stdout, stderr } = await attempt(place.command(flags, args), place.options);
  assert.equal(code, 0, stderr);
  assert.match(stdout + stderr, printed);
}

for (const [title, flags] of rows) {
  Deno.test(`these permissions are enough, and none is spare: ${title}`, async () => {
    await using scripted = startScriptedModel();
    await works(title, flags, scripted.baseUrl);
    for (const spare of flags) {
      const fewer = flags.filter((flag) => flag !== spare);
      await assert.rejects(works(title, fewer, scripted.baseUrl), `It works without ${spare}.`);
    }
  });
}

Deno.test("a missing permission is named in one line", async () => {
  using place = setting("");
  for (const [flags, named] of [[["-E"], "read"], [["-R=."], "env"]]) {
    const { code, stderr } = await attempt(place.command(flags, [cli, "ls", "logs"]), place.options);
    assert.equal(code, 2);
    assert.match(stderr, new RegExp(`^error: .*--allow-${named}.*\\n$`));
  }
});

Deno.test("a format that may not be loaded is an error, and no log is skipped for it", async () => {
  using place = setting("");
  const script = `import { scanMotif } from "${pathToFileURL(`${root}mod.ts`)}"; await scanMotif("logs");`;
  Deno.writeTextFileSync(`${place.options.cwd}/scan.js`, script);
  const flags = ["--no-prompt", "-R=.", `--config=${root}deno.json`];
  const { code, stderr } = await attempt([Deno.execPath(), "run", ...flags, "scan.js"], place.options);
  assert.equal(code, 1);
  assert.match(stderr, /did not load: .*--allow-read/);
});
