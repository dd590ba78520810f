import type { Buffer } from "node:buffer";
import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { messageOf } from "../../../model/error.ts";
import { headerRecord, relayedHeaders, responseHead } from "./headers.ts";
import type { ProxiedRequest } from "./proxied_request.ts";
import { joinSockets, refuseSocket } from "./sockets.ts";
import { recordSocketCalls } from "./socket_calls.ts";

/** Relays an upgrade and then every byte, and records each turn. It resolves when the agent's socket closes. */
export function relayWebSocket(proxied: ProxiedRequest, client: Duplex, head: Buffer): Promise<unknown> {
  const { request, target: { upstream, path }, host, network, record } = proxied;
  const start = Date.now();
  const closed = new Promise((resolve) => client.once("close", resolve));
  // Declining compression keeps each frame readable alone. The messages are the same either way.
  const headers = [
    ...["Host", host, "Connection", "Upgrade", "Upgrade", request.headers.upgrade!],
    ...relayedHeaders(request.rawHeaders, "sec-websocket-extensions"),
  ];

  function fail(error: unknown): void {
    const message = `No reply from ${upstream.origin}: ${messageOf(error)}`;
    record({ start, body: "" }).close(message);
    refuseSocket(client, 502, message);
  }

  function relayRefusal(reply: IncomingMessage): void {
    const call = record({ start, body: "" });
    call.respond(reply.statusCode!, headerRecord(reply.rawHeaders));
    const headers = [...relayedHeaders(reply.rawHeaders), "Connection", "close"];
    client.resume().write(responseHead(reply.statusCode!, reply.statusMessage!, headers), "latin1");
    reply.on("data", (chunk) => call.add(chunk)).on("error", () => client.destroy()).pipe(client);
    reply.on("close", () => call.close());
  }

  try {
    const outgoing = network.request({ upstream, method: request.method!, path, headers });
    outgoing.on("error", fail).on("response", relayRefusal).on("upgrade", (reply, server, serverHead) => {
      client.write(responseHead(101, reply.statusMessage!, reply.rawHeaders), "latin1");
      if (head.length > 0) client.unshift(head);
      if (serverHead.length > 0) server.unshift(serverHead);
      joinSockets(client, server);
      recordSocketCalls(proxied, client, server);
    }).end();
    client.once("close", () => outgoing.destroy());
  } catch (error) {
    fail(error);
  }
  return closed;
}
