import { Buffer } from "node:buffer";
import { closeSync, openSync, writeSync } from "node:fs";
import { clearTimeout, setTimeout } from "node:timers";

const FLUSH_AFTER_MS = 50;
const FLUSH_AT_CHARACTERS = 256 * 1024;
const MAX_BACKLOG_BYTES = 64 * 1024 * 1024;

/**
 * Appends lines to a private file in batches, and never throws. What the disk refuses is kept and tried again,
 * since later lines depend on it; past a bound, the file ends there.
 */
export class Appender {
  /** Why some lines are not on the disk, while that is so. */
  failure?: unknown;
  #lines = "";
  #backlog: Buffer[] = [];
  #backlogBytes = 0;
  #timer?: ReturnType<typeof setTimeout>;
  #path?: string;
  #locate: () => string;
  #onFailure: (error: unknown) => void;

  /** `locate` makes the file's folder and gives its path. `onFailure` is called when writing starts to fail. */
  constructor(locate: () => string, onFailure: (error: unknown) => void) {
    this.#locate = locate;
    this.#onFailure = onFailure;
  }

  append(line: string): void {
    this.#lines += `${line}\n`;
    if (this.#lines.length >= FLUSH_AT_CHARACTERS) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), FLUSH_AFTER_MS).unref();
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const bytes = Buffer.from(this.#lines);
    this.#lines = "";
    if (this.#backlogBytes > MAX_BACKLOG_BYTES) return void (this.#backlog = []);
    if (bytes.length > 0) this.#backlog.push(bytes);
    this.#backlogBytes += bytes.length;
    try {
      if (this.#backlog.length > 0) this.#writeBacklog();
      this.failure = undefined;
    } catch (error) {
      if (this.failure === undefined) this.#onFailure(error);
      this.failure = error;
    }
  }

  // The file is open only while it is written, so that one process can record thousands of runs.
  #writeBacklog(): void {
    const file = openSync(this.#path ??= this.#locate(), "a", 0o600);
    try {
      while (this.#backlog.length > 0) {
        const written = writeSync(file, this.#backlog[0]);
        this.#backlogBytes -= written;
        if (written < this.#backlog[0].length) this.#backlog[0] = this.#backlog[0].subarray(written);
        else this.#backlog.shift();
      }
    } finally {
      closeSync(file);
    }
  }
}
