// The options of functions that run motifs, and of the paid calls that a judge or a replay makes.

import * as z from "zod";
import { asObject } from "../../model/json.ts";
import type { MotifSource } from "../../motif/open_motifs.ts";
import type { Judge } from "../../send/judge/judge.ts";
import type { SendingOptions } from "../../send/sender.ts";
import { approvalOptions } from "./load_options.ts";
import * as option from "./options.ts";

const { callback, flag, toggle } = option;

export const signal = z.custom<AbortSignal>((value) => value instanceof AbortSignal, "an AbortSignal")
  .optional();

const inDollars = z.number().min(0);

export const maxCost = flag(
  { usage: "<dollars>", parse: (text) => option.textParser(inDollars)(text.replace(/^\$/, "")) },
  "the most US dollars to spend, at list prices",
  inDollars,
);

export const sendingOptions = approvalOptions.extend(option.grouped("Paid calls", {
  baseUrl: flag("<url>", "send to this server, with its /v1, in place of the provider"),
  maxCalls: flag("<n>", "the most paid calls to make", option.wholeNumber),
  maxCost,
  concurrency: flag("<n>", "the most calls under way at once (default: 4)", option.positiveInteger),
  callTimeout: flag(
    "<seconds>",
    "give up on a model that is silent for this long (default: 180)",
    z.number().positive(),
  ),
  dryRun: toggle("estimate the calls, tokens and cost, and send nothing"),
  apiKey: z.string().optional(),
  fetch: callback<SendingOptions["fetch"]>(),
  signal,
}));

function isJudge(value: unknown): boolean {
  const { name, ask } = asObject(value);
  return typeof name === "string" && typeof ask === "function";
}

export const LLM_NAMES = "provider:model, claude-code, codex, gemini-cli or batch:<folder>";
export const JUDGE_NAMES = `typesafe, ${LLM_NAMES}`;

export const aJudge = z.union([z.string(), z.custom<Judge>(isJudge, "a Judge, with a name and ask")]);

export const judgeOptions = sendingOptions.extend(option.grouped("Paid calls", {
  judge: flag("<name>", `answer motifs asked in words with ${JUDGE_NAMES}`, aJudge),
  cache: toggle("ask the judge afresh, and keep no answers", "--no-cache"),
}));

export const isolationOptions = z.strictObject({
  timeLimit: z.number().optional(),
  onLog: callback<(line: string) => void>(),
});

export const motifOptions = judgeOptions.extend(isolationOptions.shape);

export const aMotif = z.union([z.string(), option.anObject<MotifSource>()]);

const someMotifs = option.oneOrMany(aMotif);

export const motifs = option.repeated("--motif <name>", "use only this motif, by name or path", someMotifs);
