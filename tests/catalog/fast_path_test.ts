import assert from "node:assert/strict";
import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { builtinMotifs, listRuns, loadTrajectories, scanMotif } from "../../mod.ts";
import { hindcast, root } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { shared, testNeeding } from "../support/needs.ts";
import { ClaudeLog, smallSession } from "./claude_log.ts";

testNeeding("shared", "paths and loaded runs give the same list and scan of every real log", async () => {
  const folder = join(shared, "corpus", "traces");
  using project = tempFolder({ ".hindcast/config.yaml": "" });
  const options = { cwd: project.path };
  const runs = await loadTrajectories(folder, options);
  assert.deepEqual(await listRuns(folder, options), await listRuns(runs));
  assert.deepEqual(await scanMotif(folder, builtinMotifs, options), await scanMotif(runs));
});

/** Waits until a file is old enough for the index to trust its time. */
function settled(path) {
  return new Promise((resolve) => setTimeout(resolve, statSync(path).ctimeMs % 1000 < 1 ? 2100 : 50));
}

/** Enough files for workers and an index, all old enough to be trusted. */
async function manyLogs(amount = 600) {
  const files = Array.from(
    { length: amount },
    (_, index) => [`logs/s${index}.jsonl`, String(smallSession(`s${index}`))],
  );
  const folder = tempFolder({
    ...Object.fromEntries(files),
    "logs/notes.txt": "Notes",
    ".hindcast/config.yaml": "",
  });
  await settled(folder.at("logs/notes.txt"));
  return folder;
}

async function filesRead(work) {
  let read = 0;
  const result = await work(({ total }) => read = total);
  return { read, result };
}

Deno.test("workers and the index give what a plain load gives, and are never stale", async () => {
  using folder = await manyLogs();
  const cwd = folder.path;
  const check = async (expectedReads) => {
    const runs = await loadTrajectories("logs", { cwd });
    const list = await filesRead((onProgress) => listRuns("logs", { cwd, onProgress }));
    assert.deepEqual(list.result, await listRuns(runs));
    assert.deepEqual(await scanMotif("logs", undefined, { cwd }), await scanMotif(runs, undefined, { cwd }));
    assert.ok(expectedReads(list.read), `read ${list.read} files`);
  };
  await check((read) => read === 601);
  await check((read) => read < 60);

  const grown = new ClaudeLog("s1").user("Again");
  for (let call = 0; call < 5; call++) {
    grown.call(`g${call}`, `c${call}`, "Bash", { command: "make" }).result(`c${call}`, "Error", {
      failed: true,
    });
  }
  Deno.writeTextFileSync(folder.at("logs/s1.jsonl"), String(grown), { append: true });
  // The same size and modification time, as some tools leave them.
  const { mtime } = Deno.statSync(folder.at("logs/s2.jsonl"));
  folder.write(
    "logs/s2.jsonl",
    Deno.readTextFileSync(folder.at("logs/s2.jsonl")).replace("Fix the", "Cut the"),
  );
  Deno.utimeSync(folder.at("logs/s2.jsonl"), mtime, mtime);
  Deno.removeSync(folder.at("logs/s3.jsonl"));
  await check((read) => read >= 2 && read < 60);

  folder.write(".hindcast/config.yaml", "disabledMotifs: [unchanged-retry]");
  const { motifs } = await scanMotif("logs", undefined, { cwd });
  assert.ok(!motifs.some(({ name }) => name === "unchanged-retry"));

  for (const name of readdirSync(folder.at(".hindcast/cache"))) {
    folder.write(`.hindcast/cache/${name}`, '{"key":');
  }
  await check((read) => read === 600);
});

