// The commands `run` and `proxy`, and `record`: what the agent's process sees.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { loadTrajectories, loadTrajectory, record } from "../../mod.ts";
import { cliCommand, hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { agent, chatReply, chatRequest, cleanEnv, post, runTexts, until, upstream } from "./support.ts";
import { testNeeding } from "../support/needs.ts";

async function project(files = {}) {
  const folder = tempFolder(files);
  const model = await upstream();
  const options = { cwd: folder.path, env: { ...cleanEnv, OPENAI_BASE_URL: `${model.url}/v1` } };
  return {
    folder,
    model,
    options,
    /** Starts the CLI in a process group of its own, as a shell does. */
    start(args, before = []) {
      const [program, ...rest] = [...before, ...cliCommand, ...args];
      const child = spawn(program, rest, {
        ...options,
        env: { ...process.env, ...options.env },
        detached: true,
      });
      const started = { child, stdout: "", stderr: "", exit: once(child, "close").then(([code]) => code) };
      for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => started[name] += chunk);
      return started;
    },
    async [Symbol.asyncDispose]() {
      await model[Symbol.asyncDispose]();
      folder[Symbol.dispose]();
    },
  };
}

const onUnix = (name, fn) => testNeeding("sh", name, fn);

Deno.test("run keeps the agent's stdin, stdout, arguments and status, and speaks only on stderr", async () => {
  await using at = await project();
  const command = agent(
    `console.log(await chat(await new Response(Deno.stdin.readable).text())); Deno.exit(7);`,
  );
  const { code, stdout, stderr } = await hindcast(["run", "--", ...command], {
    ...at.options,
    stdin: "Piped",
  });
  assert.deepEqual([code, stdout], [7, `${chatReply()}\n`]);
  const run = await loadTrajectory("last", { cwd: at.options.cwd });
  assert.deepEqual(run.steps.map(({ text }) => text), ["Piped", "Hello"]);
  assert.deepEqual(stderr.split("\n"), [
    `hindcast: Recording calls to ${at.model.url}/v1 (OPENAI_BASE_URL).`,
    `hindcast: Recorded 1 call as run ${run.id}. Next: hindcast inspect ${run.id}`,
    "",
  ]);
  assert.match(Deno.readTextFileSync(at.folder.at(".hindcast/.gitignore")), /^\/\*$/m);
});

Deno.test("a run with no calls says so, suggests the variables that look like endpoints, and saves nothing", async () => {
  await using at = await project({ ".env": "ACME_LLM_URL=http://127.0.0.1:9/v1" });
  const { code, stderr } = await hindcast(["run", ...agent("")], at.options);
  assert.equal(code, 0);
  assert.match(stderr, /NO CALLS WERE RECORDED[^]*Try: --env ACME_LLM_URL[^]*--intercept/);
  assert.deepEqual(runTexts(at.folder), []);
});

Deno.test("a program that does not exist is one line and exit 2", async () => {
  await using at = await project();
  const { code, stderr } = await hindcast(["run", "--", "no-such-agent"], at.options);
  assert.deepEqual([code, stderr], [2, 'error: Cannot start "no-such-agent": no such program.\n']);
});

onUnix("each try is a run of the task, with its check's status as the outcome", async () => {
  await using at = await project();
  const check = "echo checking; echo . >> tries; test $(wc -l < tries) -ne 2";
  const args = ["run", "--task", "greet", "--repeat", "3", "--check", check, "--", ...agent("await chat();")];
  const { code, stdout, stderr } = await hindcast(args, at.options);
  assert.deepEqual([code, stdout], [0, ""]);
  assert.match(stderr, /Recorded 3 calls in 3 runs; 2 passed the check/);
  const runs = (await loadTrajectories(at.folder.at(".hindcast/runs"))).toSorted((a, b) =>
    a.steps[1].start - b.steps[1].start
  );
  assert.deepEqual(
    runs.map(({ taskId, outcome }) => [taskId, outcome.success]),
    [true, false, true].map((s) => ["greet", s]),
  );
});

Deno.test("record gives the run with its exit status, and a try with no call still has an outcome", async () => {
  await using at = await project();
  const options = { ...at.options, onNote() {} };
  const run = await record(agent("await chat(); Deno.exit(3);"), options);
  assert.deepEqual([run.steps.length, run.exitCode], [2, 3]);
  const [silent] = await record("exit 1", { ...options, repeat: 1, check: "exit 1" });
  assert.deepEqual([silent.steps, silent.outcome], [[], { success: false }]);
  assert.deepEqual((await record("exit 0", options)).warnings, ["No calls were recorded."]);
});

