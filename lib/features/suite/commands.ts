import * as z from "zod";
import { HindcastError } from "../../model/error.ts";
import { command } from "../common/command.ts";
import { loadOptions } from "../common/load_options.ts";
import { flag, grouped, repeated, toggle } from "../common/options.ts";
import { printNote, printText } from "../common/terminal.ts";
import { baselinePath } from "../diff/baseline_file.ts";
import { saveBaseline } from "../diff/baseline.ts";
import { ciFlags, finishGate } from "../gate/flags.ts";
import { draftSuite } from "./draft.ts";
import { suiteReport, uncheckedIn } from "./gate.ts";
import { suiteOptions } from "./options.ts";
import type { SuiteDraft, SuiteResult } from "./result.ts";
import { runSuite } from "./suite.ts";

const INTERRUPTED = 130;
const { failed, since, where, limit } = loadOptions.shape;

/** Only the suite goes to stdout, so that it can be sent to a file. */
async function printDraft({ yaml, skipped }: SuiteDraft): Promise<void> {
  await printText(yaml.trimEnd());
  for (const { source, reason } of skipped) await printNote(`Skipped ${source}: ${reason}`);
}

export const commands = {
  eval: command({
    args: { suite: z.string().describe("the suite's YAML file (default: suite.yaml)").optional() },
    options: suiteOptions,
    flags: {
      ...grouped("Gate", {
        saveBaseline: flag("<name>", "save the result as a baseline, such as main"),
        fail: toggle("exit 1 on a regression, or with no baseline on any try that fails"),
        ...ciFlags,
      }),
      from: repeated("<runs>", "run nothing, and draft the suite from these runs"),
      failed,
      since,
      where,
      limit,
    },
    conflicts: { saveBaseline: ["against", "dryRun"], from: ["against", "saveBaseline", "fail", "dryRun"] },
    interruptible: true,
    examples: [
      "eval suite.yaml",
      "eval suite.yaml --repeat 10 --max-cost 5 --save-baseline main",
      "eval suite.yaml --against main --fail",
      "eval incidents.yaml --from logs/ --failed",
    ],
    run(
      { suite, from, failed, since, where, limit, saveBaseline: name, json },
      options,
    ): Promise<SuiteDraft | SuiteResult | void> {
      if (from) {
        const { approveAddress } = options;
        const drafting = draftSuite(from, { out: suite, failed, since, where, limit, approveAddress });
        return json || suite !== undefined ? drafting : drafting.then(printDraft);
      }
      const [stray] = Object.entries({ failed, since, where, limit }).find(([, value]) =>
        value !== undefined
      ) ?? [];
      if (stray) {
        throw new HindcastError(
          `--${stray} chooses the runs of --from. To choose tasks, use --task.`,
        );
      }
      // A bad name is refused before any try is paid for.
      if (name !== undefined) baselinePath({ name });
      return runSuite(suite ?? "suite.yaml", options);
    },
    async finish(result, { saveBaseline: name, ...flags }) {
      if (result.kind === "suite-draft" || result.estimate) return 0;
      const unchecked = uncheckedIn(result);
      if (name !== undefined && !unchecked) {
        await printNote(
          `Saved the baseline ${(await saveBaseline(result, { name })).path}`,
        );
      }
      const isInterrupted = result.stopped === "aborted";
      const status = await finishGate(() => suiteReport(result), flags, flags.fail && !isInterrupted);
      if (isInterrupted) return INTERRUPTED;
      if (name !== undefined && unchecked) throw new HindcastError(`No baseline was saved. ${unchecked}`);
      // To stop at a cap is to do as asked.
      if (status || !unchecked || result.stopped === "cap" || result.stopped === "cost") return status;
      throw new HindcastError(unchecked);
    },
  }),
};
