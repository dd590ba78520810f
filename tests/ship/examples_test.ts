import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import manifest from "../../deno.json" with { type: "json" };
import { root } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { testNeeding } from "../support/needs.ts";
import { pages, tokensOf } from "./pages.ts";
import { newUser, succeed } from "./support.ts";

const deno = Deno.execPath();

// One process runs them all, each in an empty folder: loading the package anew for each would take a minute.
const RUNNER = `
const failures = [];
for (const file of Deno.args) {
  const folder = Deno.makeTempDirSync();
  Deno.mkdirSync(folder + "/.git");
  Deno.chdir(folder);
  await import("./" + file).catch((error) => failures.push(file + ": " + error.message));
}
console.log("\\n" + JSON.stringify(failures));`;

const runnable = (tokens) => tokens.filter(({ type, lang }) => type === "code" && lang === "ts");

function examplesOf(jsDoc) {
  const tags = (jsDoc?.tags ?? []).filter(({ kind }) => kind === "example");
  return tags.flatMap(({ doc }) => runnable(tokensOf(doc)));
}

function exportOf({ name, declarations }) {
  return {
    name,
    isType: declarations.every(({ kind }) => kind === "interface" || kind === "typeAlias"),
    examples: declarations.flatMap(({ jsDoc }) => examplesOf(jsDoc)),
  };
}

async function readExports() {
  const { nodes } = JSON.parse(
    await succeed([deno, "doc", "--json", "mod.ts", "record.ts", "signals.ts"], {
      cwd: root,
      clearEnv: false,
    }),
  );
  return Object.values(nodes).flatMap(({ module_doc, symbols }, at) => [
    { name: `module-${at}`, examples: examplesOf(module_doc) },
    ...symbols.filter(({ declarations }) => declarations[0].kind !== "reference").map(exportOf),
  ]);
}

const exports = await readExports();
const documents = pages.map(({ path, tokens }) => ({ name: path, examples: runnable(tokens) }));
const files = Object.fromEntries(
  [...exports, ...documents].flatMap(({ name, examples }) =>
    examples.map(({ text }, at) => [`${name.replace(/\W/g, "-")}-${at + 1}.ts`, text])
  ),
);

/** A project that holds every example, in which the package's name means this checkout. */
function project() {
  const entries = Object.entries(manifest.exports).map(([name, path]) => [
    manifest.name + name.slice(1),
    pathToFileURL(root + path).href,
  ]);
  const imports = { ...manifest.imports, ...Object.fromEntries(entries) };
  return tempFolder({ ...files, "runner.js": RUNNER, "deno.json": { imports, lock: false } });
}

Deno.test("every function, class and constant that is exported has an example", () => {
  assert.ok(exports.length > 50);
  const bare = exports.filter(({ isType, examples }) => !isType && !examples.length);
  assert.deepEqual(bare.map(({ name }) => name), []);
});

Deno.test("the examples of the exports, README, docs and skills run offline in an empty folder", async () => {
  using folder = project();
  using home = tempFolder();
  const permissions = ["-RWES", "--allow-run", "--allow-net=127.0.0.1,localhost"];
  const printed = await succeed([deno, "run", ...permissions, "runner.js", ...Object.keys(files)], {
    cwd: folder.path,
    env: newUser(home.path),
  });
  assert.deepEqual(JSON.parse(printed.trim().split("\n").at(-1)), []);
});

testNeeding("packages", "the examples pass the type checker", async () => {
  using folder = project();
  await succeed([deno, "check", "--quiet", ...Object.keys(files)], { cwd: folder.path, clearEnv: false });
});
