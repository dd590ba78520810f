import { HindcastError, messageOf } from "../../model/error.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { detectAll, type Detector } from "../../motif/detector.ts";
import { type MotifSet, openMotifs, projectMotifs } from "../../motif/open_motifs.ts";
import type { Findings } from "../../motif/scan_run.ts";
import { fileRecipe } from "../../motif/recipe.ts";
import { batchNamed } from "../../send/judge/names.ts";
import { storeFolder } from "../../store/project.ts";
import { storedUserFile } from "../../store/user_files.ts";
import { skippedBy } from "../common/findings.ts";
import type { WatchOptions } from "./options.ts";

const LOOK_EVERY_MS = 2000;

/** Differs once a motif of the project is added, removed or edited. */
async function stateOfMotifs(cwd?: string): Promise<string> {
  const store = storeFolder({ cwd });
  const states = (await projectMotifs({ cwd })).map((name) => {
    const file = storedUserFile(store, "motif", name);
    return [name, file && fileRecipe(file)];
  });
  // A file that was only just written is read once more when it has settled.
  return JSON.stringify(states, (key, value) => key === "nonce" || value);
}

/** The motifs of a watch. They follow the project's, so a cause that is saved meanwhile joins them. */
export class WatchedMotifs implements AsyncDisposable {
  #opened?: MotifSet;
  #state = "";
  #nextLook = 0;
  #toldOf = new Set<string>();

  private constructor(
    private readonly options: WatchOptions,
    private readonly onNote: (message: string) => void,
  ) {}

  static async open(options: WatchOptions, onNote: (message: string) => void): Promise<WatchedMotifs> {
    if (typeof options.judge === "string" && batchNamed(options.judge.trim())) {
      throw new HindcastError("A batch cannot judge runs as they come. Name a judge that answers at once.");
    }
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

  /** Callers must wait for one scan before they start the next. */
  async scan(run: Trajectory): Promise<Findings> {
    // Motifs are not reloaded while there is a judge, because that would reset its spending cap.
    if (this.options.motifs === undefined && !this.#opened!.judge && Date.now() > this.#nextLook) {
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
    // A fresh options object makes the config be read again.
    const { cwd, motifs, judge, baseUrl, apiKey, maxCalls, maxCost, approveAddress } = this.options;
    const state = motifs === undefined ? await stateOfMotifs(cwd) : "";
    if (this.#opened && state === this.#state) return;
    // With a signal, a motif's process outlasts the Ctrl-C after which the last runs are scanned.
    const { signal } = new AbortController();
    const opened = await openMotifs(motifs, {
      cwd,
      judge,
      baseUrl,
      apiKey,
      maxCalls,
      maxCost,
      approveAddress,
      signal,
      onLog: this.onNote,
    });
    const known = this.#opened && this.names;
    await this[Symbol.asyncDispose]();
    [this.#opened, this.#state] = [opened, state];
    const added = this.names.filter((name) => known?.includes(name) === false);
    if (added.length > 0) this.onNote(`Now also watching ${added.join(", ")}.`);
    for (const { source, reason } of skippedBy(opened.summarize([], []))) {
      this.#tellOnce(source, `The ${source} is not watched: ${reason}`);
    }
  }

  #tellOnce(about: string, message: string): void {
    if (!this.#toldOf.has(about)) this.onNote(message);
    this.#toldOf.add(about);
  }
}
