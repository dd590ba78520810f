import { Catalog } from "../../catalog/catalog.ts";
import { catalogPath } from "../../catalog/database.ts";
import type { Member } from "../../catalog/member.ts";
import type { RunSet } from "../../catalog/run_set.ts";
import type { LoadOptions, Runs } from "../../features/common/load_options.ts";
import { collectRuns, oneRun, openRuns } from "../../features/common/runs.ts";
import { StoredRefs } from "../../load/sources/given.ts";
import { runName } from "../../model/run_name.ts";
import { storeFolder } from "../../store/project.ts";
import { isRemote, refTo } from "../../store/run_refs.ts";

/** How many answers stay in memory for the next page. */
const ANSWERS_KEPT = 5;

function isOnDisk(source: unknown): source is string {
  return typeof source === "string" && source !== "-" && !isRemote(source);
}

/** The runs that the server was given. Every page reads through this, so no request can name any other. */
export class Library {
  readonly #answers = new Map<string, { version: string; answer: Promise<unknown> }>();
  #lastSeen: Member[] = [];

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
  async open(call: LoadOptions): Promise<RunSet> {
    const set = await openRuns(this.source, { ...this.options, ...call }, { catalog: this.catalog });
    this.#lastSeen = set.members;
    return set;
  }

  /** Just one run, if it is still where it was last seen, so that its pages do not wait for every other file. */
  async openOnly(key: string | undefined, call: LoadOptions): Promise<RunSet | undefined> {
    const seen = this.#lastSeen.find((member) => member.key === key);
    const files = seen?.log.origin.files;
    // A resumed log's figures depend on the logs beside it.
    if (!seen || !files || files.copied) return undefined;
    const { score, turn, from, to } = this.options;
    const options = { score, turn, from, to, ...call };
    const set = await openRuns(new StoredRefs([refTo(seen)]), options, { catalog: this.catalog });
    const [member] = set.members;
    if (member?.key !== key || member.source !== seen.source) return void set[Symbol.dispose]();
    member.sharesId = seen.sharesId;
    return set;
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
