import { HindcastError } from "../../model/error.ts";
import { checkOptions } from "../common/options.ts";
import { type WatchOptions, watchOptions } from "./options.ts";
import type { Watcher } from "./types.ts";

/**
 * Starts a server that takes an agent's runs as they come, scans each when it is over, and alerts when the agent
 * gets worse. On its one port it is a proxy, takes OTLP at `/v1/traces`, and takes outcomes at `/outcomes`.
 *
 * @param sources Logs to follow as well: files, folders, globs, or `claude:` and its like.
 *
 * @example
 * ```ts
 * import { watch } from "@hindcast/toolkit";
 *
 * await using watcher = await watch([], { onAlert: (alert) => console.log(alert.text) });
 * const body = JSON.stringify({ run: "ticket-42", success: false });
 * const reply = await fetch(`${watcher.url}/outcomes`, { method: "POST", body });
 * console.log(reply.status, await reply.json());
 * ```
 */
export async function watch(
  sources: string | readonly string[] = [],
  options: WatchOptions = {},
): Promise<Watcher> {
  options = checkOptions(options, watchOptions);
  const names = [sources ?? []].flat();
  if (names.some((name) => typeof name !== "string")) {
    throw new HindcastError(
      "watch takes the names of logs, then options. With no logs, write watch([], options).",
    );
  }
  return (await import("./open_watch.ts")).openWatch(names, options);
}
