import { dirname, join, resolve } from "node:path";
import { Catalog } from "../../../catalog/catalog.ts";
import type { Member } from "../../../catalog/member.ts";
import { oneRun } from "../../../features/common/runs.ts";
import { statOf } from "../../../load/folder.ts";
import { stampOf } from "../../../load/stamp.ts";
import { messageOf } from "../../../model/error.ts";
import type { ProgressOptions } from "../../../model/result.ts";
import { annotatedNames, ANNOTATIONS_FILE } from "../../../store/annotations.ts";
import { storeFolder } from "../../../store/project.ts";
import { INDEX_FILE } from "../../../store/run_index.ts";
import { QuestionWorker } from "./question_worker.ts";
import { Answers } from "./answers.ts";
import { ChangeWatcher } from "./change_watcher.ts";
import { OpenRun } from "./open_run.ts";
import { answer, type Question, type Topic } from "./questions.ts";
import type { ServedRuns } from "./served_runs.ts";
import { openSource, type Source } from "./source.ts";

const [ANSWERS_KEPT, RUNS_KEPT] = [4, 8];
/** Scanning and diagnosing a longer run would be felt as a wait. */
const LONG_RUN = 1500;
/** These take long on many runs, and have a worker of their own so that a search need not wait for them. */
const SURVEYS: Topic[] = ["scan", "causes", "trends"];

/** What pages show of the store, apart from what bears on the runs themselves. */
function shownFiles(store: string): string[] {
  const annotations = annotatedNames(store).map((name) => join(store, "motifs", name, ANNOTATIONS_FILE));
  return [
    ...["sessions", "experiments", INDEX_FILE, `${INDEX_FILE}-wal`].map((name) => join(store, name)),
    ...annotations,
  ];
}

function foldersOf({ set }: ServedRuns, { names = [], options }: Source): string[] {
  const { store } = set.project;
  const own = ["", "runs", "motifs", "sessions", "experiments"].map((name) => join(store, name));
  const named = names.map((name) => resolve(options.cwd ?? ".", name)).filter((path) =>
    statOf(path)?.isDirectory
  );
  const logs = new Map(set.members.map((member) => [member.log.origin.files, member.own("start") ?? 0]));
  const files = [...logs].sort((a, b) => b[1] - a[1]).flatMap(([files]) =>
    files ? [files.main, ...files.parts] : []
  );
  return [...new Set([...own, ...named, ...[...shownFiles(store), ...files].map((path) => dirname(path))])];
}

/** Keeps up with the served runs, holds what has been worked out about them, and tells open pages of changes. */
export class Library implements Disposable {
  /** Differs whenever a page might. */
  state: string = crypto.randomUUID();
  /** The runs as they last opened. */
  latest!: ServedRuns;
  #fault?: unknown;
  #seen = "";
  #looking: Promise<void> = Promise.resolve();
  #nextLook?: Promise<void>;
  readonly #listeners = new Set<() => void>();
  readonly #changes = new ChangeWatcher(() => this.#listeners.size && this.look());
  readonly #answers = new Map<Topic, Answers<unknown>>();
  readonly #runs = new Answers<OpenRun>(RUNS_KEPT);
  readonly #catalog: Catalog;
  readonly #workers: Record<"surveys" | "others", QuestionWorker>;

  private constructor(private readonly source: Source) {
    this.#catalog = new Catalog(storeFolder(source.options));
    this.#workers = { surveys: new QuestionWorker(source), others: new QuestionWorker(source) };
  }

  static async open(source: Source, progress: ProgressOptions): Promise<Library> {
    const library = new Library(source);
    await library.#changes.during(() => library.#refresh(progress));
    if (!library.#fault) return library;
    library[Symbol.dispose]();
    throw library.#fault;
  }

  /** Few runs are looked at for each page. Many are kept up with in the background, while any page is open. */
  async current(): Promise<ServedRuns> {
    if (this.#fault || !this.latest.isLarge || (this.#changes.isDue && !this.#listeners.size)) {
      await this.look();
    }
    if (this.#fault) throw this.#fault;
    return this.latest;
  }

  /** Ends once the files have been looked at after this call. */
  look(): Promise<void> {
    return this.#nextLook ??= this.#looking.then(() => {
      this.#nextLook = undefined;
      return this.#looking = this.#changes.during(() => this.#refresh());
    });
  }

  /** For a change to annotations alone, which need no look at the runs. */
  announce(): void {
    this.state = crypto.randomUUID();
    for (const listener of this.#listeners) listener();
  }

  listen(listener: () => void): Disposable {
    this.#listeners.add(listener);
    if (this.#changes.isDue) this.look();
    return { [Symbol.dispose]: () => this.#listeners.delete(listener) };
  }

  /** About few runs, the answer is awaited. About many it may be an older one or none, and a newer is announced. */
  async ask(
    runs: ServedRuns,
    question: Question,
    about?: Member,
  ): Promise<{ value?: unknown; isFresh: boolean }> {
    const { topic, details } = question;
    const answers = this.#answers.getOrInsertComputed(
      topic,
      () => new Answers(ANSWERS_KEPT, () => this.announce()),
    );
    const [name, version] = [details.join("\0"), about ? runs.versionOf(about) : runs.version];
    if (!runs.isLarge && (about?.own("length") ?? 0) <= LONG_RUN) {
      return { value: await answers.fresh(name, version, () => answer(runs, question)), isFresh: true };
    }
    const worker = this.#workers[SURVEYS.includes(topic) ? "surveys" : "others"];
    return await answers.soon(name, version, () => worker.ask(question, runs.version));
  }

  read(runs: ServedRuns, member: Member): Promise<OpenRun> {
    const load = async () => new OpenRun(await oneRun(runs.set.with([member]), runs.call));
    return this.#runs.fresh(member.key, runs.versionOf(member), load);
  }

  [Symbol.dispose](): void {
    for (const held of [this.#changes, ...Object.values(this.#workers), this.#catalog]) {
      held[Symbol.dispose]();
    }
  }

  async #refresh(progress?: ProgressOptions): Promise<string[]> {
    let [seen, folders]: [string, string[]] = ["", []];
    try {
      const runs = await openSource(this.source, this.#catalog, progress);
      if (runs.version !== this.latest?.version) this.latest = runs;
      seen = runs.version + stampOf(shownFiles(runs.set.project.store)).stamp;
      folders = foldersOf(this.latest, this.source);
      this.#fault = undefined;
    } catch (error) {
      [this.#fault, seen] = [error, messageOf(error)];
    }
    if (seen !== this.#seen) this.announce();
    this.#seen = seen;
    return folders;
  }
}
