import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { until } from "../capture/support.ts";
import { cliCommand } from "../support/cli.ts";
import { agentCommand, isRunning, project, test } from "./support.ts";

const pidsIn = (at) => existsSync(at.at("pids")) ? at.read("pids").trim().split(/\s+/) : [];
const allEnd = (at) => until(() => !pidsIn(at).some(isRunning));

test("a try's time limit ends all that it started, even what ignores SIGTERM or leads its own group", async () => {
  await using at = await project();
  const own = Deno.build.os === "linux" ? "setsid" : "";
  const command = `trap '' TERM; sleep 600 & a=$!; ${own} sleep 600 & echo $a $! $$ > pids; wait`;
  const { tries: [{ outcome }] } = await at.run({ command, tasks: [{ id: "hang", timeout: "2s" }] });
  assert.deepEqual(outcome, { success: false, reason: "The agent was stopped at its time limit of 2s." });
  assert.equal(pidsIn(at).length, 3);
  await allEnd(at);
});

test("a server that the agent leaves lives for the check, and no longer", async () => {
  await using at = await project();
  const suite = { command: "sleep 600 & echo $! > pids", check: "kill -0 $(cat pids)", tasks: ["serve"] };
  assert.equal((await at.run(suite)).runs[0].outcome.success, true);
  await allEnd(at);
});

for (const signal of ["SIGINT", "SIGTERM", "SIGKILL"]) {
  test(`${signal} leaves no child, keeps what is done, and the next start goes on`, async () => {
    await using at = await project();
    at.write("suite.yaml", {
      // An answer to its call shows that Hindcast is past the instant of starting it.
      command: `echo $HINDCAST_TASK >> log; [ $HINDCAST_TASK != c -o -f go ] ||
        { "${agentCommand.join('" "')}"; sleep 600 & echo $! $$ > pids; wait; }`,
      tasks: ["a", "b", "c", "d"].map((id) => ({ id })),
      concurrency: 1,
    });
    const [program, ...args] = [...cliCommand, "eval"];
    const child = new Deno.Command(program, { args, cwd: at.cwd, env: at.env, stdout: "piped" }).spawn();
    await until(() => pidsIn(at).length === 2);
    child.kill(signal);
    const { code, stdout } = await child.output();
    if (signal === "SIGINT") {
      assert.deepEqual([code, /Interrupted/.test(new TextDecoder().decode(stdout))], [130, true]);
    }
    await allEnd(at);

    at.write("go", "");
    const { resumed, runs } = JSON.parse((await at.cli("eval", "--json")).stdout);
    assert.deepEqual([resumed, runs.length, at.read("log")], [2, 4, "a\nb\nc\nc\nd\n"]);
  });
}
