// A worker that answers questions about many runs, so that the server goes on answering pages meanwhile.

import { Catalog } from "../../../catalog/catalog.ts";
import { HindcastError, messageOf } from "../../../model/error.ts";
import { storeFolder } from "../../../store/project.ts";
import { answer, type Question } from "./questions.ts";
import { NotFound, type ServedRuns } from "./served_runs.ts";
import { openSource, type Source } from "./source.ts";

/** The first of these that fits is the class that a fault has on the other side. */
const FAULTS = [NotFound, HindcastError, Error];

interface Asked extends Question {
  number: number;
  /** The state of the runs that the server knows. */
  version: string;
}

interface Answered {
  number: number;
  value?: unknown;
  fault?: { kind: number; message: string };
}

export class QuestionWorker implements Disposable {
  #worker?: Worker;
  #asked = 0;
  readonly #waiting = new Map<number, PromiseWithResolvers<unknown>>();

  constructor(private readonly source: Source) {}

  ask(question: Question, version: string): Promise<unknown> {
    const [number, waiting] = [this.#asked++, Promise.withResolvers()];
    this.#waiting.set(number, waiting);
    (this.#worker ??= this.#start()).postMessage({ ...question, number, version } satisfies Asked);
    return waiting.promise;
  }

  [Symbol.dispose](): void {
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  #start(): Worker {
    const worker = new Worker(import.meta.url, { type: "module" });
    worker.onmessage = ({ data: { number, value, fault } }: MessageEvent<Answered>) => {
      const { resolve, reject } = this.#waiting.get(number)!;
      this.#waiting.delete(number);
      if (fault) reject(new FAULTS[fault.kind](fault.message));
      else resolve(value);
    };
    worker.onerror = (event) => {
      event.preventDefault();
      this[Symbol.dispose]();
      for (const { reject } of this.#waiting.values()) reject(new Error(event.message));
      this.#waiting.clear();
    };
    worker.postMessage(this.source);
    return worker;
  }
}

function answerQuestions(source: Source): void {
  const catalog = new Catalog(storeFolder(source.options));
  let opened: { version: string; runs: Promise<ServedRuns> } | undefined;
  self.onmessage = async ({ data: { number, version, ...question } }: MessageEvent<Asked>) => {
    if (opened?.version !== version) opened = { version, runs: openSource(source, catalog) };
    try {
      self.postMessage({ number, value: await answer(await opened.runs, question) } satisfies Answered);
    } catch (error) {
      const kind = FAULTS.findIndex((kind) => error instanceof kind || kind === Error);
      self.postMessage({ number, fault: { kind, message: messageOf(error) } } satisfies Answered);
    }
  };
}

if (import.meta.main) self.onmessage = ({ data }: MessageEvent<Source>) => answerQuestions(data);
