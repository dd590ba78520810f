import { HindcastError } from "../../model/error.ts";
import { command, runArg } from "../common/command.ts";
import { repeated } from "../common/options.ts";
import { diagnose, diagnoseOptions } from "./diagnose.ts";
import { evaluateJudge } from "./evaluate.ts";

export const commands = {
  diagnose: command({
    args: { run: runArg.describe(`${runArg.description} (default: last)`).optional() },
    options: diagnoseOptions,
    flags: { labels: repeated("<path>", "score the judge on a file or folder of labelled runs") },
    conflicts: { labels: ["top", "turn", "from", "to", "score", "since", "failed", "beside"] },
    interruptible: true,
    examples: [
      "diagnose claude:last",
      "diagnose run.json --judge openai:gpt-5 --dry-run",
      "diagnose --labels labelled.jsonl --judge ollama:qwen3",
    ],
    async run({ run, labels }, options) {
      if (!labels) return await diagnose(run ?? "last", options);
      if (!run) return await evaluateJudge(labels, options);
      throw new HindcastError("A file of labels holds its own runs: give a run or --labels, not both.");
    },
  }),
};
