// Start-up for a user who has the package from a registry, and so none of this deno.json, beside that of a clone.

import { symlinkSync } from "node:fs";
import { PACKAGE_NAME } from "../lib/model/release.ts";
import { startRegistry } from "../tests/ship/registry.ts";
import { denoInfo, newUser, stuck, succeed } from "../tests/ship/support.ts";
import { tempFolder } from "../tests/support/folder.ts";
import { cliCommand, printTable, root, timeCommand } from "./measure.ts";

const deno = Deno.execPath();
const script = (specifier: string) => `import * as hc from "${specifier}";\nawait hc.scanMotif("run.json");`;

await using registry = startRegistry();
using home = tempFolder();
using project = tempFolder({
  "deno.json": {},
  "run.json": stuck,
  "installed.js": script(PACKAGE_NAME),
  "cloned.js": script(`${root}mod.ts`),
});
Deno.mkdirSync(home.at("deno"));
symlinkSync(denoInfo.npmCache, home.at("deno", "npm"));
const env = {
  ...newUser(home.path),
  DENO_DIR: home.at("deno"),
  DENO_INSTALL_ROOT: home.path,
  JSR_URL: registry.url,
};
const options = { cwd: project.path, env };

await succeed([deno, "publish", "--token", "none", "--no-provenance", "--allow-dirty", "--no-check"], {
  cwd: root,
  env,
});
await succeed([deno, "add", `jsr:${PACKAGE_NAME}`], options);
await succeed([deno, "install", "-g", "-A", "-n", "hindcast", `jsr:${PACKAGE_NAME}/cli`], {
  cwd: home.path,
  env,
});

const installed = home.at("bin", "hindcast");
const jobs = {
  "hindcast --version": [[...cliCommand, "--version"], [installed, "--version"]],
  "hindcast scan": [[...cliCommand, "scan", "run.json"], [installed, "scan", "run.json"]],
  "a script that scans": [
    [deno, "run", "-A", "--config", `${root}deno.json`, "cloned.js"],
    [deno, "run", "-A", "installed.js"],
  ],
};
const rows = [];
for (const [job, commands] of Object.entries(jobs)) {
  const times = [];
  for (const command of commands) {
    await succeed(command, options);
    times.push((await timeCommand(command, options)).ms);
  }
  rows.push([job, ...times]);
}
printTable("One short run", ["Job", "From a clone, ms", "From a registry, ms"], rows);
