import { setTimeout as sleep } from "node:timers/promises";

/** Work that takes long is done less often, so that it never has more than a small share of the time. */
const REST_FACTOR = 10;

/** Does some work again and again, until the result is disposed of. The work is told when that has happened. */
export function repeatedly(
  everyMs: number,
  work: (stopped: AbortSignal) => unknown,
  onError: (error: unknown) => void,
): AsyncDisposable {
  const stopping = new AbortController();
  const { signal } = stopping;
  const working = (async () => {
    while (!signal.aborted) {
      const started = performance.now();
      await Promise.try(work, signal).catch(onError);
      const rest = Math.max(everyMs, REST_FACTOR * (performance.now() - started));
      await sleep(Math.min(rest, 60 * everyMs), undefined, { signal }).catch(() => {});
    }
  })();
  return { [Symbol.asyncDispose]: () => (stopping.abort(), working) };
}
