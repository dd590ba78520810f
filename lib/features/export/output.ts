import {
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import process from "node:process";
import { writing } from "../../store/files.ts";
import { mayRead } from "../../store/places.ts";
import { isRunning } from "../../store/processes.ts";

const TEMPORARY = /^\..+\.hindcast-(\d+)-[\da-f]{8}\.tmp$/;

/** Removes what exports left behind that were killed outright. */
function removeAbandoned(folder: string): void {
  for (const name of readdirSync(folder)) {
    const pid = TEMPORARY.exec(name)?.[1];
    if (pid && isRunning(Number(pid)) === false) rmSync(join(folder, name), { force: true });
  }
}

/** A file that takes its name only when it is whole, so that a failed export spoils nothing. */
export class Output implements Disposable {
  bytes = 0;
  readonly #temporary: string;
  #descriptor?: number;

  constructor(readonly path: string) {
    // Searches for runs pass over names that start with a dot, so an export never reads itself.
    const mark = `hindcast-${process.pid}-${crypto.randomUUID().slice(0, 8)}`;
    this.#temporary = join(dirname(path), `.${basename(path)}.${mark}.tmp`);
    writing(this.path, () => {
      if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) {
        throw new Error("it is not a plain file");
      }
      mkdirSync(dirname(path), { recursive: true });
      this.#descriptor = openSync(this.#temporary, "wx", 0o600);
      if (mayRead(dirname(path))) removeAbandoned(dirname(path));
    });
    globalThis.addEventListener("unload", this.#discard);
  }

  write(content: string | Uint8Array): void {
    const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
    writing(this.path, () => writeFileSync(this.#descriptor!, bytes));
    this.bytes += bytes.length;
  }

  commit(): void {
    this.#close();
    writing(this.path, () => renameSync(this.#temporary, this.path));
  }

  [Symbol.dispose](): void {
    globalThis.removeEventListener("unload", this.#discard);
    this.#discard();
  }

  readonly #discard = (): void => {
    this.#close();
    rmSync(this.#temporary, { force: true });
  };

  #close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
