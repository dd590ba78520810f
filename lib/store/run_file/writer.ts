import { join } from "node:path";
import process from "node:process";
import { messageOf } from "../../model/error.ts";
import { ensureFolder } from "../project.ts";
import { Appender } from "./appender.ts";
import { compress, currentFile } from "./compress.ts";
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

const DELETED = "The run's file was deleted while it was being recorded, and with it what came before.";

export interface RunWriterOptions extends RunDetails {
  /** Is called with a message when a write fails. */
  onFailure?: (message: string) => void;
  /** Goes on with a run that was closed, whose calls and spans had the ids below `nextId`. */
  resume?: { id: string; nextId: number };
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

/** A request as the first `kept` characters of the one before, then `text`. */
interface RequestText {
  text: string;
  kept?: number;
}

/** The path that a run's file has until it is gzipped. */
export function plainPath(store: string, id: string): string {
  return join(store, "runs", `${id}.jsonl`);
}

/** The first line of a run that starts now. */
export function newHeader(id: string, details: RunDetails): RunHeader {
  return { format: RUN_FORMAT, version: RUN_VERSION, id, start: Date.now(), pid: process.pid, ...details };
}

/** Writes one run, exactly as given: redact first. No method throws, and the file appears with its first record. */
export class RunWriter {
  readonly id: string;
  #header: RunHeader;
  #needsHeader: boolean;
  #file: Appender;
  #patchers: { request?: Patcher; original?: Patcher } = {};
  #nextId: number;
  /** What was opened with a lower id was lost with a deleted file. */
  #firstKeptId = 0;
  #held?: (RunHeader | RunRecord)[];
  #isEnded = false;
  #closing?: Promise<RecordedFile>;

  constructor(store: string, { onFailure, resume, ...details }: RunWriterOptions = {}) {
    this.id = resume?.id ?? crypto.randomUUID().replaceAll("-", "").slice(0, 12);
    this.#nextId = resume?.nextId ?? 0;
    this.#header = newHeader(this.id, details);
    this.#needsHeader = !resume;
    this.#file = new Appender(
      () => (ensureFolder(store, "runs"), plainPath(store, this.id)),
      (error) => onFailure?.(`Run ${this.id} cannot be written, and the agent goes on: ${messageOf(error)}`),
    );
    if (resume) this.#file.path = plainPath(store, this.id);
  }

  /** Whether some lines still wait for a disk that refused them. */
  get isRefused(): boolean {
    return this.#file.failure !== undefined;
  }

  get nextId(): number {
    return this.#nextId;
  }

  /**
   * The request is the first `kept` characters of the last one, then `text`. `own` gives the agent's own in the
   * same way, where a fix changed it. Gives the id for `closeCall`.
   */
  openCall(call: CallStart, text: string, kept = 0, own?: RequestText): number {
    this.#startAgainIfDeleted();
    const id = this.#nextId++;
    const request = this.#patch("request", id, { text, kept });
    const original = own && this.#patch("original", id, own);
    this.#write({ type: "open", kind: "call", id, ...call, request, original });
    return id;
  }

  closeCall(id: number, reply: CallEnd): void {
    this.write({ type: "close", id, ...reply, body: reply.body && packBody(reply.body) });
  }

  /** Gives the id for its `close` record, and for the `parent` of what happens inside. */
  openSpan({ name, start, parent, agent }: SpanStart): number {
    if (!this.#file.hasBatch) this.#startAgainIfDeleted();
    const id = this.#nextId++;
    this.#write({ type: "open", kind: "span", id, name, start, parent, agent });
    return id;
  }

  /** Writes any record, after the header if it is the first. */
  write(record: RunRecord): void {
    if (!this.#file.hasBatch || record.type === "outcome") this.#startAgainIfDeleted();
    if (record.type === "task") this.#header = { ...this.#header, taskId: record.taskId };
    if (record.type !== "close" || record.id >= this.#firstKeptId) this.#write(record);
  }

  /** Keeps records in memory until `release`. */
  hold(): void {
    this.#held = [];
  }

  /** Writes what was held, through a replacer for `JSON.stringify`. */
  release(replacer: (key: string, value: unknown) => unknown): void {
    this.#header = JSON.parse(JSON.stringify(this.#header, replacer));
    for (const record of this.#held ?? []) this.#file.append(JSON.stringify(record, replacer));
    this.#held = undefined;
  }

  /** Writes what is batched, now, and says where the run is or why it is not on the disk. */
  flush(): RecordedFile {
    this.#file.flush();
    const [{ id }, { failure, path: plain }] = [this, this.#file];
    if (failure !== undefined) return { id, failure: messageOf(failure) };
    const path = plain && currentFile(plain);
    return path ? { id, path } : plain ? { id, failure: "its file was deleted" } : { id };
  }

  /** Frees the memory of earlier requests. The next one can keep nothing of them. */
  forgetRequests(): void {
    this.#patchers = {};
  }

  /** Replaces the file by its gzip. Later records are ignored. */
  close(): Promise<RecordedFile> {
    return this.#closing ??= this.#save();
  }

  /** A request cannot build on one that was lost with a deleted file, so it is then written whole. */
  #patch(side: "request" | "original", id: number, { text, kept = 0 }: RequestText) {
    const patcher = this.#patchers[side];
    if (patcher && patcher.lastId >= this.#firstKeptId) return patcher.patch(id, text, kept);
    return (this.#patchers[side] = new Patcher()).patch(id, (patcher?.lastText(kept) ?? "") + text);
  }

  #startAgainIfDeleted(): void {
    if (this.#isEnded || !this.#file.wasRemoved()) return;
    this.#header = { ...this.#header, start: Date.now() };
    [this.#needsHeader, this.#firstKeptId] = [true, this.#nextId];
    this.#write({ type: "warning", message: DELETED });
  }

  #write(record: RunRecord): void {
    if (this.#isEnded) return;
    for (const each of this.#needsHeader ? [this.#header, record] : [record]) {
      if (this.#held) this.#held.push(each);
      else this.#file.append(JSON.stringify(each));
    }
    this.#needsHeader = false;
  }

  async #save(): Promise<RecordedFile> {
    this.#isEnded = true;
    this.forgetRequests();
    const saved = this.flush();
    return saved.path ? { ...saved, path: await compress(this.#file.path!) } : saved;
  }
}
