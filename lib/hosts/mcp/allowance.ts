import type { Metered } from "../../features/common/tool.ts";
import { HindcastError } from "../../model/error.ts";
import { fetchOnce } from "../../send/fetch_once.ts";

/** The paid calls that one server may make in its whole life. */
export class CallAllowance {
  #left: number;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(calls: number) {
    this.#left = calls;
  }

  get left(): number {
    return this.#left;
  }

  /**
   * Runs paid work under what is left, one at a time. Requests are counted as they leave, so that work which
   * fails half-way is charged too.
   */
  spend<Result>(wanted: number | undefined, work: (metered: Metered) => Promise<Result>): Promise<Result> {
    const counted = (url: string, init: RequestInit) => {
      if (this.#left === 0) return Promise.reject(new HindcastError("The server's budget is spent."));
      this.#left--;
      return fetchOnce(url, init);
    };
    const result = this.#queue.then(() => {
      if (this.#left > 0) return work({ maxCalls: Math.min(wanted ?? Infinity, this.#left), fetch: counted });
      throw new HindcastError(
        "No paid calls are left. Only the user can allow more, by starting the server with --budget <calls>.",
      );
    });
    this.#queue = result.catch(() => {});
    return result;
  }
}
