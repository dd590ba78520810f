import process from "node:process";

/** Deno tells of `Deno.exit` and of a crash only through these. Node has none of them. */
const WEB_EVENTS = ["unload", "error", "unhandledrejection"];

/** Calls `listener` before the process ends in any way short of a signal. Gives a function that undoes this. */
export function onExit(listener: () => void): () => void {
  // A server has a recorder open for each request, which is no leak.
  const allow = (more: number) =>
    process.getMaxListeners() && process.setMaxListeners(process.getMaxListeners() + more);
  allow(1);
  process.on("exit", listener);
  for (const type of WEB_EVENTS) globalThis.addEventListener?.(type, listener);
  return () => {
    for (const type of WEB_EVENTS) globalThis.removeEventListener?.(type, listener);
    process.off("exit", listener);
    allow(-1);
  };
}
