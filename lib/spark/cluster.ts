import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { digestOf } from "../model/digest.ts";
import { HindcastError } from "../model/error.ts";
import { jsonLine } from "../model/json_line.ts";
import { installation } from "../model/release.ts";
import { TemporaryFolder } from "../store/temporary_folder.ts";
import type { UserFile } from "../store/user_files.ts";
import { archiveOf, pathInArchive } from "./archive.ts";
import { causeIn, launch, type Launcher } from "./launcher.ts";

/** What executors run. */
export interface Program {
  /** The URL of a module that calls `serveTasks` when it is the main one. */
  entry: string;
  userFiles?: readonly UserFile[];
  /** What every task has in common. It travels as they do, and never on a command line or in Spark's settings. */
  setup: unknown;
}

function failureOf(report: string): HindcastError {
  const [, said] = /^RuntimeError: (?:! )?(.*)$/m.exec(report) ?? [];
  const lacksDeno = /No such file or directory: 'deno'|Exec format error/.test(report);
  const cause = lacksDeno
    ? "An executor has no Deno that it can run. Put one on its PATH."
    : said ?? causeIn(report);
  return new HindcastError(`A task failed on the cluster. ${cause}`);
}

/** One Spark application. It starts when it is first given tasks, and Spark alone decides where and when they run. */
export class Cluster implements Disposable {
  readonly #stopping = new AbortController();
  readonly #shipped = new Set<string>();
  #started?: { folder: string; launcher: Promise<Launcher> };

  constructor(readonly master: string) {
    // `deno info` does not look inside an npm package.
    if (installation().kind === "packed") {
      throw new HindcastError("--spark needs Hindcast from JSR or from a clone, not from the npm tarball.");
    }
  }

  /** Gives each task's answer once, in the order in which they finish. */
  async *run<Answer>(
    { entry, userFiles = [], setup }: Program,
    tasks: readonly unknown[],
  ): AsyncGenerator<[place: number, Answer]> {
    const files = this.#started ? [] : this.#start();
    const { folder, launcher } = this.#started!;
    const name = `code-${digestOf(JSON.stringify([entry, userFiles]), 8)}`;
    const archive = join(folder, `${name}.zip`);
    const archives = this.#shipped.has(name) ? [] : [`${pathToFileURL(archive)}#${name}`];
    this.#shipped.add(name);
    const packing = archives.length &&
      archiveOf(entry, userFiles, this.#stopping.signal).then((zip) => writeFileSync(archive, zip));
    const [{ send, receive }] = await Promise.all([launcher, packing]);

    const command = ["deno", "run", "-A", "--quiet", "--cached-only", `${name}/${pathInArchive(entry)}`];
    await send(jsonLine({ command, files, archives, tasks: tasks.length }));
    await send(jsonLine(setup));
    for (const [place, task] of tasks.entries()) await send(jsonLine({ place, task }));
    const open = new Set(tasks.keys());
    for (;;) {
      const { place, answer, failure, done } = JSON.parse(await receive());
      if (failure !== undefined) throw failureOf(failure);
      if (done && open.size) throw new HindcastError(`Spark lost the answers of ${open.size} tasks.`);
      if (done) return;
      if (open.delete(place)) yield [place, answer];
    }
  }

  [Symbol.dispose](): void {
    this.#stopping.abort();
  }

  /** Gives the files for every executor: this Deno, for those that have none. */
  #start(): string[] {
    const folder = new TemporaryFolder();
    const deno = join(folder.path, "deno");
    const isPortable = process.platform === "linux";
    if (isPortable) copyFileSync(process.execPath, deno);
    const launcher = launch(this.master, folder.path, this.#stopping.signal, () => folder[Symbol.dispose]());
    this.#started = { folder: folder.path, launcher };
    return isPortable ? [deno] : [];
  }
}
