import { STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { errorBody, responseHead } from "./headers.ts";

/** Passes bytes both ways. When one side closes, the other first sends what it still holds. */
export function joinSockets(a: Duplex, b: Duplex): void {
  for (const [from, to] of [[a, b], [b, a]]) {
    from.on("error", () => {}).on("close", () => to.end(() => to.destroy())).pipe(to);
  }
  if (a.destroyed) b.destroy();
}

export function refuseSocket(socket: Duplex, status: number, message: string, headers: string[] = []): void {
  const head = responseHead(status, STATUS_CODES[status]!, [
    ...["Content-Type", "application/json", "Connection", "close"],
    ...headers,
  ]);
  socket.end(head + errorBody(message), () => socket.destroy());
}
