import * as z from "zod";
import { command } from "../common/command.ts";
import { recordCommand } from "./capture_command.ts";
import { forkFlags, forkStatus, forkTestOf } from "./forks/flags.ts";
import { captureOptions, recordOptions } from "./options.ts";
import { startProxy } from "./record.ts";
import { captureFlags, noteQueue, recordedNote, serve, withFlags } from "./serve.ts";

export const commands = {
  run: command({
    usage: "[options] -- <command...>",
    args: { command: z.array(z.string()).describe("the agent, with its arguments") },
    options: recordOptions,
    flags: { ...captureFlags, ...forkFlags },
    conflicts: { playback: ["fork"] },
    passesFlagsOn: true,
    examples: [
      "run -- python agent.py",
      'run --task fix-login --repeat 10 --check "pytest -q" -- python agent.py',
      "run --env LLM_GATEWAY_URL -- node agent.js",
      "run --intercept -- opencode",
      "run --hint after-error -- python agent.py",
      "run --playback last -- python agent.py",
      'run --fork last:12 --fix read-first --repeat 20 --setup "git checkout ." --check "pytest -q" -- python agent.py',
    ],
    async run({ command: agent, ...flags }, given) {
      await using notes = noteQueue();
      const options = { ...withFlags(given, flags), onNote: notes.onNote };
      const test = await forkTestOf(agent, options, flags);
      if (test) return test;
      const { runs, exitCode } = await recordCommand(agent, options);
      if (runs.length > 0) notes.onNote(recordedNote(runs));
      Deno.exitCode = exitCode;
    },
    finish: forkStatus,
  }),
  proxy: command({
    options: captureOptions,
    flags: captureFlags,
    examples: ["proxy --port 7979", "proxy --split trace", "proxy --host 0.0.0.0 --env LLM_GATEWAY_URL"],
    run: (flags, options) =>
      serve("proxy", flags.json, (given) => startProxy({ ...given, ...withFlags(options, flags) })),
  }),
};
