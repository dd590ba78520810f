import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { digestOf } from "../../model/digest.ts";
import { HindcastError } from "../../model/error.ts";
import { estimateTokens, excerpt } from "../../model/text.ts";
import { errorMessageIn } from "../../wire/reply.ts";
import { providerNamed } from "../providers.ts";
import type { Answer } from "../sender.ts";
import { BatchFolder } from "./batch_folder.ts";
import type { CallerSettings } from "./caller.ts";
import { AnswerPending, type Spending } from "./judge.ts";
import { LlmBackEnd, USUAL_OUTPUT_TOKENS } from "./llm.ts";

export const DEFAULT_BATCH_MODEL = "gpt-5";

/** A judge's back end that writes its requests to a folder, and finds their answers there on a later call. */
export class BatchBackEnd extends LlmBackEnd {
  // Asking again would take a whole round.
  protected override readonly retriesPartAnswers = false;
  #folder: BatchFolder;
  #received = 0;
  #pending = new Set<string>();

  constructor(
    { folder, model, cwd = "." }: { folder: string; model: string; cwd?: string },
    settings: Omit<CallerSettings, "target">,
  ) {
    if (!folder.trim()) throw new HindcastError("Name the batch's folder, as in --judge batch:judged.");
    const path = resolve(cwd, folder);
    const url = pathToFileURL(path);
    super({ ...settings, target: { url, model, dialect: "openai-chat", provider: providerNamed("openai") } });
    this.#folder = new BatchFolder(path, settings.dryRun);
  }

  override async post(request: string): Promise<Answer> {
    const id = `hindcast-${digestOf(request, 16)}`;
    const answer = this.#folder.answerTo(id);
    if (!answer) {
      if (!this.#pending.has(id)) {
        const { sender, price, target: { model } } = this.settings;
        await sender.asCall(
          () => Promise.resolve(this.#folder.add(id, JSON.parse(request))),
          async () => ({
            model,
            cost: await price({ input: estimateTokens(request), output: USUAL_OUTPUT_TOKENS }),
          }),
        );
        this.#pending.add(id);
      }
      throw new AnswerPending(this.#folder.requestFile);
    }
    this.#received++;
    const { status } = answer;
    const body = new TextEncoder().encode(JSON.stringify(answer.body ?? null));
    const error = status < 300
      ? undefined
      : `The batch answered ${id} with ${status}: ${excerpt(errorMessageIn(body), 300)}`;
    return { status, body, error, start: Date.now(), end: Date.now() };
  }

  /** A request counts as a call when its answer is read, since that is when its cost is known. */
  override spending(): Spending {
    const spending = super.spending();
    if (this.settings.dryRun) return spending;
    return {
      ...spending,
      calls: this.#received,
      ...this.#pending.size ? { pending: this.#pending.size } : {},
    };
  }
}
