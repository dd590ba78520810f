import { HindcastError } from "../../model/error.ts";
import type { JsonObject } from "../../model/json.ts";
import type { Usage } from "../../model/trajectory.ts";
import { redactValue } from "../../redact/redact.ts";
import { storeFolder } from "../../store/project.ts";
import { providerNamed } from "../providers.ts";
import { openSender, type Sender, type SendingOptions } from "../sender.ts";
import type { Target, Targets } from "../targets.ts";
import { AnswerCache } from "./cache.ts";
import { Caller } from "./caller.ts";
import type { Judge, OpenedJudge } from "./judge.ts";
import { LlmBackEnd } from "./llm.ts";

export const DEFAULT_MAX_CALLS = 100;
const JEV = /^typesafe(?::(.+))?$/i;
const JEV_DOLLARS_PER_TOKEN = 0.042e-6;

/** Options of every function that can ask a judge. */
export interface JudgeOptions extends Omit<SendingOptions, "model"> {
  /** `offline`, `typesafe`, `provider:model` or your own. Defaults to the config's, if approved, else `offline`. */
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
    throw new HindcastError(`"${name}" is no judge. Name offline, typesafe, or an LLM as provider:model.`);
  }
  const target = targets.operation(providerNamed("typesafe")!, "/v1/systemone");
  // A base URL includes its /v1 everywhere else, while TypeSafe's own variable leaves it out.
  target.url.pathname = target.url.pathname.replace("/v1/v1/", "/v1/");
  return { ...target, model: jev[1] ?? "jev-latest" };
}

async function openBackEnd(name: string, sender: Sender, options: JudgeOptions, { price }: JudgeServices) {
  const cache = options.cache === false ? undefined : new AnswerCache(storeFolder(options));
  const settings = { sender, cache, dryRun: options.dryRun ?? false };
  const target = judgeTarget(name, sender.targets, options.baseUrl);
  if (!JEV.test(name)) {
    const caller = new Caller({ ...settings, target, price: (usage) => price(name, usage) });
    return { caller, backEnd: new LlmBackEnd(caller, target) };
  }
  const caller = new Caller({ ...settings, target, price: ({ input }) => input * JEV_DOLLARS_PER_TOKEN });
  const { TypeSafeBackEnd } = await import("./typesafe.ts");
  return { caller, backEnd: new TypeSafeBackEnd(caller, target.model) };
}

/** Opens `typesafe` or `provider:model`. A missing key is an error here, before anything is sent. */
export async function openJudge(
  name: string,
  options: JudgeOptions,
  services: JudgeServices,
): Promise<OpenedJudge> {
  const sender = services.beside?.sharingCap(options) ?? await openSender(options, DEFAULT_MAX_CALLS);
  const { caller, backEnd } = await openBackEnd(name, sender, options, services);
  const { redact } = services;
  const redacted = (data: JsonObject) => redactValue(data, redact);
  return {
    name,
    dryRun: options.dryRun ?? false,
    concurrency: sender.concurrency,
    maxCalls: sender.maxCalls,
    redact,
    ask: (data, questions) => backEnd.ask(redacted(data), questions),
    write: "write" in backEnd
      ? (prompt) => backEnd.write({ ...prompt, data: redacted(prompt.data) })
      : undefined,
    spending: () => caller.spending(),
  };
}
