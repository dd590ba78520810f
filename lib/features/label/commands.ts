import { HindcastError } from "../../model/error.ts";
import { command, runsArg } from "../common/command.ts";
import { loadOptions } from "../common/load_options.ts";
import { flag } from "../common/options.ts";
import { importLabels, labelRuns } from "./label.ts";

export const commands = {
  label: command({
    usage: "[options] <runs...> pass|fail|clear, or [runs...] <labels.csv>",
    args: {
      runs: runsArg.describe(
        "the runs, then pass, fail, clear or a CSV file with the columns run, outcome and task",
      ).optional(),
    },
    options: loadOptions,
    flags: {
      task: flag("<id>", "the task id, which joins runs of one task across sets"),
      csv: flag("<file>", "the CSV file, if its name does not end in .csv"),
    },
    examples: ["label last fail --task login-bug", "label 'logs/good-*' pass", "label logs/ labels.csv"],
    run({ runs: words = [], task: taskId, csv }, options) {
      const [runs, last] = [words.slice(0, -1), words.at(-1) ?? ""];
      if (csv !== undefined || /\.[ct]sv$/i.test(last)) {
        if (taskId === undefined) return importLabels(csv ?? last, { ...options, among: csv ? words : runs });
        throw new HindcastError("With a CSV, put task ids in its task column, not in --task.");
      }
      const verdict = runs.length ? last.toLowerCase() : undefined;
      if (verdict === "clear") return labelRuns(runs, null, options);
      if (verdict === "pass" || verdict === "fail") {
        return labelRuns(runs, { success: verdict === "pass", taskId }, options);
      }
      if (words.length && taskId !== undefined) return labelRuns(words, { taskId }, options);
      throw new HindcastError(
        'Name the runs and then pass or fail, as in "hindcast label last fail", or give a CSV file.',
      );
    },
  }),
};
