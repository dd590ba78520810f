// The run so far, as `when` sees it: the agent's own messages, without what was injected.

import { failureMarker } from "../../../load/failures.ts";
import { CapturedRunBuilder } from "../../../load/formats/hindcast/captured_run.ts";
import { pairResults } from "../../../load/pair_results.ts";
import type { Step, Trajectory } from "../../../model/trajectory.ts";
import type { Place } from "../../../fix/fix_runner.ts";
import { readReply, type WireResponse } from "../../../wire/reply.ts";
import { type ModelRequest, toolsOf } from "../../../wire/request.ts";
import { BodyCopy } from "../body_copy.ts";
import type { OpenCall } from "../exchange.ts";
import { endOf, findMark, type Mark } from "./marks.ts";

/** A model call whose reply is still to come. */
export interface LiveCall {
  place: Place;
  /** Filled in when the reply ends. */
  reply: Step;
  listener: OpenCall;
}

interface Pending {
  end: Mark;
  closeIfWhole(): void;
}

export class LiveRun {
  #captured = new CapturedRunBuilder();
  #markFailure = failureMarker("hindcast");
  #pending = new Set<Pending>();
  /** A step is added once it is final, since an isolated hint is sent each step only once. */
  readonly run: Trajectory = {
    id: "live",
    key: "",
    format: "hindcast",
    steps: [],
    threads: this.#captured.builder.threads,
    tools: [],
    warnings: [],
  };

  open(request: ModelRequest, agent?: string): LiveCall {
    this.#closeQuoted(request);
    const { steps } = this.#captured.builder;
    const first = steps.length;
    const { url, body } = request;
    const { step, close } = this.#captured.open({ method: "POST", url, body, agent, start: Date.now() });
    const added = steps.slice(first, -1);
    // Results that have no ids answer the calls of the thread's last reply.
    const asked = this.run.steps.findLast(({ role, thread }) =>
      role === "assistant" && thread === step.thread
    );
    pairResults(asked ? [asked, ...added] : added);
    for (const message of added) this.#add(message);
    this.run.task ??= added.find(({ role, text }) => role === "user" && text.trim())?.text;
    if (step.changed?.tools) {
      const byName = new Map([...this.run.tools, ...toolsOf(request)].map((tool) => [tool.name, tool]));
      this.run.tools = [...byName.values()];
    }
    const listener = this.#listen(request, (response) => {
      close({ ...response, end: Date.now() });
      this.#add(step);
    });
    const { thread, changed } = step;
    return { place: { index: this.run.steps.length, thread, changed }, reply: step, listener };
  }

  #add(step: Step): void {
    this.run.steps.push(this.#markFailure({ ...step, index: this.run.steps.length }));
  }

  /** An agent may act on a stream's last event, and call again, before the connection says that it is over. */
  #closeQuoted(request: ModelRequest): void {
    const isStored = request.dialect.stored?.(request.body).previous !== undefined;
    for (const { end, closeIfWhole } of this.#pending) {
      if (isStored || findMark(request, end) !== undefined) closeIfWhole();
    }
  }

  #listen(request: ModelRequest, onReply: (response: WireResponse) => void): OpenCall {
    const copy = new BodyCopy();
    let head: { status: number; encoding?: string } | undefined;
    const received = (error?: string): WireResponse => {
      try {
        return { status: head?.status, body: copy.decoded(head?.encoding), error };
      } catch {
        return { status: head?.status, body: "", error };
      }
    };
    const close = (error?: string) => void (this.#pending.delete(pending) && onReply(received(error)));
    const pending = {
      end: endOf(request),
      closeIfWhole: () => copy.length > 0 && !readReply(request.dialect, received()).error && close(),
    };
    this.#pending.add(pending);
    return {
      respond: (status, headers) => void (head = { status, encoding: headers["content-encoding"] }),
      add: (chunk) => copy.add(chunk),
      close,
    };
  }
}
