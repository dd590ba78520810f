import * as z from "zod";
import { command } from "../common/command.ts";
import { suiteOptions } from "./options.ts";
import { runSuite } from "./suite.ts";

export const commands = {
  eval: command({
    args: { suite: z.string().describe("the suite's YAML file").default("suite.yaml") },
    options: suiteOptions,
    interruptible: true,
    examples: ["eval suite.yaml", "eval suite.yaml --repeat 10 --max-cost 5"],
    run: ({ suite }, options) => runSuite(suite, options),
    finish: ({ stopped }) => stopped === "aborted" ? 130 : 0,
  }),
};