Deno.test("the .env beside the agent's script is honoured, and so is one that the command names", async () => {
  await using at = await project();
  at.folder.write("bot/.env", `OPENAI_BASE_URL=${at.model.url}/bot`);
  at.folder.write(
    "bot/main.js",
    `const base = Deno.env.get("OPENAI_BASE_URL"); if (base.endsWith("/bot")) await fetch(base);`,
  );
  await record([Deno.execPath(), "run", "-A", "bot/main.js"], { ...at.options, env: cleanEnv, onNote() {} });
  at.folder.write("prod.env", `OPENAI_BASE_URL=${at.model.url}/prod/bot`);
  await record([Deno.execPath(), "run", "-A", "--env-file=prod.env", "bot/main.js"], {
    ...at.options,
    env: cleanEnv,
    onNote() {},
  });
  assert.deepEqual(at.model.seen.map(({ url }) => url), ["/bot", "/prod/bot"]);
});

for (
  const [signal, toGroup] of [["SIGINT", true], ["SIGINT", false], ["SIGTERM", false], ["SIGTERM", true]]
) {
  onUnix(
    `the agent gets exactly one ${signal} sent to ${toGroup ? "the group" : "Hindcast"}, and tries stop`,
    async () => {
      await using at = await project();
      const code = `let count = 0;
      Deno.addSignalListener("${signal}", async () => {
        if (++count > 1) return;
        await chat("Cleaning up");
        setTimeout(() => Deno.exit(40 + count), 400);
      });
      setInterval(() => {}, 1000);
      console.log("ready");`;
      const started = at.start(["run", "--repeat", "2", "--check", "true", "--", ...agent(code)]);
      await until(() => started.stdout);
      process.kill(toGroup ? -started.child.pid : started.child.pid, signal);
      assert.equal(await started.exit, 41);
      const runs = await loadTrajectories(at.folder.at(".hindcast/runs"));
      assert.deepEqual(runs.map(({ steps, outcome }) => [steps[0].text, outcome]), [[
        "Cleaning up",
        undefined,
      ]]);
    },
  );
}

onUnix("an agent that a signal kills gives 128 plus its number", async () => {
  await using at = await project();
  assert.equal((await hindcast(["run", "--", "sh", "-c", "kill -9 $$"], at.options)).code, 137);
});

onUnix("proxy prints settings that a shell takes, and saves its run on SIGTERM", async () => {
  await using at = await project();
  const started = at.start(["proxy", "--port", "0"]);
  const [, base] = await until(() => /^export OPENAI_BASE_URL=(\S+)$/m.exec(started.stdout));
  await post(`${base}/chat/completions`);
  process.kill(started.child.pid, "SIGTERM");
  assert.equal(await started.exit, 0);
  assert.match(started.stderr, /Recorded 1 call as run/);
});

onUnix("after kill -9, calls that had finished load, and one that had not is marked", async () => {
  await using at = await project();
  const started = at.start(["proxy", "--port", "0", "--json"]);
  const { env } = JSON.parse(await until(() => started.stdout));
  await post(`${env.OPENAI_BASE_URL}/chat/completions`);
  at.model.server.removeAllListeners("request");
  const cut = assert.rejects(post(`${env.OPENAI_BASE_URL}/chat/completions`, chatRequest("Never answered")));
  await until(() => runTexts(at.folder).join().includes("Never answered"));
  started.child.kill("SIGKILL");
  await Promise.all([started.exit, cut]);
  const { steps } = await loadTrajectory("last", { cwd: at.options.cwd });
  assert.deepEqual([steps[1].text, steps[3].end], ["Hello", undefined]);
  assert.match(steps[3].error, /Unfinished/);
});

Deno.test("two recorders in one folder each keep their own run", async () => {
  await using at = await project();
  const runs = await Promise.all(
    ["a", "b"].map((name) =>
      record(agent(`for (let i = 0; i < 20; i++) await chat("${name}");`), { ...at.options, onNote() {} })
    ),
  );
  assert.deepEqual(runs.map(({ steps }) => steps.map(({ text }) => text).join("")), [
    "aHello".repeat(20),
    "bHello".repeat(20),
  ]);
});

