import { dirname } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { init, type InitOptions } from "../../../features/setup/setup.ts";
import { messageOf } from "../../../model/error.ts";
import { agentsNamed, codingAgents, likelyAgents } from "../../../features/setup/agents.ts";
import { storeFolder } from "../../../store/project.ts";
import { decimal, examples, repeated, wholeNumber, withJson } from "../options.ts";
import { print } from "../output.ts";

interface Flags extends InitOptions {
  agent?: string[];
  env?: string[];
  disableMotif?: string[];
  threshold?: Record<string, number>;
  secretPattern?: string[];
  yes?: boolean;
  json?: boolean;
}

const agentNames = codingAgents.map(({ name }) => name).join(", ");

function modelName(text: string): string {
  if (/^[\w-]+:\S/.test(text)) return text;
  throw new InvalidArgumentError("It must be provider:model, such as openai:gpt-5.");
}

function judgeName(text: string): string {
  return text === "offline" || text === "typesafe" ? text : modelName(text);
}

function threshold(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const [name, value] = text.split("=");
  if (!value) throw new InvalidArgumentError("It must be name=number, such as loop=5.");
  return { ...earlier, [name.trim()]: decimal(value) };
}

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

function askOptions(): InitOptions {
  const likely = likelyAgents(dirname(storeFolder())).map(({ name }) => name).join(", ") || "none";
  console.log(`Enter takes the answer in brackets. The coding agents are ${agentNames}.`);
  return {
    agents: ask(
      `Coding agents to set up [${likely}]:`,
      (text) => agentsNamed([text]).map(({ name }) => name),
    ),
    model: ask("Model for replaying imported runs, as provider:model [no change]:", modelName),
    judge: ask("Paid judge for diagnose, as provider:model or typesafe [no change]:", judgeName),
    maxCalls: ask("Most paid calls in one command [no change]:", wholeNumber),
  };
}

function optionsOf(flags: Flags): InitOptions {
  const { agent, env, disableMotif, threshold, secretPattern } = flags;
  return {
    ...flags,
    agents: agent,
    endpoints: env,
    disabledMotifs: disableMotif,
    thresholds: threshold,
    secretPatterns: secretPattern,
  };
}

export function define(command: Command): void {
  withJson(command)
    .option(
      "--agent <name>",
      `${agentNames}, all or none; repeatable (default: those set up already, else those in use)`,
      repeated,
    )
    .option("--model <name>", "the default model, as provider:model", modelName)
    .option("--judge <name>", "the default judge: offline, typesafe or provider:model", judgeName)
    .option("--max-calls <n>", "the most paid calls that one command makes", wholeNumber)
    .option("--env <name>", "a variable that holds a custom endpoint; repeatable", repeated)
    .option("--disable-motif <name>", "a motif that scans leave out; repeatable", repeated)
    .option(
      "--threshold <name=n>",
      "a limit for the checks on decisions, such as loop=5; repeatable",
      threshold,
    )
    .option("--secret-pattern <regex>", "a shape of secret of your own; repeatable", repeated)
    .option("--dry-run", "say what would change, and change nothing")
    .option("-y, --yes", "ask nothing; any other flag does the same")
    .action(async (flags: Flags) => {
      const asks = !Object.keys(flags).length && Deno.stdin.isTerminal() && Deno.stdout.isTerminal();
      await print(await init(asks ? askOptions() : optionsOf(flags)), flags);
    });
  examples(command, "init", "init --agent claude --agent codex --max-calls 50");
}
