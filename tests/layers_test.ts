import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { basename } from "node:path";
import { root } from "./support/cli.ts";

/** A feature imports only from those before it. The table lists all but `show`, which reads the table. */
const features = [
  "common",
  "gate",
  "auth",
  "extract",
  "label",
  "grid",
  "list",
  "search",
  "query",
  "skills",
  "stats",
  "hints",
  "notebook",
  "setup",
  "scan",
  "motifs",
  "mine",
  "explain",
  "session",
  "export",
  "trace",
  "diff",
  "diagnose",
  "inspect",
  "load",
  "replay",
  "report",
  "apply",
  "annotations",
  "record",
  "suite",
  "assertions",
  "improve",
  "trends",
  "prune",
  "watch",
  "table.ts",
  "show",
];

/** A folder imports only from lower levels. `motifs` is the top-level folder of bundled motifs. */
const levels = [
  ["model"],
  ["stats"],
  ["wire", "redact", "store", "s3", "signals"],
  ["load", "send", "render", "isolate", "spark", "motifs"],
  ["catalog", "motif"],
  ["fix"],
  ...features.map((name) => [`features/${name}`]),
  ["hosts/mcp", "hosts/ui"],
  ["hosts/cli"],
];

const rootUrl = new URL("../", import.meta.url).href;

function folderOf(path) {
  return /^(?:lib\/)?((?:features|hosts)\/[^/]+|\w+(?=\/))/.exec(path)?.[1];
}

async function modulesOf(entry) {
  const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["info", "--json", entry], cwd: root })
    .output();
  return JSON.parse(new TextDecoder().decode(stdout)).modules;
}

/** What each source file imports, by their paths. Dynamic imports and those of types alone count too. */
async function importGraph() {
  const modules = (await Promise.all(["cli.ts", "mod.ts", "record.ts"].map(modulesOf))).flat();
  const pathOf = (url = "") =>
    url.startsWith(rootUrl) && url.endsWith(".ts") ? [url.slice(rootUrl.length)] : [];
  return new Map(
    modules.flatMap(({ specifier, dependencies = [] }) =>
      pathOf(specifier).map((path) => [
        path,
        dependencies.flatMap(({ code, type }) => pathOf((code ?? type).specifier)),
      ])
    ),
  );
}

const graph = await importGraph();

Deno.test("a folder imports only from lower levels, and a feature only from earlier ones", () => {
  assert.ok(
    graph.get("lib/features/table.ts").includes("lib/features/list/view.ts"),
    "dynamic imports count",
  );
  const levelOf = (folder) => levels.findIndex((level) => level.includes(folder));
  const wrong = [...graph].flatMap(([file, imports]) =>
    imports.filter((imported) => {
      const [user, used] = [folderOf(file), folderOf(imported)];
      return user && user !== used && (levelOf(used) < 0 || levelOf(used) >= levelOf(user));
    }).map((imported) => `${file} imports ${imported}`)
  );
  assert.deepEqual(wrong, []);
});

Deno.test("no files import each other in a circle", () => {
  const [circles, visited] = [[], new Set()];
  const visit = (file, trail) => {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file].join(" > "));
    if (visited.has(file)) return;
    visited.add(file);
    for (const imported of graph.get(file) ?? []) visit(imported, [...trail, file]);
  };
  for (const file of graph.keys()) visit(file, []);
  assert.deepEqual(circles, []);
});

Deno.test("every feature's commands and tools are in the table, and its mod.ts in the root's", () => {
  const importers = {
    "commands.ts": "lib/features/table.ts",
    "tools.ts": "lib/features/table.ts",
    "mod.ts": "mod.ts",
  };
  const files = globSync(`lib/features/*/{${Object.keys(importers)}}`, { cwd: root });
  assert.ok(files.length > features.length);
  assert.deepEqual(files.filter((file) => !graph.get(importers[basename(file)]).includes(file)), []);
});

/** What Deno has and Node 22 lacks, from a comparison of their globals. `globalThis.Deno?.` is safe. */
const NOT_ON_NODE = [
  /(?<!globalThis\.)\bDeno\.\w+/,
  /\.(getOrInsert(Computed)?|(to|from|setFrom)(Base64|Hex)|[gs]etFloat16|toTemporalInstant|textStream)\(/,
  /\b(Promise\.try|RegExp\.escape|Error\.isError|Iterator\.(concat|zip)|Math\.(sumPrecise|f16round))\b/,
  /\b((Async)?DisposableStack|SuppressedError|Float16Array|URLPattern|Temporal\.|Intl\.DurationFormat|new Worker\b)/,
  /^\s*(await )?using \w+ =/,
  // Node only strips types, so it cannot run a parameter property.
  /constructor\(.*\b(readonly|private) \w+\??(:| =)|^ {4}(private |readonly )+\w+\??(:| =).*,$/,
];

/** `openFix` loads this only on Deno. */
const DENO_ONLY = ["lib/fix/isolated.ts"];

Deno.test("nothing that the recorder can load needs what Node 22 lacks", async () => {
  const modules = new Map((await modulesOf("record.ts")).map((module) => [module.specifier, module]));
  const loaded = new Set([`${rootUrl}record.ts`]);
  for (const url of loaded) {
    for (const { code: { specifier = "" } = {} } of modules.get(url).dependencies ?? []) {
      if (specifier.startsWith(rootUrl) && !DENO_ONLY.includes(specifier.slice(rootUrl.length))) {
        loaded.add(specifier);
      }
    }
  }
  assert.ok(
    loaded.has(`${rootUrl}lib/features/record/live/request_rewriter.ts`),
    "dynamic imports are followed",
  );
  const uses = [...loaded].flatMap((url) =>
    Deno.readTextFileSync(new URL(url)).split("\n").flatMap((line, index) =>
      !/^\s*(\/[/*]|\*)/.test(line) && NOT_ON_NODE.some((builtIn) => builtIn.test(line))
        ? `${url.slice(rootUrl.length)}:${index + 1}: ${line.trim()}`
        : []
    )
  );
  assert.deepEqual(uses, []);
});
