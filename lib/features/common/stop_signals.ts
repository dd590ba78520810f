const STOPPING: Deno.Signal[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/** Calls `listener` in place of dying, until the result is disposed of. */
export function onStopSignals(listener: (signal: Deno.Signal) => void): Disposable {
  return onSignals(Deno.build.os === "windows" ? ["SIGINT", "SIGBREAK"] : STOPPING, listener);
}

export function onSignals(signals: Deno.Signal[], listener: (signal: Deno.Signal) => void): Disposable {
  const listeners = signals.map((signal) => [signal, () => listener(signal)] as const);
  for (const pair of listeners) Deno.addSignalListener(...pair);
  return { [Symbol.dispose]: () => listeners.forEach((pair) => Deno.removeSignalListener(...pair)) };
}
