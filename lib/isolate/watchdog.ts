// A thread in the sandbox's child that ends it where the user's code, being busy, would never let it end itself.

/** V8's own limit covers the heap alone, and typed arrays lie outside it. */
export const MEMORY_LIMIT_MB = 2048;
const CHECK_EVERY_MS = 25;

/** `lastWords` are printed if the process is ended for its memory. A process needs no permission to kill itself. */
export function startWatchdog(lastWords: string): void {
  const source = `setInterval(() => {
    const isTooLarge = Deno.memoryUsage().rss > ${MEMORY_LIMIT_MB * 2 ** 20};
    if (isTooLarge) console.error(${JSON.stringify(lastWords)});
    if (isTooLarge || Deno.ppid !== ${Deno.ppid}) Deno.kill(Deno.pid, "SIGKILL");
  }, ${CHECK_EVERY_MS});`;
  new Worker(`data:text/javascript,${encodeURIComponent(source)}`, { type: "module" });
}
