import { simpleFix } from "../../fix/simple_fix.ts";
import { HindcastError } from "../../model/error.ts";
import { command, runOrLast, runsOrLast } from "../common/command.ts";
import { flag, toggle, wholeNumber } from "../common/options.ts";
import { continueExperiment } from "./continue.ts";
import { experiment, experimentOptions } from "./experiment.ts";
import { simpleEdits } from "./fix_options.ts";
import { replay, replayOptions } from "./replay.ts";
import type { Experiment } from "./types.ts";
import { listExperiments, listReplays, loadExperiment, loadReplay } from "./saved.ts";

function savedFlags(noun: string) {
  return {
    list: toggle(`list the saved ${noun}s, and send nothing`),
    show: flag("<id>", `show a saved ${noun}, by id or as last, and send nothing`),
  };
}

/** What a shell reports for a program that Ctrl-C ended. */
const INTERRUPTED = 130;

/** The exit status of an experiment that has just run. */
export function statusOf({ stopped, control, best }: Experiment, fail?: boolean): number {
  if (stopped === "aborted") return INTERRUPTED;
  if (control.failed && !control.samples) return 2;
  return fail && !best ? 1 : 0;
}

export const commands = {
  replay: command({
    args: { run: runOrLast },
    options: replayOptions,
    flags: {
      step: flag("<n>", "the reply to get again", wholeNumber),
      ...simpleEdits,
      ...savedFlags("replay"),
    },
    interruptible: true,
    examples: [
      "replay last --step 4 -n 5",
      'replay last --step 4 -n 5 --replace "Be quick." "Read before you edit."',
      "replay last --step 4 -n 5 --fix parts/system_prompt.md",
      "replay --show last",
      "replay session.jsonl --step 12 --like last --model openai:gpt-5-mini --dry-run",
    ],
    async run({ run, step, list, show, ...edits }, options) {
      if (list || show) return list ? listReplays() : loadReplay(show!);
      if (step === undefined) {
        throw new HindcastError('Name the reply with --step. "hindcast inspect" shows the steps of a run.');
      }
      const fix = simpleFix(edits);
      if (!fix || !options.fix) return await replay(run, step, { fix, ...options });
      throw new HindcastError("A replay takes one fix: give --fix or the flags that edit, not both.");
    },
    finish(result, { show }) {
      if (result.kind === "replays" || show) return 0;
      if (result.stopped === "aborted") return INTERRUPTED;
      return result.samples.length && result.samples.every(({ error }) => error) ? 2 : 0;
    },
  }),
  experiment: command({
    args: { runs: runsOrLast },
    options: experimentOptions,
    flags: {
      motif: flag("<name>", "the mistake, by name or path"),
      continue: flag("<id>", "add samples to the inconclusive fixes of a saved experiment, by id or as last"),
      fail: toggle("exit 1 unless a fix is improved"),
      ...simpleEdits,
      ...savedFlags("experiment"),
    },
    interruptible: true,
    examples: [
      'experiment recorded: --motif unchanged-retry --append-system "After an error, try another way."',
      "experiment recorded: --motif blind-edit --fix read-first --fix rename-tool --dry-run",
      "experiment --continue last --max-calls 800",
      "experiment --show last",
    ],
    async run({ runs, motif, list, show, continue: id, ...edits }, { fixes = [], ...options }) {
      if (list || show) return list ? listExperiments() : loadExperiment(show!);
      fixes = [fixes, simpleFix(edits) ?? []].flat();
      if (id) return await continueExperiment(id, { ...options, motif, fixes });
      if (!motif) {
        throw new HindcastError('Name the mistake with --motif. "hindcast scan" shows those that recur.');
      }
      return await experiment(runs, motif, { ...options, fixes });
    },
    finish(result, { fail, show }) {
      if (result.kind === "experiments") return 0;
      return statusOf(show ? { ...result, stopped: undefined } : result, fail);
    },
  }),
};
