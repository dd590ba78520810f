import { HindcastError, messageOf } from "../../model/error.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { detectAll, type Detector } from "../../motif/detector.ts";
import { type MotifSet, openMotifs, projectMotifs } from "../../motif/open_motifs.ts";
import type { Findings } from "../../motif/scan_run.ts";
import { skippedBy } from "../common/findings.ts";
import type { WatchOptions } from "./options.ts";

const LOOK_EVERY_MS = 2000;

/** The motifs of a watch. One that is added to the project meanwhile, such as a saved cause, joins them. */
export class WatchedMotifs implements AsyncDisposable {
  #opened?: MotifSet;
  #names = "";
  #nextLook = 0;
  #failed = new Set<string>();

  private constructor(
    private readonly options: WatchOptions,
    private readonly onNote: (message: string) => void,
  ) {}

  static async open(options: WatchOptions, onNote: (message: string) => void): Promise<WatchedMotifs> {
    await using stack = new AsyncDisposableStack();
    const motifs = stack.use(new WatchedMotifs(options, onNote));
    await motifs.#openIfChanged();
    const unknown = [options.alertOn ?? []].flat().find((name) => !motifs.names.includes(name));
    if (unknown !== undefined) {
      throw new HindcastError(`No motif "${unknown}" is being watched. See them with: hindcast motif ls`);
    }
    stack.move();
    return motifs;
  }

  get detectors(): Detector[] {
    return this.#opened!.detectors;
  }

  get names(): string[] {
    return this.detectors.map(({ info }) => info.name);
  }

  /** One call at a time. */
  async scan(run: Trajectory): Promise<Findings> {
    if (this.options.motifs === undefined && Date.now() > this.#nextLook) {
      await this.#openIfChanged().catch((error) =>
        this.#tellOnce("", `The motifs stay as they were: ${messageOf(error)}`)
      );
    }
    const found = await detectAll(run, this.detectors);
    for (const { motif, message } of found.errors) {
      this.#tellOnce(motif, `The motif ${motif} failed: ${message}`);
    }
    return found;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#opened?.[Symbol.asyncDispose]();
  }

  async #openIfChanged(): Promise<void> {
    this.#nextLook = Date.now() + LOOK_EVERY_MS;
    // Options of their own make a new call, which reads the config anew.
    const { cwd, motifs } = this.options;
    const names = motifs === undefined ? String(await projectMotifs({ cwd })) : "";
    if (this.#opened && names === this.#names) return;
    // With a signal, a motif's process outlasts the Ctrl-C after which the last runs are scanned.
    const opened = await openMotifs(motifs, { cwd, signal: new AbortController().signal });
    await this[Symbol.asyncDispose]();
    [this.#opened, this.#names] = [opened, names];
    for (const { source, reason } of skippedBy(opened.summarize([], []))) {
      this.#tellOnce(source, `The ${source} is not watched: ${reason}`);
    }
  }

  #tellOnce(about: string, message: string): void {
    if (this.#failed.size < this.#failed.add(about).size) this.onNote(message);
  }
}