Deno.test("a motif of one's own shares the cores and the index, and a change to its folder is seen", async () => {
  using folder = await manyLogs();
  const cwd = folder.path;
  folder.write(".hindcast/motifs/declared/motif.yaml", "description: Asks\nmatch: { role: user }");
  folder.write(
    ".hindcast/motifs/own/motif.ts",
    `import { role } from "./role.ts";
    export default {
      description: "Has a role",
      detect(step, past) {
        if (step.index === 0 && past.task === "Odd") throw new Error("Too odd");
        if (step.index === 0) console.log("Seen");
        return step.role === role && \`costs \${step.cost}\`;
      },
    };`,
  );
  folder.write("logs/odd.jsonl", String(new ClaudeLog("odd").user("Odd").user("Odd")));
  const motifs = ["own", "declared", "repeated-call"];
  const scan = async () => {
    await settled(folder.at(".hindcast/motifs/own/role.ts"));
    const printed = [];
    const onLog = (line) => printed.push(line);
    return {
      ...await filesRead((onProgress) => scanMotif("logs", motifs, { cwd, onProgress, onLog })),
      printed,
    };
  };
  const runs = await loadTrajectories("logs", { cwd });
  for (const role of ["assistant", "tool"]) {
    folder.write(".hindcast/motifs/own/role.ts", `export const role = "${role}";`);
    const [first, again] = [await scan(), await scan()];
    assert.equal(first.read, 602);
    assert.ok(first.printed.length >= 200 && first.printed.every((line) => line === "own: Seen"));
    assert.deepEqual(first.result, await scanMotif(runs, motifs, { cwd }));
    const { step, note } = first.result.hits.find(({ motif, trajectory }) =>
      motif === "own" && trajectory === "s0"
    );
    const hit = runs.find(({ id }) => id === "s0").steps[step];
    assert.deepEqual([hit.role, note], [role, `costs ${hit.cost}`]);
    assert.deepEqual(first.result.errors.map(({ trajectory }) => trajectory), ["odd"]);
    assert.deepEqual(again.result, first.result);
    assert.ok(again.read < 60, `read ${again.read} files`);
  }

  folder.write(".hindcast/motifs/declared/motif.yaml", "description: Asks\nmatch: { role: system }");
  assert.ok(!(await scan()).result.hits.some(({ motif }) => motif === "declared"));
});

Deno.test("the index notices a renamed folder inside a motif's own", async () => {
  using folder = await manyLogs(100);
  const own = (path) => `.hindcast/motifs/own/${path}`;
  folder.write(own("off/word.txt"), "Any");
  folder.write(
    own("motif.ts"),
    `const isOn = [...Deno.readDirSync(".")].some(({ name }) => name === "on");
    export default { description: "Is on", detect: (step) => isOn && step.index === 0 };`,
  );
  await settled(folder.at(own("motif.ts")));
  const hits = async () => (await scanMotif("logs", "own", { cwd: folder.path })).hits.length;
  assert.equal(await hits(), 0);
  Deno.renameSync(folder.at(own("off")), folder.at(own("on")));
  assert.ok(await hits() >= 100);
});

Deno.test("a log that grows is priced from the index, for a model that it knows or not", async () => {
  using folder = await manyLogs(100);
  const cwd = folder.path;
  await listRuns("logs", { cwd });
  const grown = new ClaudeLog("s1").reply("known", "Yes").reply("new", "No", {}, "claude-haiku-4-5");
  Deno.writeTextFileSync(folder.at("logs/s1.jsonl"), String(grown), { append: true });
  assert.deepEqual(await listRuns("logs", { cwd }), await listRuns(await loadTrajectories("logs", { cwd })));
});

Deno.test("two lists at once agree, and leave nothing among the logs", async () => {
  using folder = await manyLogs(100);
  Deno.removeSync(folder.at(".hindcast"), { recursive: true });
  using home = tempFolder();
  const { stdout: info } = await new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).output();
  const env = { XDG_CACHE_HOME: home.path, DENO_DIR: JSON.parse(new TextDecoder().decode(info)).denoDir };
  const before = readdirSync(folder.path, { recursive: true });
  const list = () => hindcast(["ls", ".", "--json"], { cwd: folder.at("logs"), env });
  const [first, second] = await Promise.all([list(), list()]);
  assert.equal(JSON.parse(first.stdout).runs.length, 100);
  assert.equal(second.stdout, first.stdout);
  assert.deepEqual(readdirSync(folder.path, { recursive: true }), before);
  assert.equal(readdirSync(home.at("hindcast")).length, 1);

  env.XDG_CACHE_HOME = folder.at("logs/notes.txt");
  assert.deepEqual(await list(), first, "a cache that cannot be written costs only time");
});

Deno.test("in a checkout, a change to the reader of run files or to the sandbox outdates the index", async () => {
  using copy = tempFolder();
  for (const name of ["lib", "motifs"]) cpSync(`${root}/${name}`, copy.at(name), { recursive: true });
  const { codeStamp } = await import(pathToFileURL(copy.at("lib/catalog/jobs/code_stamp.ts")).href);
  for (const [at, file] of ["lib/store/run_file/reader.ts", "lib/isolate/sandbox.ts"].entries()) {
    const [before, later] = [codeStamp(), new Date(Date.now() + (at + 1) * 60_000)];
    Deno.utimeSync(copy.at(file), later, later);
    assert.notEqual(codeStamp(), before, file);
  }
});
