import { type Content, contentOfFile, Scratch } from "../../load/content.ts";
import { statOf } from "../../load/folder.ts";
import type { Input } from "../../load/format.ts";
import { FormatFinder } from "../../load/formats.ts";
import { inputOfContent } from "../../load/input.ts";
import type { Narrowing } from "../../load/narrow.ts";
import { Downloads } from "../../load/objects/downloads.ts";
import { Prices } from "../../load/prices.ts";
import type { ProjectSecrets } from "../../load/project.ts";
import { readInput, unreadable } from "../../load/read.ts";
import { HindcastError, messageOf } from "../../model/error.ts";
import type { Skipped } from "../../model/result.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { createRedactor, type Redactor, withShortMemory } from "../../redact/redact.ts";
import { isS3, Refusal, StoreFault } from "../../s3/address.ts";
import { storeOnDemand } from "../../s3/open_store.ts";
import type { Config } from "../../store/config.ts";
import { withoutCopies } from "../copies.ts";
import { isCatalogFault } from "../database.ts";
import { type Head, headOf, narrowed, packHeads } from "../heads.ts";
import type { LogFiles } from "../member.ts";
import { type Job, valueOf } from "./job.ts";

/** All that decides what comes of a file, besides the file. */
export interface Reading extends Narrowing {
  score?: string;
  prices?: Config["prices"];
}

/** What came of one file. It is bytes and text, which cross threads quickly and keep no piece of the log in memory. */
export interface FileResult {
  heads: Uint8Array;
  /** Each run's, as JSON. */
  values: string[];
  skipped?: Skipped;
  /** What the catalog may keep of it. */
  keeps: "all" | "heads" | "nothing";
}

/** The same, with the heads not yet packed. */
export type FileFindings = Omit<FileResult, "heads"> & { heads: Head[] };

/** Takes files and inputs to priced runs. The main thread and every worker have one each. */
export class RunReader {
  readonly prices: Prices;
  readonly downloads: Downloads;
  readonly #formats = new FormatFinder();
  #scratch?: Scratch;
  #redact?: Redactor;

  /** With `unpriced`, runs get no costs, and the price list is not loaded. */
  constructor(
    readonly reading: Reading,
    readonly secrets: () => ProjectSecrets,
    readonly unpriced = false,
    store = storeOnDemand(),
  ) {
    this.downloads = new Downloads(store);
    this.prices = new Prices(reading.prices);
  }

  readonly redact: Redactor = (text) =>
    (this.#redact ??= withShortMemory(createRedactor(this.secrets())))(text);

  async *readInput(input: Input, source?: string, place = source): AsyncGenerator<Trajectory> {
    for await (const run of readInput(input, { score: this.reading.score, place }, this.#formats)) {
      if (source !== undefined) run.source = source;
      else if (run.source === input.name) delete run.source;
      if (!this.unpriced) await this.prices.addTo(run);
      yield run;
    }
  }

  async *readFiles(files: LogFiles, scratch?: Scratch): AsyncGenerator<Trajectory> {
    try {
      yield* this.#readFiles(files, scratch);
    } catch (error) {
      // A run file that closed since it was listed is now gzipped. It holds one run, so none has been given yet.
      const main = `${files.main}.gz`;
      if (files.objects || !files.main.endsWith(".jsonl") || statOf(files.main) || !statOf(main)) throw error;
      yield* this.#readFiles({ ...files, main }, scratch);
    }
  }

  async *#readFiles(files: LogFiles, scratch?: Scratch): AsyncGenerator<Trajectory> {
    const { main, parts, copied } = files;
    using downloaded = files.objects && await this.downloads.take(files);
    const contentOf = (path: string) => downloaded?.contentOf(path) ?? contentOfFile(path, scratch);
    const inputs: Input[] = [];
    const warnings: string[] = [];
    for (const part of parts) {
      await open(part, [], contentOf(part)).then(
        (input) => inputs.push(input),
        (error) => warnings.push(messageOf(error)),
      );
    }
    for await (const run of this.readInput(await open(main, inputs, contentOf(main)), main, placeOf(main))) {
      run.warnings.push(...warnings);
      yield withoutCopies(run, copied?.[run.key]);
    }
  }

  async resultOf<Value>(files: LogFiles, job: Job<Value>): Promise<FileResult> {
    return this.packed(await this.findingsOf(files, job));
  }

  packed({ heads, keeps, ...rest }: FileFindings): FileResult {
    // An id must stay as it is to name its run.
    const holdsSecret = heads.some(({ id }) => this.redact(id) !== id);
    return { ...rest, heads: packHeads(heads), keeps: holdsSecret ? "nothing" : keeps };
  }

  async findingsOf<Value>(files: LogFiles, job: Job<Value>): Promise<FileFindings> {
    (this.#scratch ??= new Scratch()).reset();
    const heads: Head[] = [];
    const values: string[] = [];
    let keeps: FileResult["keeps"] = "all";
    let skipped: Skipped | undefined;
    try {
      for await (const whole of this.readFiles(files, this.#scratch)) {
        const { run, problem } = narrowed(whole, this.reading);
        const value = problem ? null : await valueOf(job, run, { entry: files.entry, redact: this.redact });
        if (value !== null && job.shared?.lasts?.(value) === false) keeps = "heads";
        heads.push(headOf(whole, this.reading, this.redact));
        values.push(JSON.stringify(value));
      }
    } catch (error) {
      if (isCatalogFault(error) || error instanceof StoreFault) throw error;
      skipped = unreadable(files.main, error).skipped;
      skipped.reason = this.redact(skipped.reason);
    }
    job.flush?.();
    // A failure of the system, such as too many open files, may pass.
    const mayPass = skipped?.reason.includes("(os error") || this.downloads.unlikeListing.has(files);
    return { heads, values, skipped, keeps: mayPass ? "nothing" : keeps };
  }
}

/** A run file is gzipped when it closes. A pipe has no lasting place. */
function placeOf(path: string): string | undefined {
  try {
    return (isS3(path) ? path : Deno.realPathSync(path)).replace(/\.(gz|zst)$/, "");
  } catch {
    return undefined;
  }
}

async function open(path: string, parts: Input[], content: Promise<Content>): Promise<Input> {
  try {
    return inputOfContent(path, await content, parts);
  } catch (error) {
    // What is refused here is damaged, too large or forbidden, and may well be a log.
    const format = error instanceof Refusal ? "s3" : error instanceof HindcastError ? "gzip" : undefined;
    throw unreadable(path, error, format);
  }
}
