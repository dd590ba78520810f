import { dirname } from "node:path";
import * as z from "zod";
import { HindcastError, messageOf } from "../../model/error.ts";
import { count } from "../../model/text.ts";
import type { Thresholds } from "../../model/thresholds.ts";
import { storeFolder } from "../../store/project.ts";
import { thresholdsSchema } from "../../store/thresholds_schema.ts";
import { command } from "../common/command.ts";
import { flag, repeated, textParser, toggle, wholeNumber } from "../common/options.ts";
import { agentNames, agentsNamed, likelyAgents } from "./agents.ts";
import { checkSetup } from "./check.ts";
import { init, uninstall } from "./setup.ts";
import { pathsOfData, type StoredData } from "./stored_data.ts";

const MODEL = "provider:model, such as openai:gpt-5";

function parseThreshold(text: string, earlier: Thresholds = {}): Thresholds {
  const [name, value] = text.split("=");
  if (value?.trim() && Number.isFinite(Number(value))) return { ...earlier, [name.trim()]: Number(value) };
  throw new HindcastError("It must be name=number, such as loop=5.");
}

const initOptions = z.strictObject({
  agents: repeated(
    "--agent <name>",
    `${agentNames}, all or none (default: those set up already, else those in use)`,
  ),
  model: flag("<name>", "the default model, as provider:model", z.string().regex(/^[\w-]+:\S/, MODEL)),
  judge: flag(
    "<name>",
    "the default judge: offline, typesafe or provider:model",
    z.string().regex(/^(offline$|typesafe$|[\w-]+:\S)/, MODEL),
  ),
  maxCalls: flag("<n>", "the most paid calls that one command makes", wholeNumber),
  endpoints: repeated("--env <name>", "a variable that holds a custom endpoint"),
  disabledMotifs: repeated("--disable-motif <name>", "a motif that scans leave out"),
  thresholds: flag(
    { usage: "--threshold <name=n>", parse: parseThreshold, repeats: true },
    "a limit for the checks on decisions, such as loop=5",
    thresholdsSchema,
  ),
  secretPatterns: repeated("--secret-pattern <regex>", "a shape of secret of your own"),
  dryRun: toggle("say what would change, and change nothing"),
});

/** Asks until the answer is empty, or `read` takes it. */
function ask<Value>(question: string, read: (text: string) => Value): Value | undefined {
  for (;;) {
    const answer = prompt(question)?.trim();
    if (answer === undefined) Deno.exit(130);
    try {
      return answer ? read(answer) : undefined;
    } catch (error) {
      console.error(messageOf(error));
    }
  }
}

function askOptions(): z.output<typeof initOptions> {
  const { model, judge, maxCalls } = initOptions.shape;
  const likely = likelyAgents(dirname(storeFolder())).map(({ name }) => name).join(", ") || "none";
  const namesIn = (text: string) => agentsNamed([text]).map(({ name }) => name);
  console.log(`Enter takes the answer in brackets. The coding agents are ${agentNames}.`);
  return {
    agents: ask(`Coding agents to set up [${likely}]:`, namesIn),
    model: ask("Model for replaying imported runs, as provider:model [no change]:", textParser(model)),
    judge: ask("Paid judge for diagnose, as provider:model or typesafe [no change]:", textParser(judge)),
    maxCalls: ask("Most paid calls in one command [no change]:", textParser(maxCalls)),
  };
}

function confirmRemoval(remove: StoredData[]): void {
  const store = storeFolder();
  const what = remove.map((kind) => `${kind} (${count(pathsOfData(dirname(store), kind).length, "file")})`)
    .join(", ");
  if (Deno.stdin.isTerminal() && confirm(`Delete for good from ${store}: ${what}?`)) return;
  throw new HindcastError(`Nothing was removed. To delete ${what} without being asked, add --yes.`);
}

export const commands = {
  init: command({
    options: initOptions,
    flags: { yes: toggle("ask nothing; any other flag does the same", "-y, --yes") },
    examples: ["init", "init --agent claude --agent codex --max-calls 50"],
    run(flags, options) {
      const hasNoFlag = Object.keys({ ...flags, ...options }).length === 0;
      return init(hasNoFlag && Deno.stdin.isTerminal() && Deno.stdout.isTerminal() ? askOptions() : options);
    },
  }),
  check: command({
    flags: { fail: toggle("exit 1 if something is broken") },
    examples: ["check"],
    run: () => checkSetup(),
    finish: ({ ok }, { fail }) => fail && !ok ? 1 : 0,
  }),
  uninstall: command({
    flags: {
      runs: toggle("also delete the project's runs"),
      motifs: toggle("also delete the project's motifs"),
      annotations: toggle("also delete the project's annotations"),
      dryRun: toggle("say what would go, and remove nothing"),
      yes: toggle("confirm deleting those", "-y, --yes"),
    },
    examples: ["uninstall --dry-run", "uninstall --runs --yes"],
    run({ dryRun, yes, ...chosen }) {
      const remove = (["runs", "motifs", "annotations"] as const).filter((kind) => chosen[kind]);
      if (remove.length && !yes && !dryRun) confirmRemoval(remove);
      return uninstall({ remove, dryRun });
    },
  }),
};
