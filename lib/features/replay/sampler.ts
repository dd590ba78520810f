import type { FixRunner } from "../../fix/fix_runner.ts";
import type { Prices } from "../../load/prices.ts";
import { RunBuilder } from "../../load/run_builder.ts";
import { actionsLike } from "../../load/text_actions/text_actions.ts";
import { messageOf } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { ProgressOptions } from "../../model/result.ts";
import { stepRefOf } from "../../model/run_name.ts";
import { totalSpending } from "../../model/summary.ts";
import { estimateTokens } from "../../model/text.ts";
import type { Step } from "../../model/trajectory.ts";
import { redactValue } from "../../redact/redact.ts";
import { SendingStopped } from "../../send/sender.ts";
import { appendGrade, appendSample, type SavedKind, writeResult } from "../../store/experiments.ts";
import { toStored } from "../../store/run_refs.ts";
import { readReply } from "../../wire/reply.ts";
import { modelOf } from "../../wire/request.ts";
import { changeSources } from "./cited_steps.ts";
import type { Outgoing, PreparedStep, Setting } from "./request/prepare.ts";
import type { Site } from "./request/replayable.ts";
import type { Estimate, Experiment, Grade, Replay, SavedResult, Spent } from "./types.ts";

interface SamplerOptions extends ProgressOptions {
  /** Where samples are saved; absent if they are not. */
  store?: string;
  prices: Prices;
  /** The saved result that this work continues, and takes the place of. */
  earlier?: SavedResult;
}

/** What a reply to a request would use, going by the recorded reply and by how much the request has grown. */
function likelyReply({ step, control }: PreparedStep, { request, target }: Outgoing) {
  const size = estimateTokens(request.text);
  const added = size - estimateTokens(control.request.text);
  const input = step.call && step.usage ? Math.max(0, step.usage.input + added) : size;
  const output = step.usage?.output ?? estimateTokens(step.text + JSON.stringify(step.toolCalls));
  const call = { dialect: request.dialect.name, url: target.url.href };
  return { role: "assistant" as const, model: modelOf(request), usage: { input, output }, call };
}

/** Sends prepared requests and gives their replies as steps, each priced and saved as it arrives. */
export class Sampler {
  readonly id: string;
  /** Those of their edits that changed no request are noted in the result. */
  fixes: FixRunner[] = [];
  /** How many samples there will be at most, where that is less than the cap. */
  planned = Infinity;
  #start = Date.now();
  #samples: Step[] = [];
  /** What each reply is called in the file of samples. */
  #names = new Map<Step, string>();
  #saved?: string;
  #stopped?: Spent["stopped"];

  constructor(readonly setting: Setting, readonly options: SamplerOptions) {
    this.id = options.earlier?.id ?? crypto.randomUUID().slice(0, 8);
  }

  /** A failed call is a step with `error`. It rejects only when sending has to stop. */
  async sample(site: Site, { request, target, headers }: Outgoing, fix?: string): Promise<Step> {
    const { prices } = this.options;
    const answer = await this.setting.sender.send(target, request.text, headers, (call) => prices.of(call));
    const reply = readReply(request.dialect, answer);
    const { index, thread } = site.step;
    const builder = new RunBuilder();
    const step = builder.add({
      ...reply,
      role: "assistant",
      toolCalls: reply.toolCalls.length > 0 ? reply.toolCalls : actionsLike(site.run.steps, reply.text),
      model: reply.model || modelOf(request),
      error: answer.error ?? reply.error,
      start: answer.start,
      end: answer.end,
      call: withoutUndefined({ dialect: request.dialect.name, url: target.url.href, status: answer.status }),
    });
    await this.options.prices.addTo(builder.finish({ id: this.id, format: "replay" }));
    this.#samples.push(Object.assign(step, { index, thread }));
    this.#names.set(step, crypto.randomUUID());
    const sample = { ...stepRefOf(site.run, index), sample: this.#names.get(step), fix, reply: step };
    this.#saved = this.#save("The samples", sample, appendSample) ?? this.#saved;
    this.options.onProgress?.({ unit: "calls", done: this.#samples.length, total: this.#mostSamples() });
    return step;
  }

  saveGrade(reply: Step, grade: Grade): void {
    this.#save("The samples", { sample: this.#names.get(reply), grade }, appendGrade);
  }

  #mostSamples(): number {
    return Math.min(this.planned, this.setting.sender.maxCalls);
  }

  /** A failed write becomes a note and not an error, so that the user still gets the replies that were paid for. */
  #save<Value, Saved>(what: string, value: Value, write: (store: string, id: string, value: Value) => Saved) {
    const { store } = this.options;
    try {
      return store ? write(store, this.id, redactValue(value, this.setting.redact)) : undefined;
    } catch (error) {
      this.setting.notes.add(`${what} could not be saved: ${messageOf(error)}`);
    }
  }

  /** Saves a result that took any calls. A failure to do so is one more of its notes. */
  saved<Result extends Spent & { kind: SavedKind }>(result: Result): Result {
    const write = (store: string, id: string, saved: Result) => {
      const portable = structuredClone(saved) as unknown as Experiment | Replay;
      changeSources(portable, (step) => toStored(store, step));
      const best = portable.kind === "experiment" ? portable.best?.name : undefined;
      writeResult(store, id, { ...portable, ...best && { best } });
    };
    if (this.setting.sender.calls) this.#save(`The ${result.kind}`, result, write);
    return { ...result, notes: this.spent().notes };
  }

  /** A number for each planned sample. One past the cap is enough for the result to say that it was reached. */
  turns(): number[] {
    return [...Array(Math.min(this.planned, this.setting.sender.maxCalls + 1)).keys()];
  }

  /** Waits for all of the work, which the cap or Ctrl-C may end early. */
  async untilStopped(work: Promise<unknown>[]): Promise<void> {
    for (const outcome of await Promise.allSettled(work)) {
      if (outcome.status === "fulfilled") continue;
      if (!(outcome.reason instanceof SendingStopped)) throw outcome.reason;
      this.#stopped ??= outcome.reason.reason;
      if (this.#stopped === "cost") this.setting.notes.add(outcome.reason.message);
    }
  }

  /** What the planned samples would take if they were like these requests, at list prices and with no cache. */
  async estimate(sites: PreparedStep[], requestsOf: (site: PreparedStep) => Outgoing[]): Promise<Estimate> {
    const builder = new RunBuilder();
    for (const site of sites) {
      for (const outgoing of requestsOf(site)) builder.add(likelyReply(site, outgoing));
    }
    await this.options.prices.addTo(builder.finish({ id: this.id, format: "replay" }));
    const { usage: { input, output } = { input: 0, output: 0 }, cost } = totalSpending(builder.steps);
    const affordable = cost
      ? Math.floor(this.setting.sender.cap.maxCost / cost * builder.steps.length)
      : Infinity;
    const most = Math.min(this.#mostSamples(), affordable);
    const scale = most / builder.steps.length;
    const usage = { input: Math.round(input * scale), output: Math.round(output * scale) };
    return withoutUndefined({ calls: most, usage, cost: cost === undefined ? undefined : cost * scale });
  }

  spent(): SavedResult {
    const { earlier } = this.options;
    return withoutUndefined({
      id: this.id,
      start: earlier?.start ?? this.#start,
      calls: (earlier?.calls ?? 0) + this.setting.sender.calls,
      stopped: this.#stopped,
      saved: this.#saved,
      notes: [...this.fixes.flatMap((fix) => fix.idleEdits?.() ?? []), ...this.setting.notes],
      ...totalSpending(earlier ? [earlier, ...this.#samples] : this.#samples),
    });
  }
}
