import type { Command } from "commander";
import { recordCommand } from "../../../features/record/capture_command.ts";
import {
  type CaptureFlags,
  captureOptions,
  noteQueue,
  noteRuns,
  withCaptureFlags,
} from "../capture_options.ts";
import { asksForForkTest, type ForkFlags, runForkTest, withForkFlags } from "../forks.ts";
import { examples, positiveInteger } from "../options.ts";

export function define(command: Command): void {
  withForkFlags(withCaptureFlags(command))
    .usage("[options] -- <command...>")
    .argument("<command...>", "the agent, with its arguments")
    .option("--repeat <n>", "run it this many times, one after another", positiveInteger)
    .option("--check <command>", "a shell command to run after each try; exit status 0 is a success")
    .passThroughOptions()
    .action(async (agent: string[], flags: CaptureFlags & ForkFlags) => {
      const { onNote, printed } = noteQueue();
      const { repeat, check, playback, fork, ignore, setup, maxCalls } = flags;
      const options = {
        ...captureOptions(flags),
        repeat,
        check,
        playback,
        fork,
        ignore,
        setup,
        maxCalls,
        onNote,
      };
      if (asksForForkTest(flags)) return runForkTest(agent, options, flags, printed);
      const { runs, exitCode } = await recordCommand(agent, options).finally(printed);
      await noteRuns(runs);
      Deno.exitCode = exitCode;
    });
  examples(
    command,
    "run -- python agent.py",
    'run --task fix-login --repeat 10 --check "pytest -q" -- python agent.py',
    "run --env LLM_GATEWAY_URL -- node agent.js",
    "run --intercept -- opencode",
    "run --hint after-error -- python agent.py",
    "run --playback last -- python agent.py",
    'run --fork last:12 --fix read-first --repeat 20 --setup "git checkout ." --check "pytest -q" -- python agent.py',
  );
}