const manyCalls = agent(
  `for (let i = 0; i < 40; i++) await chat(crypto.randomUUID().repeat(200)); console.log("done");`,
);

Deno.test("a store that cannot be written never fails the agent, and is reported", async () => {
  await using at = await project({ ".hindcast/runs": "a file in the folder's place" });
  const { code, stdout, stderr } = await hindcast(["run", "--", ...manyCalls], at.options);
  assert.deepEqual([code, stdout, at.model.seen.length], [0, "done\n", 40]);
  assert.match(stderr, /cannot be written, and the agent goes on[^]*Relayed 40 calls, but could not save/);
});

for (const [fault, mode, cause] of [["full", "size=64k", /space/], ["read-only", "ro", /[rR]ead-only/]]) {
  testNeeding("mounts", `a ${fault} disk never fails the agent, and is reported`, async () => {
    await using at = await project({ ".hindcast/config.yaml": "" });
    const script = `mount -t tmpfs -o ${mode} none .hindcast && "$@" && cp -r .hindcast kept`;
    const started = at.start(["run", "--", ...manyCalls], ["unshare", "-rm", "sh", "-c", script, "sh"]);
    assert.deepEqual([await started.exit, started.stdout, at.model.seen.length], [0, "done\n", 40]);
    assert.match(started.stderr, cause);
    if (fault === "full") {
      assert.equal((await loadTrajectory(at.folder.at("kept/runs"))).steps[1].text, "Hello");
    }
  });
}

onUnix(
  "Gemini CLI gets no base URL that would change its login, and is pointed to --intercept first",
  async () => {
    await using at = await project({ gemini: '#!/bin/sh\necho "[$GOOGLE_GEMINI_BASE_URL]"' });
    Deno.chmodSync(at.folder.at("gemini"), 0o755);
    const { stdout, stderr } = await hindcast(["run", "--", "./gemini"], at.options);
    assert.equal(stdout, "[]\n");
    assert.match(stderr, /^hindcast: Gemini CLI .* --intercept/);
  },
);

Deno.test("a key among the agent's arguments is not stored", async () => {
  await using at = await project();
  const [a, b, c] = ["a", "b", "c"].map((letter) => letter.repeat(20));
  await record([...agent("await chat();"), "--", "--api-key", a, `TOKEN=${b}`, `x-api-key: ${c}`], {
    ...at.options,
    onNote() {},
  });
  assert.doesNotMatch(runTexts(at.folder)[0], /a{20}|b{20}|c{20}/);
});

onUnix("the signals that a program defines for itself are passed on", async () => {
  await using at = await project();
  const script = "trap 'echo one' USR1; trap 'exit 5' USR2; echo ready; while :; do sleep 0.05; done";
  const started = at.start(["run", "--", "sh", "-c", script]);
  for (const [signal, said] of [["SIGUSR1", "ready"], ["SIGUSR2", "one"]]) {
    await until(() => started.stdout.includes(said));
    process.kill(started.child.pid, signal);
  }
  assert.equal(await started.exit, 5);
  assert.doesNotMatch(started.stderr, /Debugger/);
});

onUnix("a check that leaves a process behind does not hold up the run", async () => {
  await using at = await project();
  const { code } = await hindcast(["run", "--check", "sleep 600 & echo $! > pid", "--", "true"], at.options);
  process.kill(Number(Deno.readTextFileSync(at.folder.at("pid"))));
  assert.equal(code, 0);
});

Deno.test("a fixed port serves every try of an agent whose settings name it", async () => {
  await using at = await project();
  const free = await upstream();
  await free[Symbol.asyncDispose]();
  const command = agent(`await chat("Hi", {}, "${free.url}/v1");`);
  const { stderr } = await hindcast(
    ["run", "--port", `${free.port}`, "--repeat", "2", "--", ...command],
    at.options,
  );
  assert.match(stderr, /Recorded 2 calls in 2 runs/);
});

Deno.test("an agent's own --replace reaches it as it was written", async () => {
  await using at = await project();
  const words = ["--replace", "a", "- b c"];
  const agent = [Deno.execPath(), "eval", "console.log(JSON.stringify(Deno.args))", "--", ...words];
  const { stdout } = await hindcast(["run", "--", ...agent], at.options);
  assert.deepEqual(JSON.parse(stdout).slice(-3), words);
  assert.equal(stdout.match(/--replace/g).length, 1);
});
