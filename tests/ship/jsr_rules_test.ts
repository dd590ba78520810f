// What JSR's server checks beyond `deno publish --dry-run`, after api/src/{analysis,tarball,ids}.rs of jsr-io/jsr.

import assert from "node:assert/strict";
import { globSync, lstatSync, readFileSync } from "node:fs";
import manifest from "../../deno.json" with { type: "json" };
import { embedded } from "../../scripts/embed.ts";
import { root } from "../support/cli.ts";

const files = globSync(manifest.publish.include.map((path) => path.replace(/\/$/, "/**")), { cwd: root })
  .map((path) => path.replaceAll("\\", "/"))
  .filter((path) => !lstatSync(root + path).isDirectory());

Deno.test("the package's paths and size are within JSR's limits", () => {
  assert.ok(files.includes("lib/model/release.ts"));
  const isRefused = (path) =>
    !/^[\w$()+.@[\]{}~/-]{1,94}$/.test(path) || lstatSync(root + path).isSymbolicLink() ||
    /(^|\/)(con|prn|aux|nul|com\d|lpt\d|_dist|\.git)(\.|\/|$)|\.(\/|$)|\.c[jt]s$/i.test(path);
  assert.deepEqual(files.filter(isRefused), []);
  assert.equal(new Set(files.map((path) => path.toLowerCase())).size, files.length);
  assert.ok(files.reduce((bytes, path) => bytes + lstatSync(root + path).size, 0) < 20 * 2 ** 20);
});

Deno.test("no module has syntax or an import that JSR refuses", () => {
  const refused = {
    "an import of text or bytes": /with:? \{ type: "(text|bytes)" \}/,
    "an import assertion": /" assert \{/,
    "an import of a URL": /^(import|export|\}) .*from "https?:/m,
    "CommonJS": /^export =|^import \w+ = require/m,
    "global types": /^declare global|^export as namespace|^\/\/\/ <reference (lib|no-default-lib)/m,
    // A template may hold one as text.
    "an ambient module": /^declare module "(?!@hindcast\/toolkit\/signals")/m,
  };
  const faults = files.filter((path) => /\.[jt]s$/.test(path)).flatMap((path) => {
    const source = readFileSync(root + path, "utf8");
    return Object.keys(refused).filter((what) => refused[what].test(source)).map((what) =>
      `${path}: ${what}`
    );
  });
  assert.deepEqual(faults, []);
  assert.deepEqual(Object.values(manifest.imports).filter((name) => !/^npm:.+@\d+\.\d+\.\d+/.test(name)), []);
});

Deno.test("the embedded texts are those of their sources", () => {
  for (const [path, content] of Object.entries(embedded())) {
    assert.deepEqual(JSON.parse(readFileSync(root + path, "utf8")), content, "Run: deno task embed");
  }
});
