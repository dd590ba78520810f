import { createReadStream, createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { messageOf } from "../../model/error.ts";
import { ensureFolder } from "../project.ts";
import { Appender } from "./appender.ts";
import { packBody } from "./packing.ts";
import { Patcher } from "./patcher.ts";
import {
  type CallEnd,
  type CallStart,
  RUN_FORMAT,
  RUN_VERSION,
  type RunDetails,
  type RunHeader,
  type RunRecord,
  type SpanStart,
} from "./records.ts";

export interface RunWriterOptions extends RunDetails {
  /** Is called with a message when a write fails. */
  onFailure?: (message: string) => void;
}

/** Where a recorder left its run. */
export interface RecordedFile {
  /** The run's id. Empty if the recorder was off. */
  id: string;
  /** The run's file. Absent if nothing was recorded, or if writing failed. */
  path?: string;
  /** Why the file is missing or incomplete. */
  failure?: string;
}

/** Writes one run, exactly as given: redact first. No method throws, and the file appears with its first record. */
export class RunWriter {
  readonly id: string = crypto.randomUUID().replaceAll("-", "").slice(0, 12);
  #header?: RunHeader;
  #path?: string;
  #file: Appender;
  #patcher?: Patcher;
  #originals?: Patcher;
  #nextId = 0;
  #held?: (RunHeader | RunRecord)[];
  #closing?: Promise<RecordedFile>;

  constructor(store: string, { onFailure, ...details }: RunWriterOptions = {}) {
    this.#header = { format: RUN_FORMAT, version: RUN_VERSION, id: this.id, start: Date.now(), ...details };
    this.#file = new Appender(
      () => this.#path = join(ensureFolder(store, "runs"), `${this.id}.jsonl`),
      (error) => onFailure?.(`Run ${this.id} cannot be written, and the agent goes on: ${messageOf(error)}`),
    );
  }

  /** The file that is being written, once it has a record. */
  get path(): string | undefined {
    return this.#path;
  }

  /**
   * The request is the first `kept` characters of the last one, then `text`. `own` gives the agent's own in the
   * same way, where a fix changed it. Gives the id for `closeCall`.
   */
  openCall(call: CallStart, text: string, kept = 0, own?: { text: string; kept?: number }): number {
    const id = this.#nextId++;
    const request = (this.#patcher ??= new Patcher()).patch(id, text, kept);
    const original = own && (this.#originals ??= new Patcher()).patch(id, own.text, own.kept);
    this.write({ type: "open", kind: "call", id, ...call, request, original });
    return id;
  }

  closeCall(id: number, reply: CallEnd): void {
    this.write({ type: "close", id, ...reply, body: reply.body && packBody(reply.body) });
  }

  /** Gives the id for its `close` record, and for the `parent` of what happens inside. */
  openSpan({ name, start, parent, agent }: SpanStart): number {
    const id = this.#nextId++;
    this.write({ type: "open", kind: "span", id, name, start, parent, agent });
    return id;
  }

  /** Writes any record, after the header if it is the first. */
  write(record: RunRecord): void {
    if (this.#closing) return;
    if (this.#header) this.#append(this.#header);
    this.#header = undefined;
    this.#append(record);
  }

  /** Keeps records in memory until `release`. */
  hold(): void {
    this.#held = [];
  }

  /** Writes what was held, through a replacer for `JSON.stringify`. */
  release(replacer: (key: string, value: unknown) => unknown): void {
    this.#header &&= JSON.parse(JSON.stringify(this.#header, replacer));
    for (const record of this.#held ?? []) this.#file.append(JSON.stringify(record, replacer));
    this.#held = undefined;
  }

  /** Writes what is batched, now. For a process's `exit` event. */
  flush(): void {
    this.#file.flush();
  }

  /** Frees the memory of earlier requests. The next one can keep nothing of them. */
  forgetRequests(): void {
    this.#patcher = this.#originals = undefined;
  }

  /** Replaces the file by its gzip. Later records are ignored. */
  close(): Promise<RecordedFile> {
    return this.#closing ??= this.#save();
  }

  #append(record: RunHeader | RunRecord): void {
    if (this.#held) this.#held.push(record);
    else this.#file.append(JSON.stringify(record));
  }

  async #save(): Promise<RecordedFile> {
    this.flush();
    this.forgetRequests();
    const { id } = this;
    const { failure } = this.#file;
    if (failure !== undefined) return { id, failure: messageOf(failure) };
    return this.#path ? { id, path: await compress(this.#path) } : { id };
  }
}

/** Gives the file that holds the run afterwards: the plain one stays if there is no room for its gzip. */
async function compress(path: string): Promise<string> {
  const temporary = `${path}.tmp`;
  try {
    await pipeline(
      createReadStream(path),
      createGzip(),
      createWriteStream(temporary, { mode: 0o600, flush: true }),
    );
    await rename(temporary, `${path}.gz`);
    await rm(path);
    return `${path}.gz`;
  } catch {
    await rm(temporary, { force: true }).catch(() => {});
    return path;
  }
}
