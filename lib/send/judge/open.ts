import { HindcastError } from "../../model/error.ts";
import type { Usage } from "../../model/trajectory.ts";
import { redactValue } from "../../redact/redact.ts";
import { storeFolder } from "../../store/project.ts";
import { providerNamed } from "../providers.ts";
import { openSender, type Sender, type SendingOptions } from "../sender.ts";
import type { Target, Targets } from "../targets.ts";
import type { BackEnd, Judge, OpenedJudge } from "./judge.ts";
import { LlmBackEnd } from "./llm.ts";
import { agentNamed, batchNamed, CODING_AGENTS } from "./names.ts";
import { ownBackEnd } from "./own_judge.ts";

export const DEFAULT_MAX_CALLS = 100;
const JEV = /^typesafe(?::(.+))?$/i;
const OTHER_JUDGES = ["offline", "typesafe", ...CODING_AGENTS, "batch:<folder>"].join(", ");
const BATCH_DISCOUNT = 0.5;
const JEV_DOLLARS_PER_TOKEN = 0.042e-6;

/** Options of every function that can ask a judge. */
export interface JudgeOptions extends Omit<SendingOptions, "model"> {
  /**
   * `offline`, `provider:model`, `claude-code`, `codex`, `gemini-cli`, `batch:<folder>`, `typesafe` or your own.
   * Defaults to the config's, if approved, else `offline`.
   */
  judge?: string | Judge;
  /** Set to false to ask afresh, and to keep no answers in `.hindcast/cache/`. */
  cache?: boolean;
}

/** What a judge needs from `lib/load`, which this folder may not import. */
export interface JudgeServices {
  redact(text: string): string;
  price(model: string, usage: Usage): Promise<number | undefined>;
  /** The sender of other calls, whose cap the judge shares. */
  beside?: Sender;
}

/** Where a judge's requests go, and the model that they name. */
export function judgeTarget(name: string, targets: Targets, baseUrl?: string): Target & { model: string } {
  const jev = JEV.exec(name);
  if (!jev) {
    if (name.includes(":") || baseUrl) return targets.chat(name);
    throw new HindcastError(
      `"${name}" is no judge. Name an LLM as provider:model, or one of: ${OTHER_JUDGES}.`,
    );
  }
  const target = targets.operation(providerNamed("typesafe")!, "/v1/systemone");
  // Other base URLs end in /v1, but TypeSafe's own variable does not. Both forms are accepted.
  target.url.pathname = target.url.pathname.replace("/v1/v1/", "/v1/");
  return { ...target, model: jev[1] ?? "jev-latest" };
}

async function namedBackEnd(
  name: string,
  sender: Sender,
  options: JudgeOptions,
  { price, redact }: JudgeServices,
): Promise<BackEnd> {
  const store = options.cache === false ? undefined : storeFolder(options);
  const common = { sender, store, dryRun: options.dryRun ?? false };
  const agent = agentNamed(name);
  if (agent) {
    const { AgentBackEnd } = await import("./agents/back_end.ts");
    // What a call costs depends on the user's plan.
    return new AgentBackEnd({ ...agent, redact, signal: options.signal, callTimeout: options.callTimeout }, {
      ...common,
      price: () => undefined,
    });
  }
  const batch = batchNamed(name);
  if (batch) {
    const { BatchBackEnd, DEFAULT_BATCH_MODEL } = await import("./batch.ts");
    const { folder, model = DEFAULT_BATCH_MODEL } = batch;
    const discounted = (usage: Usage) => price(model, usage).then((cost) => cost && cost * BATCH_DISCOUNT);
    return new BatchBackEnd({ folder, model, cwd: options.cwd }, { ...common, price: discounted });
  }
  const settings = { ...common, target: judgeTarget(name, sender.targets, options.baseUrl) };
  if (!JEV.test(name)) return new LlmBackEnd({ ...settings, price: (usage) => price(name, usage) });
  const { TypeSafeBackEnd } = await import("./typesafe.ts");
  return new TypeSafeBackEnd({ ...settings, price: ({ input }) => input * JEV_DOLLARS_PER_TOKEN });
}

/** Opens a named judge, or a user's own. A missing key is an error here, before anything is sent. */
export async function openJudge(
  judge: string | Judge,
  options: JudgeOptions,
  services: JudgeServices,
): Promise<OpenedJudge> {
  const { beside, redact } = services;
  const { dryRun = false } = options;
  const sender = beside?.sharingCap(options) ?? await openSender(options, DEFAULT_MAX_CALLS);
  const backEnd = typeof judge === "string"
    ? await namedBackEnd(judge, sender, options, services)
    : ownBackEnd(judge, sender, dryRun, redact);
  return {
    name: typeof judge === "string" ? judge : judge.name,
    dryRun,
    concurrency: sender.concurrency,
    maxCalls: sender.maxCalls,
    redact,
    ask: (data, questions) => backEnd.ask(redactValue(data, redact), questions),
    write: backEnd.write &&
      ((prompt) => backEnd.write!({ ...prompt, data: redactValue(prompt.data, redact) })),
    spending: () => backEnd.spending(),
  };
}
