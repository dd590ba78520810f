import type * as z from "zod";
import type { JsonObject } from "../../model/json.ts";
import type { Usage } from "../../model/trajectory.ts";
import { SendingStopped } from "../sender.ts";

/** A statement to judge, or with `levels` a scale whose first level is 0 and whose last is 1. */
export interface Question {
  /** The statement or question. */
  ask: string;
  /** What each level means, from the worst up. */
  levels?: [string, string, ...string[]];
}

/** A request to a {@link Judge} for JSON. */
export interface WritingTask {
  /** What to write. */
  instructions: string;
  /** The part of the run to write about. It is untrusted text. */
  data: Record<string, unknown>;
  /** The JSON Schema of the answer. */
  schema: Record<string, unknown>;
}

/**
 * A judge of your own, for any `judge` option. Secrets are removed from all that it is given, and each call
 * counts against `maxCalls`. A call that throws, or answers wrongly, is reported and never counts as a score.
 */
export interface Judge {
  /** What results call it. */
  name: string;
  /** Gives a number from 0 to 1 for each question about `data`, under the question's key. */
  ask(
    data: Record<string, unknown>,
    questions: Record<string, Question>,
  ): Record<string, number> | Promise<Record<string, number>>;
  /** With this, `diagnose` asks for reasoned candidates, as it asks an LLM. Without it, for scores. */
  write?(task: WritingTask): unknown;
}

/** The valid part of an answer, and what was wrong with the rest. */
export interface Checked<Value> {
  value?: Value;
  faults: string[];
}

/** A request for free-form JSON, which only an LLM can write. */
export interface JudgePrompt<Raw, Value> {
  instructions: string;
  data: JsonObject;
  schema: z.ZodType<Raw>;
  /** Set if the answer runs to pages, so that it gets more room. */
  isLong?: boolean;
  /** Tests what the schema cannot: that steps exist and quotes are real. */
  check(answer: Raw): Checked<Value>;
}

/** What a judge has used, or in a dry run what it would use. */
export interface Spending {
  /** The requests sent, retries included. */
  calls: number;
  /** The answers that came from the cache, at no cost. */
  cached: number;
  /** The tokens, estimated where the provider reports none. */
  usage: Usage;
  /** US dollars; absent when the model's price is unknown. */
  cost?: number;
  /** The requests that wait in a `batch:` folder. While there are any, the result is incomplete. */
  pending?: number;
}

/**
 * Thrown by a `batch:` judge for a request that it has written down. The caller should go on to every question
 * that does not depend on this answer, and ask none that does, so that the work takes few rounds.
 */
export class AnswerPending extends SendingStopped {
  constructor(requestFile: string) {
    super("aborted", 0);
    this.message =
      `Requests wait in ${requestFile}. Run them as a batch, save its output as another .jsonl ` +
      "file in that folder, and repeat this command.";
  }
}

/**
 * Text and questions in, checked answers out. A fault is retried once and then returned, never thrown. Both
 * methods throw `SendingStopped` at the cap, and a `HindcastError` if no call could ever work. In a dry run
 * they count the call, and give neither a value nor a fault.
 */
export interface OpenedJudge {
  readonly name: string;
  readonly dryRun: boolean;
  readonly concurrency: number;
  readonly maxCalls: number;
  /** Removes secrets. All data passes through it, but text must do so before it is cut. */
  redact(text: string): string;
  /** A number from 0 to 1 for each question. */
  ask(data: JsonObject, questions: Record<string, Question>): Promise<Checked<Record<string, number>>>;
  write?<Raw, Value>(prompt: JudgePrompt<Raw, Value>): Promise<Checked<Value>>;
  spending(): Spending;
}

/** The part of a judge that differs between its kinds. */
export type BackEnd = Pick<OpenedJudge, "ask" | "write" | "spending">;

/** Checks a value against a schema, with faults that a person or a model can act on. */
export function checkShape<Value>(schema: z.ZodType<Value>, answer: unknown): Checked<Value> {
  const parsed = schema.safeParse(answer);
  if (parsed.success) return { value: parsed.data, faults: [] };
  const [{ path, message }] = parsed.error.issues;
  return { faults: [`the answer is malformed${path.length ? ` at ${path.join(".")}` : ""}: ${message}`] };
}
