// What every kind of install must be able to do, from a folder outside the checkout.

import assert from "node:assert/strict";
import { startScriptedModel } from "../../examples/scripted_model.ts";
import { tasks } from "../../examples/tasks.ts";
import { diagnoseOverMcp, oneCallAgent, serving, stuck, succeed } from "./support.ts";

/** Enough files for the loader to share them among workers, also for a motif in a file. */
const MANY = 1100;

// A worker that cannot start costs only time, so the script listens to them.
const libraryScript = (specifier) => `
import * as hc from "${specifier}";

const heard = [];
Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 });
globalThis.Worker = class extends Worker {
  constructor(url, options) {
    super(url, options);
    heard.push(new Promise((resolve) => {
      const probe = new (Object.getPrototypeOf(this.constructor))(url, options);
      probe.onmessage = ({ data }) => resolve(data === null ? "declined" : "answered");
      probe.onerror = (event) => resolve(event.message);
      this.postMessage = (work) => {
        probe.postMessage({ ...work, counter: new Int32Array(1) });
        super.postMessage(work);
      };
    }));
  }
};
const [{ runs }, { hits }] = [await hc.listRuns("many/"), await hc.scanMotif("many/", "unchanged-retry")];
const shared = await hc.scanMotif("many/", "./long.ts");
const run = await hc.loadTrajectory("logs/stuck.json");
const diagnosis = await hc.diagnose(run);
console.log(JSON.stringify({
  runs: runs.length,
  hit: new Set(hits.map(({ trajectory }) => trajectory)).size,
  workers: await Promise.all(heard),
  own: [...new Set(shared.hits.map(({ note }) => note)), shared.hits.length],
  drawn: (await hc.toHtml([run, diagnosis])).includes("<svg"),
}));
Deno.exit();
`;

const MOTIF = `import { failureOf } from "@hindcast/toolkit/signals";
export default {
  description: "Says what the sandbox allows",
  detect: (step) => step.index === 2 && failureOf(step) && Deno.permissions.querySync({ name: "env" }).state,
};`;

const USES_SIGNALS = `import { actionOf } from "@hindcast/toolkit/signals";
export const reads: string[] = actionOf({ id: "", name: "cat", input: {} }).reads;`;

export async function useLibrary(specifier, folder, env, flags = []) {
  folder.write("long.ts", MOTIF);
  folder.write("logs/stuck.json", stuck);
  for (let at = 0; at < MANY; at++) {
    folder.write(`many/${at}.json`, [{ role: "user", content: `Task ${at}` }, ...stuck.slice(1)]);
  }
  folder.write("script.js", libraryScript(specifier));
  const printed = await succeed([Deno.execPath(), "run", "-A", ...flags, "script.js"], {
    cwd: folder.path,
    env,
  });
  const expected = {
    runs: MANY,
    hit: MANY,
    workers: Array(3).fill("answered"),
    own: ["prompt", MANY],
    drawn: true,
  };
  assert.deepEqual(JSON.parse(printed), expected);
}

export async function useCli(command, folder, variables) {
  await using model = startScriptedModel();
  const env = {
    ...variables,
    OPENAI_BASE_URL: model.baseUrl,
    OPENAI_API_KEY: "none",
    TASK: tasks[0].request,
  };
  const options = { cwd: folder.path, env };
  const json = async (...args) => JSON.parse(await succeed([...command, ...args, "--json"], options));
  const read = (path) => Deno.readTextFileSync(folder.at(path));
  folder.write("logs/stuck.json", stuck);

  await succeed([...command, "run", "--", Deno.execPath(), "eval", "--no-config", oneCallAgent], options);
  assert.equal((await json("replay", "last", "--step", "1")).samples[0].toolCalls.length, 1);
  assert.ok((await json("scan", "logs")).hits.some(({ motif }) => motif === "unchanged-retry"));

  await json("motif", "create", "again");
  const own = ".hindcast/motifs/again/motif.ts";
  folder.write(own, read(own) + USES_SIGNALS);
  await succeed([Deno.execPath(), "check", "--no-config", "--no-npm", own], options);
  const { hits, errors } = await json("motif", "scan", "again", "logs");
  assert.deepEqual([hits.map(({ step }) => step), errors], [[3, 5, 7], []]);

  await json("notebook", "logs", "--out", "notes/first.ipynb");
  await json("notebook", "run", "notes/first.ipynb");
  assert.match(read("notes/first.ipynb"), /unchanged-retry/);

  await using ui = await serving([...command, "ui", "logs", "--port", "0"], options);
  assert.match(await (await fetch(ui.url)).text(), /Do the task/);

  await json("init", "--agent", "claude");
  assert.match(read(".claude/skills/hindcast-autopilot/SKILL.md"), /^---\nname: hindcast-autopilot\n/);
  assert.ok((await json("check")).ok);

  // Most projects have a package.json, which changes where Deno looks for packages.
  await Deno.writeTextFile(folder.at("package.json"), "{}", { createNew: true }).catch(() => {});
  await diagnoseOverMcp({ ...JSON.parse(read(".mcp.json")).mcpServers.hindcast, ...options });
}
