import { noul, type Questions, score } from "@typesafe-ai/sdk";
import * as z from "zod";
import { asNumber, asObject, type JsonObject, parseIfJson } from "../../model/json.ts";
import { groupDigits } from "../../model/text.ts";
import { Caller, type JudgeReply } from "./caller.ts";
import { type Checked, checkShape, type Question } from "./judge.ts";
import { tokensAtMost } from "./quote.ts";

const REQUEST_TOKENS = 64_000;
const STATE_AND_QUESTION_TOKENS = 32_000;
/** The field names and type around a question. */
const QUESTION_OVERHEAD = 30;

type Entry = [id: string, question: Question];

function sizeOf([id, question]: Entry): number {
  return tokensAtMost(id + JSON.stringify(question)) + QUESTION_OVERHEAD;
}

function batchesOf(entries: Entry[], room: number): Entry[][] {
  const batches: Entry[][] = [];
  let used = Infinity;
  for (const entry of entries) {
    used += sizeOf(entry);
    if (used > room) {
      batches.push([]);
      used = sizeOf(entry);
    }
    batches.at(-1)!.push(entry);
  }
  return batches;
}

function answerSchema({ levels }: Question): z.ZodType<number> {
  if (!levels) return z.object({ noul: z.number().min(0).max(1) }).transform(({ noul }) => noul);
  const top = levels.length - 1;
  return z.object({ score: z.number().min(0).max(top) }).transform(({ score }) => score / top);
}

/** A judge's back end for TypeSafe's Jev, which answers with probabilities and writes no text. */
export class TypeSafeBackEnd extends Caller {
  async ask(data: JsonObject, questions: Record<string, Question>): Promise<Checked<Record<string, number>>> {
    const entries = Object.entries(questions);
    const state = tokensAtMost(JSON.stringify(data));
    if (entries.some((entry) => state + sizeOf(entry) > STATE_AND_QUESTION_TOKENS)) {
      return {
        faults: [`not sent, being over Jev's limit of ${groupDigits(STATE_AND_QUESTION_TOKENS)} tokens`],
      };
    }
    const answers: Checked<Record<string, number>>[] = [];
    for (const batch of batchesOf(entries, REQUEST_TOKENS - state)) {
      answers.push(await this.#askOnce(data, batch));
    }
    const faults = answers.flatMap(({ faults }) => faults);
    if (answers.some(({ value }) => !value)) return { faults };
    return { value: Object.assign({}, ...answers.map(({ value }) => value)), faults };
  }

  #askOnce(state: JsonObject, entries: Entry[]): Promise<Checked<Record<string, number>>> {
    const questions: Questions = Object.fromEntries(
      entries.map(([id, { ask, levels }]) => [id, levels ? score(ask, levels) : noul(ask)]),
    );
    const request = JSON.stringify({ model: this.settings.target.model, state, questions });
    const schema = z.object(
      Object.fromEntries(entries.map(([id, question]) => [id, answerSchema(question)])),
    );
    return this.call({
      request,
      outputTokens: 0,
      send: () => this.#send(request),
      check: (text) => checkShape(schema, parseIfJson(text)),
    });
  }

  /** The SDK's client is not used: the sender picks the address, adds the key and retries, as for every call. */
  async #send(request: string): Promise<JudgeReply> {
    const { error, body } = await this.post(request);
    if (error !== undefined) return { error };
    const { answers, usage } = asObject(parseIfJson(new TextDecoder().decode(body)));
    const { input_tokens, output_tokens } = asObject(usage);
    return {
      text: JSON.stringify(answers ?? null),
      usage: { input: asNumber(input_tokens), output: asNumber(output_tokens) ?? 0 },
    };
  }
}
