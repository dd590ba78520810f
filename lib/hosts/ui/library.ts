import { Catalog } from "../../catalog/catalog.ts";
import { catalogPath } from "../../catalog/database.ts";
import type { RunSet } from "../../catalog/run_set.ts";
import type { LoadOptions, Runs } from "../../features/common/load_options.ts";
import { collectRuns, oneRun, openRuns } from "../../features/common/runs.ts";
import { StoredRefs } from "../../load/sources/given.ts";
import { runName } from "../../model/run_name.ts";
import { storeFolder } from "../../store/project.ts";
import { isRemote, refTo } from "../../store/run_refs.ts";

/** How many answers stay in memory for the next page. */
const ANSWERS_KEPT = 5;

export function isBeingRecorded({ format, source }: { format: string; source?: string }): boolean {
  return format === "hindcast" && Boolean(source?.endsWith(".jsonl"));
}

function isOnDisk(source: unknown): source is string {
  return typeof source === "string" && source !== "-" && !isRemote(source);
}

/** The runs that the server was given. Every page reads through this, so no request can name any other. */
export class Library {
  readonly #answers = new Map<string, { version: string; answer: Promise<unknown> }>();

  /** `catalog` is set where nothing can be written, since one in memory must last from page to page. */
  private constructor(
    private readonly source: Runs | StoredRefs,
    readonly options: LoadOptions,
    private readonly catalog?: Catalog,
  ) {}

  /**
   * Files are read again as they change. What can be read only once, or only at a cost, is held in memory. The
   * runs of `last` or within a limit are fixed now, as they must not come to mean others.
   */
  static async of(source: Runs, options: LoadOptions): Promise<Library> {
    const names = [source].flat();
    const { cwd, score, turn, from, to } = options;
    if (!names.every(isOnDisk)) {
      const { runs, skipped } = await collectRuns(source, options);
      return new Library(Object.assign(runs, { skipped }), { cwd });
    }
    const store = storeFolder(options);
    const catalog = catalogPath(store) ? undefined : new Catalog(store);
    if (options.limit !== undefined) {
      using set = await openRuns(source, options, { catalog });
      return new Library(new StoredRefs(set.members.map(refTo)), { cwd, score, turn, from, to }, catalog);
    }
    const fixed = async (name: string) =>
      /(^|:)last$/.test(name) ? runName(await oneRun(name, options)) : name;
    return new Library(await Promise.all(names.map(fixed)), { ...options, onProgress: undefined }, catalog);
  }

  /** The runs as they are now. */
  open(call: LoadOptions): Promise<RunSet> {
    return openRuns(this.source, { ...this.options, ...call }, { catalog: this.catalog });
  }

  /** Works an answer out again only if its `version` has changed. */
  remembered<Answer>(name: string, version: string, work: () => Promise<Answer>): Promise<Answer> {
    const kept = this.#answers.get(name);
    const answer = kept?.version === version ? kept.answer as Promise<Answer> : work();
    this.#answers.delete(name);
    this.#answers.set(name, { version, answer });
    answer.catch(() => this.#answers.delete(name));
    for (const old of [...this.#answers.keys()].slice(0, -ANSWERS_KEPT)) this.#answers.delete(old);
    return answer;
  }
}
