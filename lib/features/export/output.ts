import { closeSync, mkdirSync, openSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { writing } from "../../store/files.ts";

/** A file that takes its name only when it is whole, so that a failed export spoils nothing. */
export class Output implements Disposable {
  bytes = 0;
  readonly #temporary: string;
  #descriptor?: number;

  constructor(readonly path: string) {
    // Searches for runs pass over names that start with a dot, so an export never reads itself.
    this.#temporary = join(dirname(path), `.${basename(path)}.${crypto.randomUUID().slice(0, 8)}.tmp`);
    writing(this.path, () => {
      if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) {
        throw new Error("it is not a plain file");
      }
      mkdirSync(dirname(path), { recursive: true });
      this.#descriptor = openSync(this.#temporary, "wx", 0o600);
    });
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
    this.#close();
    rmSync(this.#temporary, { force: true });
  }

  #close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
