// Which run a call belongs to: the one that its headers, its trace or its thread names.

import { digestOf } from "../../model/digest.ts";
import { responseOf } from "../../store/run_file/reader.ts";
import type { CallEnd } from "../../store/run_file/records.ts";
import { BodyCopy } from "./body_copy.ts";
import type { SentRequest } from "./exchange.ts";
import { LABEL_HEADERS, readLabels } from "./labels.ts";
import type { PlacedCall, ThreadSplitter } from "./thread_splitter.ts";

const TRACE_ID = /^\w\w-(\w{32})-/;

export interface CallPlace {
  /** Equal for the calls of one run. It is a digest, as names may hold secrets. */
  key: string;
  name?: string;
  /** Set if the name is the agent's own, from `X-Hindcast-Run`. */
  isNamed?: boolean;
  task?: string;
  /** The id of the trace that the call was made in. */
  trace?: string;
  /** Set for the one run of calls that nothing splits, which lasts as long as the proxy. */
  isEndless?: boolean;
  replied?(reply: CallEnd): void;
}

export class CallPlacer {
  constructor(private readonly split?: "trace" | "thread", private readonly splitter?: ThreadSplitter) {}

  /** Also gives the request as it is to be stored, with its labels out of its headers. */
  place({ headers: all, ...sent }: SentRequest): { request: SentRequest; place: CallPlace } {
    const { agent, run: named, task, metadata } = readLabels(all);
    const headers = Object.fromEntries(Object.entries(all).filter(([name]) => !LABEL_HEADERS.includes(name)));
    const request = { ...sent, headers, agent, metadata };
    const trace = TRACE_ID.exec(headers.traceparent ?? "")?.[1].toLowerCase();
    const placed = named ? undefined : this.#placeInThread(request);
    const name = named ?? (this.split === "trace" ? trace : placed?.name);
    // What belongs to no trace or thread, such as embeddings, is one run a day, so that it too comes to an end.
    const day = this.split && !name ? new Date().toDateString() : undefined;
    // A named run is one run, whichever of its calls say what its task is.
    const key = digestOf(JSON.stringify(named ?? [name, task, day]), 24);
    const replied = placed && ((reply: CallEnd) => placed.replied(responseOf(reply)));
    const isEndless = !this.split && !name && !task;
    return { request, place: { key, name, isNamed: named !== undefined, task, trace, isEndless, replied } };
  }

  #placeInThread({ url, headers, body, metadata }: SentRequest): PlacedCall | undefined {
    if (!this.splitter) return undefined;
    try {
      const bytes = BodyCopy.of(body).decoded(headers["content-encoding"]);
      return this.splitter.place({ url, body: new TextDecoder().decode(bytes) }, metadata);
    } catch {
      // A body that cannot be read belongs to no thread, and its record says why.
      return undefined;
    }
  }
}
