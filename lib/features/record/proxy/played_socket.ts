// A Responses WebSocket whose other end is a recording. Nothing goes upstream.

import { Buffer } from "node:buffer";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import { messageOf } from "../../../model/error.ts";
import { asObject, parseIfJson } from "../../../model/json.ts";
import { MAX_BODY_LENGTH } from "../../../store/run_file/records.ts";
import { readLabels } from "../labels.ts";
import { urlOf } from "../routes.ts";
import { errorAnswer, headerRecord } from "./headers.ts";
import type { Answer, ProxiedRequest, Steer } from "./proxied_request.ts";

/** A turn is stored with one event on each line. A refusal becomes the API's own `error` event. */
function eventsOf({ status, body }: Answer): string[] {
  const text = Buffer.from(body).toString();
  if (status === 200) return text.split("\n").filter(Boolean);
  return [JSON.stringify({ type: "error", status, ...asObject(parseIfJson(text)) })];
}

/** `read` gives the agent's message, or throws if that could not be received. */
async function playTurn(
  proxied: ProxiedRequest,
  steer: Steer,
  socket: WebSocket,
  read: () => Buffer,
): Promise<void> {
  const start = Date.now();
  const headers = headerRecord(proxied.request.rawHeaders);
  const held = { method: "WS", url: urlOf(proxied.target), headers, body: read, labels: readLabels(headers) };
  const steering = await steer(held).catch(messageOf);
  if (typeof steering === "string") {
    proxied.record({ start, method: "WS", body: "" }).close(steering);
    return socket.close(1011);
  }
  const { answer = errorAnswer("Only playback takes a WebSocket."), listener } = steering;
  const call = proxied.record({ start, method: "WS", body: read(), played: answer.played });
  // Other messages, such as one that cancels, have no reply of their own.
  const isAnswered = asObject(parseIfJson(read().toString())).type === "response.create";
  const events = isAnswered ? eventsOf(answer) : [];
  const sent = Promise.all(events.map((event) => new Promise((resolve) => socket.send(event, resolve))));
  for (const receiver of [call, listener]) {
    if (isAnswered) receiver?.respond(200, {});
    for (const event of events) receiver?.add(Buffer.from(`${event}\n`));
    receiver?.close(answer.isCut ? "The WebSocket closed before the reply ended." : undefined);
  }
  await sent;
  if (answer.isCut) socket.terminate();
}

/** Accepts the upgrade, and answers each message through `steer`. It resolves when every turn is recorded. */
export async function playWebSocket(
  proxied: ProxiedRequest,
  steer: Steer,
  client: Duplex,
  head: Buffer,
): Promise<void> {
  const closed = new Promise((resolve) => client.once("close", resolve));
  let turns = Promise.resolve();
  const server = new WebSocketServer({ noServer: true, maxPayload: MAX_BODY_LENGTH });
  server.handleUpgrade(proxied.request, client, head, (socket: WebSocket) => {
    const take = (read: () => Buffer) => turns = turns.then(() => playTurn(proxied, steer, socket, read));
    socket.on("message", (message: Buffer) => take(() => message));
    socket.on("error", (error: Error) =>
      take(() => {
        throw error;
      }));
  });
  await closed;
  await turns;
}
