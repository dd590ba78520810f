import { HindcastError } from "../../model/error.ts";
import type { Format, Input } from "../format.ts";
import type { FetchOptions } from "./service.ts";

export interface Page<Item> {
  items: Item[];
  /** The cursor of the following page, if there is one. */
  next?: string | null;
}

/** The items of every page. */
export async function* paged<Item>(pageAt: (cursor?: string) => Promise<Page<Item>>): AsyncGenerator<Item> {
  const seen = new Set<string>();
  for (let cursor: string | undefined;;) {
    const { items, next } = await pageAt(cursor);
    yield* items;
    if (!next) return;
    if (seen.has(next)) {
      throw new HindcastError("The service gave the same page twice, so its list would never end.");
    }
    seen.add(cursor = next);
  }
}

/** Opens listed traces until there are enough. `open` gives nothing for one that is not wanted. */
export async function* openWanted<Entry>(
  entries: AsyncIterable<Entry>,
  { limit = Infinity }: FetchOptions,
  open: (entry: Entry) => Promise<Input | undefined>,
): AsyncGenerator<Input> {
  let count = 0;
  for await (const entry of entries) {
    const input = await open(entry);
    if (!input) continue;
    yield input;
    if (++count >= limit) return;
  }
}

/** Decided here, as neither service can filter on both a crash and a score. */
export async function hasFailed(format: Format, input: Input, options: FetchOptions): Promise<boolean> {
  const [run] = await Array.fromAsync(format.read(input, options));
  return run?.outcome?.success === false;
}
