import { statSync } from "node:fs";
import { clearTimeout, setTimeout } from "node:timers";
import { appendTo, currentFile } from "./compress.ts";

const FLUSH_AFTER_MS = 50;
const FLUSH_AT_CHARACTERS = 256 * 1024;
const MAX_BACKLOG_CHARACTERS = 64 * 1024 * 1024;

/**
 * Appends lines to a private file in batches, and never throws. What the disk refuses is kept and tried again,
 * since later lines depend on it; past a bound, the file ends there.
 */
export class Appender {
  /** Why some lines are not on the disk, while that is so. */
  failure?: unknown;
  /** Where the file is while it is plain, once it has been made. */
  path?: string;
  #lines = "";
  #backlog: string[] = [];
  #backlogLength = 0;
  #timer?: ReturnType<typeof setTimeout>;
  #locate: () => string;
  #onFailure: (error: unknown) => void;

  /** `locate` makes the file's folder and gives its path. `onFailure` is called when writing starts to fail. */
  constructor(locate: () => string, onFailure: (error: unknown) => void) {
    this.#locate = locate;
    this.#onFailure = onFailure;
  }

  get hasBatch(): boolean {
    return this.#lines !== "";
  }

  /** Whether the file was deleted or emptied. If so, the lines that waited for it are dropped, and a new one is begun. */
  wasRemoved(): boolean {
    if (!this.path || this.#file()) return false;
    [this.#lines, this.#backlog, this.#backlogLength] = ["", [], 0];
    this.path = undefined;
    return true;
  }

  append(line: string): void {
    this.#lines += `${line}\n`;
    if (this.#lines.length >= FLUSH_AT_CHARACTERS) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), FLUSH_AFTER_MS).unref();
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const lines = this.#lines;
    this.#lines = "";
    if (this.failure !== undefined && this.#backlogLength > MAX_BACKLOG_CHARACTERS) {
      return void (this.#backlog = []);
    }
    if (lines) this.#backlog.push(lines);
    this.#backlogLength += lines.length;
    try {
      if (this.#backlog.length > 0) this.#writeBacklog();
      this.failure = undefined;
    } catch (error) {
      if (this.failure === undefined) this.#onFailure(error);
      this.failure = error;
    }
  }

  /** The file that was begun, unless it is gone or empty. */
  #file(): string | undefined {
    const file = currentFile(this.path!);
    try {
      return file && statSync(file).size > 0 ? file : undefined;
    } catch {
      // Another process has just gzipped or deleted it.
      return currentFile(this.path!);
    }
  }

  // The file is open only while it is written, so that one process can record thousands of runs.
  #writeBacklog(): void {
    const file = this.path ? this.#file() : this.#locate();
    while (file && this.#backlog.length > 0) {
      appendTo(file, this.#backlog[0]);
      this.path ??= file;
      this.#backlogLength -= this.#backlog.shift()!.length;
    }
  }
}
