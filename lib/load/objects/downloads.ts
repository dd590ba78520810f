import { join } from "node:path";
import { Refusal } from "../../s3/address.ts";
import type { OpenStore } from "../../s3/open_store.ts";
import { TemporaryFolder } from "../../store/temporary_folder.ts";
import { type Content, contentOfBytes, contentOfFile } from "../content.ts";
import type { Bundle } from "../format.ts";
import { MB } from "../limits.ts";

/** A larger bundle goes through temporary files, from which JSON lines are read block by block. */
const HELD_BYTES = 32 * MB;
const BUNDLES_AHEAD = 16;

/** A bundle's objects on this machine. */
export interface Downloaded extends Disposable {
  contentOf(address: string): Promise<Content>;
}

function sizeOf({ objects = [] }: Bundle): number {
  return objects.reduce((sum, { size }) => sum + size, 0);
}

/** SQLite finds a database's latest changes only in a file beside it. */
function needsFiles(bundle: Bundle): boolean {
  return sizeOf(bundle) > HELD_BYTES || bundle.parts[0] === `${bundle.main}-wal`;
}

/** Fetches the objects of bundles for one thread. */
export class Downloads {
  readonly #begun = new WeakMap<Bundle, Promise<Downloaded>>();
  /** The bundles with an object that was refused, or had changed since it was listed. */
  readonly unlikeListing = new WeakSet<Bundle>();

  constructor(readonly store: OpenStore) {}

  /** Gives the items in order, each when the downloads of the next few have begun, so that their waits overlap. */
  *ahead<Item>(items: Iterable<Item>, bundleOf: (item: Item) => Bundle | undefined): Generator<Item> {
    const queue: [Item, size: number][] = [];
    const isFull = () =>
      queue.length > BUNDLES_AHEAD || queue.reduce((sum, [, size]) => sum + size, 0) > HELD_BYTES;
    for (const item of items) {
      const bundle = bundleOf(item);
      const begins = bundle?.objects && !needsFiles(bundle);
      // Its fault is thrown when it is taken.
      if (begins) this.#begun.getOrInsertComputed(bundle, () => this.#fetch(bundle)).catch(() => {});
      queue.push([item, begins ? sizeOf(bundle) : Infinity]);
      while (isFull()) yield queue.shift()![0];
    }
    for (const [item] of queue) yield item;
  }

  take(bundle: Bundle): Promise<Downloaded> {
    const begun = this.#begun.get(bundle);
    this.#begun.delete(bundle);
    return begun ?? this.#fetch(bundle);
  }

  async #fetch(bundle: Bundle): Promise<Downloaded> {
    using stack = new DisposableStack();
    const folder = needsFiles(bundle) ? stack.use(new TemporaryFolder()).path : undefined;
    const addresses = [bundle.main, ...bundle.parts];
    const fetched = await Promise.allSettled(addresses.map((address, place) => {
      const name = address === `${bundle.main}-wal` ? "0-wal" : String(place);
      return this.#fetchObject(address, folder && join(folder, name));
    }));
    const contents = new Map<string, () => Promise<Content>>();
    for (const [place, result] of fetched.entries()) {
      const isFetched = result.status === "fulfilled";
      if (!isFetched && !(result.reason instanceof Refusal)) throw result.reason;
      if (!isFetched || result.value.etag !== bundle.objects![place].etag) this.unlikeListing.add(bundle);
      contents.set(addresses[place], isFetched ? result.value.open : () => Promise.reject(result.reason));
    }
    const kept = stack.move();
    return { contentOf: (address) => contents.get(address)!(), [Symbol.dispose]: () => kept.dispose() };
  }

  async #fetchObject(address: string, path?: string): Promise<{ etag?: string; open(): Promise<Content> }> {
    const store = await this.store();
    if (path) return { etag: await store.download(address, path), open: () => contentOfFile(path) };
    const { bytes, etag } = await store.read(address);
    return { etag, open: () => contentOfBytes(bytes) };
  }
}
