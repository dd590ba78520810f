// A bucket as a tree of folders. Bundles are found without waiting, so a search notes what it lacks, and is run again
// once that has been fetched.

import { basename, dirname, normalize, sep } from "node:path";
import pMap from "p-map";
import { addressOf, type ObjectState, Refusal } from "../../s3/address.ts";
import type { ObjectStore, Page } from "../../s3/object_store.ts";
import { isPassedOver } from "../folder.ts";
import type { Bundle, Folder } from "../format.ts";
import { textOfStart, ZSTD_BLOCK } from "../peek.ts";
import type { ObjectNotes } from "../sources/selection.ts";
import { matchesOf, type Tree } from "../tree.ts";

export const PARALLEL_REQUESTS = 32;
/** A folder with no more pages than this is listed with all below it, which spares a request for each subfolder. */
const FEW_PAGES = 10;

export function pathOfKey(key: string): string {
  return sep + key.replace(/\/$/, "").replaceAll("/", sep);
}

function keyOfPath(path: string): string {
  return path.slice(1).replaceAll(sep, "/");
}

/** No path stands for a key such as `a//b` or `a/../b`. */
function fitsInTree(key: string): boolean {
  return keyOfPath(normalize(pathOfKey(key))) === key;
}

export class ObjectTree implements Tree {
  /** The objects that lie in no folder. Each is a log by itself. */
  readonly strays: Bundle[] = [];
  readonly #objects = new Map<string, ObjectState>();
  readonly #folders = new Map<string, { files: Set<string>; folders: Set<string> }>();
  /** The prefixes that were listed to any depth, and those that were listed to the next slash. */
  readonly #listed = { deep: new Set<string>(), shallow: new Set<string>() };
  readonly #matches = new Map<string, string[]>();
  readonly #lacking = new Map<string, () => Promise<void>>();

  constructor(readonly store: ObjectStore, readonly bucket: string, readonly notes?: ObjectNotes) {}

  /** The paths of all objects that were listed or added. */
  get paths(): string[] {
    return [...this.#objects.keys()];
  }

  add(key: string, state: ObjectState): void {
    // Consoles make a folder as an empty object.
    if (key.endsWith("/")) return;
    if (!fitsInTree(key)) {
      this.strays.push({ main: addressOf(this.bucket, key), parts: [], objects: [state] });
      return;
    }
    const path = pathOfKey(key);
    this.#objects.set(path, state);
    this.#folderAt(dirname(path)).files.add(basename(path));
  }

  /** Lists all below a prefix, unless that takes more than `mostPages`. */
  async listBelow(prefix: string, mostPages = Infinity): Promise<boolean> {
    let pages = 0;
    for await (const page of this.store.list(addressOf(this.bucket, prefix))) {
      this.#take(page);
      if (++pages > mostPages) return false;
    }
    this.#listed.deep.add(prefix);
    return true;
  }

  /** The bundles that a search of this tree finds, named by their addresses. */
  async search(find: () => Bundle[]): Promise<Bundle[]> {
    let bundles = find();
    for (; this.#lacking.size; bundles = find()) {
      await pMap([...this.#lacking.values()], (fetch) => fetch(), { concurrency: PARALLEL_REQUESTS });
      this.#lacking.clear();
    }
    return bundles.map(({ main, parts }) => ({
      main: this.#addressOf(main),
      parts: parts.map((part) => this.#addressOf(part)),
      objects: [main, ...parts].map((path) => this.#objects.get(path)!),
    }));
  }

  list(path: string): Folder {
    const known = this.#isListed(path) ? this.#folders.get(path) : undefined;
    const names = (kind: "files" | "folders") =>
      [...known?.[kind] ?? []].filter((name) => !isPassedOver(name)).sort();
    return { path, files: names("files"), folders: names("folders") };
  }

  isFile(path: string): boolean {
    return this.#isListed(dirname(path)) && this.#objects.has(path);
  }

  realPath(path: string): string {
    return path;
  }

  matches(path: string, pattern: RegExp, limit: number): string[] {
    const [address, state] = [this.#addressOf(path), this.#objects.get(path)];
    if (!state?.size) return [];
    const question = `${address} ${pattern} ${limit}`;
    const known = this.#matches.get(question) ?? this.notes?.recall(question, state.etag);
    this.#matches.set(question, known ?? []);
    if (known) return known;
    this.#lacking.set(question, async () => {
      const length = Math.min(path.endsWith(".zst") ? ZSTD_BLOCK : limit, state.size);
      const start = await unlessRefused(this.store.read(address, length));
      const found = start ? matchesOf(textOfStart(start.bytes, limit), pattern) : [];
      this.#matches.set(question, found);
      if (start?.etag === state.etag) this.notes?.remember(question, state.etag, found);
    });
    return [];
  }

  #addressOf(path: string): string {
    return addressOf(this.bucket, keyOfPath(path));
  }

  #take({ objects, prefixes }: Page): void {
    for (const [key, state] of objects) this.add(key, state);
    for (const prefix of prefixes) if (fitsInTree(prefix.slice(0, -1))) this.#folderAt(pathOfKey(prefix));
  }

  #folderAt(path: string): { files: Set<string>; folders: Set<string> } {
    return this.#folders.getOrInsertComputed(path, () => {
      if (path !== sep) this.#folderAt(dirname(path)).folders.add(basename(path));
      return { files: new Set(), folders: new Set() };
    });
  }

  #isListed(folder: string): boolean {
    const prefix = folder === sep ? "" : `${keyOfPath(folder)}/`;
    const { deep, shallow } = this.#listed;
    if (shallow.has(prefix)) return true;
    for (let end = 0; end <= prefix.length; end++) if (deep.has(prefix.slice(0, end))) return true;
    this.#lacking.set(prefix, () => unlessRefused(this.#listFolder(prefix)));
    return false;
  }

  async #listFolder(prefix: string): Promise<void> {
    this.#listed.shallow.add(prefix);
    if (await this.listBelow(prefix, FEW_PAGES)) return;
    for await (const page of this.store.list(addressOf(this.bucket, prefix), { shallow: true })) {
      this.#take(page);
    }
  }
}

/** An object can be readable where its neighbours are not, and one that is refused is reported when it is loaded. */
export function unlessRefused<Answer>(request: Promise<Answer>): Promise<Answer | undefined> {
  return request.catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    return undefined;
  });
}
