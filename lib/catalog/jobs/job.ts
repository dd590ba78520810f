import { HindcastError, messageOf } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { Skipped } from "../../model/result.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { Config } from "../../store/config.ts";
import { contentOfFile, Scratch } from "../../load/content.ts";
import type { Bundle, Input } from "../../load/format.ts";
import { FormatFinder } from "../../load/formats.ts";
import { inputOfContent } from "../../load/input.ts";
import { narrow, type Narrowing } from "../../load/narrow.ts";
import { Prices } from "../../load/prices.ts";
import { readInput, unreadable } from "../../load/read.ts";
import { statOf } from "../../load/folder.ts";

/** Something to work out for each run. */
export interface Job<Value> {
  map(run: Trajectory): Value | Promise<Value>;
  /** Set if `map` needs no costs. */
  unpriced?: boolean;
  /** Set if a value is plain JSON that depends on its run alone. Then workers share the files, and an index keeps the values. */
  pure?: {
    /** Each name has an index of its own. */
    name: string;
    /** Whatever else decides the values. A worker makes the same job from it. */
    settings?: unknown;
    /** Whether a value may be kept. By default all may. */
    lasts?(value: Value): boolean;
    /** Receives what the job has to say in a worker. */
    onNote?(note: string): void;
    /** Set if a worker has child processes. It is then left to end them, as they would outlive it. */
    startsProcesses?: boolean;
    startWorker(): Worker;
  };
}

export interface JobOptions extends Narrowing {
  score?: string;
  prices?: Config["prices"];
}

/** What runs are told apart and chosen by. Labels and the rest of a set can change it. */
export interface RunHead extends Pick<Trajectory, "id" | "source" | "taskId" | "outcome"> {
  start?: number;
}

/** A job's value for a run, or why narrowing left nothing of the run. */
export type Mapped<Value> = { head: RunHead; value: Value } | { head: RunHead; problem: string };

/** All that came of one bundle. */
export interface BundleResult<Value> {
  runs: Mapped<Value>[];
  skipped?: Skipped;
}

export function headOf({ id, source, taskId, outcome, steps }: Trajectory): RunHead {
  const timed = steps.find(({ start, end }) => (start ?? end) !== undefined);
  return withoutUndefined({ id, source, taskId, outcome, start: timed?.start ?? timed?.end });
}

export function applyHead(target: Omit<RunHead, "start">, { start: _start, ...fields }: RunHead): void {
  Object.assign(target, fields);
}

const placeOf = (source: string) => statOf(source) ? Deno.realPathSync(source).replace(/\.gz$/, "") : source;

/** Takes inputs to a job's values. The main thread and every worker have one each. */
export class JobRunner<Value> {
  readonly prices: Prices;
  readonly #formats = new FormatFinder();
  #scratch?: Scratch;

  constructor(readonly job: Job<Value>, readonly options: JobOptions) {
    this.prices = new Prices(options.prices);
  }

  async *read(input: Input, source?: string): AsyncGenerator<Trajectory> {
    const options = {
      score: this.options.score,
      place: source && placeOf(source),
    };
    for await (const run of readInput(input, options, this.#formats)) {
      if (source !== undefined) run.source = source;
      else if (run.source === input.name) delete run.source;
      if (!this.job.unpriced) await this.prices.addTo(run);
      yield run;
    }
  }

  async *readBundle({ main, parts }: Bundle): AsyncGenerator<Trajectory> {
    const inputs: Input[] = [];
    const warnings: string[] = [];
    for (const part of parts) {
      await this.#open(part).then((input) => inputs.push(input), (error) => warnings.push(messageOf(error)));
    }
    for await (const run of this.read(await this.#open(main, inputs), main)) {
      run.warnings.push(...warnings);
      yield run;
    }
  }

  async map(run: Trajectory, head = headOf(run)): Promise<Mapped<Value>> {
    let narrowed;
    try {
      narrowed = narrow(run, this.options);
    } catch (error) {
      return { head, problem: messageOf(error) };
    }
    return { head, value: await this.job.map(narrowed) };
  }

  /** Only for pure jobs, whose values keep none of the bytes that were read. */
  async mapBundle(bundle: Bundle): Promise<BundleResult<Value>> {
    (this.#scratch ??= new Scratch()).reset();
    const runs: Mapped<Value>[] = [];
    try {
      for await (const run of this.readBundle(bundle)) runs.push(await this.map(run));
      return { runs };
    } catch (error) {
      return { runs, skipped: unreadable(bundle.main, error).skipped };
    }
  }

  async #open(path: string, parts?: Input[]): Promise<Input> {
    try {
      return inputOfContent(path, await contentOfFile(path, this.#scratch), parts);
    } catch (error) {
      // What is refused here is damaged or too large, and may well be a log.
      throw unreadable(path, error, error instanceof HindcastError ? "gzip" : undefined);
    }
  }
}
