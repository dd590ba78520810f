import assert from "node:assert/strict";
import { dirname } from "node:path";
import { joined, newNotebook } from "../../lib/features/notebook/file.ts";
import { cliCommand, hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { python, testNeeding } from "../support/needs.ts";
import { KEY, looping } from "./support.ts";

/** Runs `hindcast notebook` in a folder, and gives its result. */
async function notebook({ path: cwd }, ...args) {
  const { code, stdout, stderr } = await hindcast(["notebook", ...args, "--json"], { cwd });
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

const notebookOf = (...sources) => newNotebook(sources.map((source) => ["code", source]));
const codeCells = (path) =>
  JSON.parse(Deno.readTextFileSync(path)).cells.filter(({ cell_type }) => cell_type === "code");
const textsOf = ({ outputs }) =>
  outputs.map(({ text, data, evalue }) => joined(text ?? evalue ?? data["text/plain"]));

Deno.test("a starter notebook runs in the user's own folder, and every cell shows its result", async () => {
  using folder = tempFolder({ "logs/a.json": looping(), "logs/b.json": looping(), "package.json": {} });
  const options = { cwd: folder.path, env: { PATH: folder.at("nothing") } };
  const { stdout } = await hindcast(["notebook", "logs"], options);
  assert.match(stdout, /pip install jupyterlab\n +deno jupyter --install\n +jupyter lab hindcast.ipynb/);
  const { code, stderr } = await hindcast(["notebook", "run", "hindcast.ipynb"], options);
  assert.deepEqual([code, stderr], [0, ""]);
  for (const { outputs } of codeCells(folder.at("hindcast.ipynb"))) {
    assert.match(joined(outputs.at(-1).data["text/html"]), /class="hc"/);
  }
  assert.match((await hindcast(["notebook", "logs"], options)).stderr, /exists already/);
});

Deno.test("with nothing recorded yet, the starter notebook says how to record", async () => {
  using folder = tempFolder();
  const { path } = await notebook(folder);
  await notebook(folder, "run", path);
  assert.match(codeCells(path).flatMap(textsOf).join(), /No runs yet/);
});

Deno.test("a config that is there keeps its entries and comments", async () => {
  using folder = tempFolder({
    "run.json": looping(),
    "study/deno.jsonc": '{\n  // Mine.\n  "imports": { "a": "./a.ts" }\n}',
  });
  const { path, config } = await notebook(folder, "run.json", "--out", "study/one.ipynb");
  assert.match(Deno.readTextFileSync(config), /\/\/ Mine\.[^]*"a": "\.\/a\.ts"[^]*"@hindcast\/toolkit"/);
  assert.match(Deno.readTextFileSync(config), /"@hindcast\/toolkit\/signals": "file:.*\/signals\.ts"/);
  assert.match(joined(codeCells(path)[0].source), /loadTrajectories\("run.json", \{"cwd":".."\}\)/);
});

Deno.test("no output is lost or misplaced, a bar updates in place, and secrets are removed", async () => {
  const bar = `const transient = { display_id: "bar" };
    for (const [type, text] of [["display_data", "1 of 2"], ["update_display_data", "2 of 2"]]) {
      await Deno.jupyter.broadcast(type, { data: { "text/plain": text }, metadata: {}, transient });
    }`;
  const counting = Array.from({ length: 12 }, (_, at) => `console.log("a"); console.log("b"); ${at}`);
  using folder = tempFolder({ "n.ipynb": notebookOf(...counting, bar, `console.log("${KEY}")`) });
  assert.equal((await notebook(folder, "run", "n.ipynb")).outputs, 26);
  const expected = [...counting.map((_, at) => ["a\nb\n", `${at}`]), ["2 of 2"], [
    "[REDACTED:anthropic-key]\n",
  ]];
  assert.deepEqual(codeCells(folder.at("n.ipynb")).map(textsOf), expected);
});

const failures = {
  "throws": ['throw new Error("no luck")', /cell 2 failed: Error: no luck/],
  "does not parse": ["let = ;", /cell 2 failed: .*syntax error/],
  "has a display that throws": [
    '({ [Symbol.for("Jupyter.display")]() { throw new Error("bad view") } })',
    /bad view/,
  ],
  "ends the kernel": ["Deno.exit(3)", /cell 2 failed: .*kernel stopped/],
};

for (const [name, [source, message]] of Object.entries(failures)) {
  Deno.test(`a cell that ${name} fails the notebook, and what ran is saved`, async () => {
    using folder = tempFolder({ "n.ipynb": notebookOf("1", source, "3") });
    await assert.rejects(notebook(folder, "run", "n.ipynb"), message);
    const kinds = codeCells(folder.at("n.ipynb")).map(({ outputs }) => outputs[0]?.output_type);
    assert.deepEqual(kinds, ["execute_result", "error", undefined]);
  });
}

Deno.test("a cell that never ends is stopped, and a file that is no notebook is named", async () => {
  using folder = tempFolder({
    "n.ipynb": notebookOf("for (;;);"),
    "bad.ipynb": { nbformat: 4, metadata: {} },
  });
  const run = (...args) => hindcast(["notebook", "run", ...args], { cwd: folder.path });
  const [endless, bad] = await Promise.all([run("n.ipynb", "--timeout", "1"), run("bad.ipynb")]);
  assert.deepEqual([endless.code, bad.code], [2, 2]);
  assert.match(endless.stderr, /cell 1 failed: .*still running after 1 s/);
  assert.match(bad.stderr, /bad.ipynb is not a Jupyter notebook of format 4: cells/);
});

const JUPYTER_CLIENT = `
import nbformat
from nbclient import NotebookClient
notebook = nbformat.read("hindcast.ipynb", 4)
nbformat.validate(notebook)
NotebookClient(notebook, kernel_name="deno").execute()
`;

testNeeding(
  "python",
  "Jupyter's own client accepts and runs a saved notebook on the installed kernel",
  async () => {
    using folder = tempFolder({ "run.json": looping() });
    const env = {
      XDG_DATA_HOME: folder.at("data"),
      JUPYTER_DATA_DIR: folder.at("data", "jupyter"),
      PATH: `${dirname(python)}:${Deno.env.get("PATH")}`,
    };
    const options = { cwd: folder.path, env };
    const run = async (program, ...args) => {
      const { success, stderr } = await new Deno.Command(program, { args, ...options }).output();
      assert.ok(success, new TextDecoder().decode(stderr));
    };
    // Deno does not read JUPYTER_DATA_DIR, so it gets a home of its own.
    await run("env", `HOME=${folder.path}`, Deno.execPath(), "jupyter", "--install");
    const { stdout } = await hindcast(["notebook", "run.json", "--json"], options);
    assert.deepEqual(JSON.parse(stdout).commands, ["jupyter lab hindcast.ipynb"]);
    await hindcast(["notebook", "run", "hindcast.ipynb"], options);
    await run(python, "-c", JUPYTER_CLIENT);
  },
);

Deno.test("a progress bar goes when its work ends, also short of its total, and stays if that never ends", async () => {
  const work = (total, ending = "") =>
    `var { notebookProgress, withView } = await import("${
      import.meta.resolve("../../lib/features/common/display.ts")
    }");
    var onProgress = notebookProgress();
    for (let done = 1; done <= 4; done++) {
      await new Promise((resolve) => setTimeout(resolve, 150));
      onProgress({ unit: "calls", done, total: ${total} });
    }
    ${ending}`;
  using folder = tempFolder({
    "n.ipynb": notebookOf(work(4), work(8, "void withView({}, {}, () => [])"), work(8)),
  });
  await notebook(folder, "run", "n.ipynb");
  assert.deepEqual(codeCells(folder.at("n.ipynb")).map(textsOf), [[], [], [
    `${"█".repeat(12).padEnd(24, "░")} 4 of 8 calls`,
  ]]);
});

Deno.test("a cell that ends with some runs, steps or hits in any wrapping shows no raw object", async () => {
  const cells = [
    `import * as hc from "${
      import.meta.resolve("../../mod.ts")
    }"; const runs = await hc.loadTrajectories("a.json"); runs.filter(() => true)`,
    "[...runs]",
    "({ first: runs[0] })",
    "runs[0].steps.slice(0, 2)",
    "(await hc.scanMotif(runs)).hits.filter(() => true)",
    "runs.slice().flatMap((run) => run.steps).filter((step) => step.role === 'user')",
    "runs[0].steps.at(-1)",
  ];
  using folder = tempFolder({ "a.json": looping() });
  const { path } = await notebook(folder, "a.json");
  folder.write("hindcast.ipynb", notebookOf(...cells));
  await notebook(folder, "run", path);
  const texts = codeCells(path).map((cell) => textsOf(cell).join());
  const expected = [
    /^run 1 /,
    /^\[ Run a \(8 steps\) \]$/,
    /^\{ first: Run a \(8 steps\) \}$/,
    /^0 +user/,
    / 5 +repeated-call/,
    /^0 +user/,
    /^Step 7: assistant/,
  ];
  for (const [at, pattern] of expected.entries()) assert.match(texts[at], pattern);
});

Deno.test("new files keep to the umask, and a notebook that is run keeps its mode", async () => {
  using folder = tempFolder({ "a.json": looping() });
  const modeOf = (name) => Deno.statSync(folder.at(name)).mode & 0o777;
  const withUmask = (umask, ...args) =>
    new Deno.Command("sh", {
      args: ["-c", `umask ${umask}; exec "$@"`, "sh", ...cliCommand, ...args],
      cwd: folder.path,
    }).output();
  await withUmask("022", "notebook", "a.json");
  assert.deepEqual(["hindcast.ipynb", "deno.json"].map(modeOf), [0o644, 0o644]);
  folder.write("hindcast.ipynb", notebookOf("1"));
  await withUmask("077", "notebook", "run", "hindcast.ipynb");
  await withUmask("077", "report", "a.json", "-o", "a.html");
  assert.deepEqual(["hindcast.ipynb", "a.html"].map(modeOf), [0o644, 0o600]);
});
