import { Buffer } from "node:buffer";
import type { Duplex } from "node:stream";
import { Receiver } from "ws";
import { asObject, type JsonObject, parseIfJson } from "../../../model/json.ts";
import { MAX_BODY_LENGTH } from "../../../store/run_file/records.ts";
import type { OpenCall } from "../exchange.ts";
import { isResponsesSocket } from "../routes.ts";
import type { ProxiedRequest } from "./proxied_request.ts";

const LAST_EVENT = /^(?:error|response\.(?:completed|failed|incomplete|cancelled))$/;

interface Turn {
  call: OpenCall;
  /** Turns with different `stream_id`s run side by side. */
  lane?: unknown;
  isAnswered?: boolean;
}

function onMessages(
  socket: Duplex,
  isServer: boolean,
  listener: (message: Buffer, json: JsonObject) => void,
): void {
  const receiver = new Receiver({ isServer, maxPayload: MAX_BODY_LENGTH, skipUTF8Validation: true });
  receiver.on("message", (message: Buffer) => listener(message, asObject(parseIfJson(message.toString()))));
  // Frames that cannot be read are still relayed.
  receiver.on("error", (error: Error) => {
    const event = { type: "error", error: { message: error.message } };
    listener(Buffer.from(JSON.stringify(event)), event);
  });
  // The receiver unmasks in place, so it gets a copy.
  socket.on("data", (chunk: Buffer) => receiver.writable && receiver.write(Buffer.from(chunk)));
}

/**
 * Records a WebSocket as calls. In the Responses API a call runs from `response.create` to its last event, and
 * several may wait their turn. In any other, it runs from one message of the agent's to the next.
 */
export function recordSocketCalls({ target, record }: ProxiedRequest, client: Duplex, server: Duplex): void {
  const isResponses = isResponsesSocket(target.path);
  let turns: Turn[] = [];

  function open(body: Buffer | string, lane?: unknown): Turn {
    turns.push({ call: record({ start: Date.now(), method: "WS", body }), lane });
    return turns.at(-1)!;
  }

  function close(turn: Turn, error?: string): void {
    turn.call.close(error);
    turns = turns.filter((other) => other !== turn);
  }

  onMessages(client, true, (message, { type, stream_id }) => {
    if (!isResponses && turns.length > 0) close(turns[0]);
    const turn = open(message, stream_id);
    if (isResponses && type !== "response.create") close(turn);
  });

  onMessages(server, false, (message, { type, stream_id }) => {
    const isUnasked = turns.length === 0;
    const turn = turns.find(({ lane }) => lane === stream_id) ?? turns[0] ?? open("");
    if (!turn.isAnswered) turn.call.respond(200, {});
    turn.isAnswered = true;
    turn.call.add(
      type && message.includes("\n") ? Buffer.from(message.toString().replace(/[\r\n]/g, " ")) : message,
    );
    turn.call.add(Buffer.from("\n"));
    if (isResponses && (isUnasked || LAST_EVENT.test(String(type)))) close(turn);
  });

  client.prependOnceListener("close", () => {
    for (const turn of turns) {
      close(turn, isResponses ? "The WebSocket closed before the reply ended." : undefined);
    }
  });
}
