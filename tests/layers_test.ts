import assert from "node:assert/strict";
import { root } from "./support/cli.ts";

const levels = [
  ["model", "stats"],
  ["wire", "redact", "store"],
  ["load", "send", "motifs"],
  ["motif"],
  ["diagnose", "compare", "replay", "setup"],
  ["record", "view", "export"],
  ["api"],
  ["ui", "mcp"],
  ["cli"],
];

const rootUrl = new URL("../", import.meta.url).href;

function folderOf(url = "") {
  const path = url.startsWith(rootUrl) ? url.slice(rootUrl.length) : "";
  return path.match(/^(?:lib\/)?(\w+)\//)?.[1];
}

async function modulesOf(entry) {
  const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["info", "--json", entry], cwd: root })
    .output();
  return JSON.parse(new TextDecoder().decode(stdout)).modules;
}

async function importsOf(entry) {
  return (await modulesOf(entry)).flatMap((module) =>
    (module.dependencies ?? []).map(({ code, type }) => [module.specifier, (code ?? type).specifier])
  );
}

Deno.test("a folder imports only from lower levels", async () => {
  const imports = (await Promise.all(["cli.ts", "mod.ts"].map(importsOf))).flat();
  assert.ok(imports.length > 0);
  const levelOf = (folder) => levels.findIndex((level) => level.includes(folder));
  const wrong = imports.filter(([from, to]) => {
    const [user, used] = [folderOf(from), folderOf(to)];
    if (!user || !used || user === used || used === "skills") return false;
    // Every folder speaks in the model's types, its neighbour `stats` too.
    return used !== "model" && (levelOf(used) < 0 || levelOf(used) >= levelOf(user));
  });
  assert.deepEqual(wrong, []);
});

/** What Deno has and Node 22 lacks, from a comparison of their globals. `globalThis.Deno?.` is safe. */
const NOT_ON_NODE = [
  /(?<!globalThis\.)\bDeno\.\w+/,
  /\.(getOrInsert(Computed)?|(to|from|setFrom)(Base64|Hex)|[gs]etFloat16|toTemporalInstant|textStream)\(/,
  /\b(Promise\.try|RegExp\.escape|Error\.isError|Iterator\.(concat|zip)|Math\.(sumPrecise|f16round))\b/,
  /\b((Async)?DisposableStack|SuppressedError|Float16Array|URLPattern|Temporal\.|Intl\.DurationFormat|new Worker\b)/,
  /^\s*(await )?using \w+ =/,
];

/** `openFix` loads this only on Deno. */
const DENO_ONLY = ["lib/fix/isolated.ts"];

Deno.test("nothing that the recorder can load needs a built-in that Node 22 lacks", async () => {
  const modules = new Map((await modulesOf("record.ts")).map((module) => [module.specifier, module]));
  const loaded = new Set([`${rootUrl}record.ts`]);
  for (const url of loaded) {
    for (const { code: { specifier = "" } = {} } of modules.get(url).dependencies ?? []) {
      if (specifier.startsWith(rootUrl) && !DENO_ONLY.includes(specifier.slice(rootUrl.length))) {
        loaded.add(specifier);
      }
    }
  }
  assert.ok(loaded.has(`${rootUrl}lib/features/record/live/pilot.ts`), "dynamic imports are followed");
  const uses = [...loaded].flatMap((url) =>
    Deno.readTextFileSync(new URL(url)).split("\n").flatMap((line, index) =>
      !/^\s*(\/[/*]|\*)/.test(line) && NOT_ON_NODE.some((builtIn) => builtIn.test(line))
        ? `${url.slice(rootUrl.length)}:${index + 1}: ${line.trim()}`
        : []
    )
  );
  assert.deepEqual(uses, []);
});
