import { messageOf } from "../../../model/error.ts";
import type { OpenCall, SentRequest } from "../exchange.ts";
import { LABEL_HEADERS, readLabels } from "../labels.ts";
import type { Edit } from "../proxy/proxied_request.ts";
import type { Steerer } from "./steerer.ts";

type Input = Parameters<typeof fetch>[0];

interface Prepared {
  sent: SentRequest & { body: string | Uint8Array };
  input: Input;
  init?: RequestInit;
}

/** A reply is read ahead of the agent, so that one which it never reads is still recorded. */
const READ_AHEAD_BYTES = 16 * 1024 * 1024;

/** What to record of a request, and how to send it on. A body that can be read only once is sent as bytes. */
async function prepare(input: Input, init?: RequestInit): Promise<Prepared> {
  const given = input instanceof Request ? input : undefined;
  let headers = new Headers(init?.headers ?? given?.headers);
  let body: string | Uint8Array<ArrayBuffer> = "";
  if (typeof init?.body === "string") body = init.body;
  else if (init?.body || given?.body) {
    const request = new Request(given?.clone() ?? input, { duplex: "half", ...init } as RequestInit);
    headers = new Headers(request.headers);
    body = new Uint8Array(await request.arrayBuffer());
    init = { ...init, headers, body };
  }
  const { agent, metadata } = readLabels(Object.fromEntries(headers));
  for (const name of LABEL_HEADERS.filter((name) => headers.has(name))) {
    headers.delete(name);
    init = { ...init, headers };
  }
  const method = (init?.method ?? given?.method ?? "GET").toUpperCase();
  const url = given?.url ?? new URL(String(input)).href;
  const sent = {
    start: Date.now(),
    method,
    url,
    headers: Object.fromEntries(headers),
    body,
    agent,
    metadata,
  };
  return { sent, input, init };
}

function edited({ sent, input, init }: Prepared, { url, body, fixes, hints, ...edit }: Edit): Prepared {
  const { "content-length": _stale, ...headers } = { ...sent.headers, ...edit.headers };
  const isMoved = url !== sent.url;
  const signal = init?.signal ?? (input instanceof Request ? input.signal : undefined);
  const originalUrl = isMoved ? sent.url : undefined;
  return {
    sent: { ...sent, url, body, fixes, hints, original: sent.body, originalUrl },
    input: isMoved ? url : input,
    init: { ...init, method: sent.method, headers, body, signal },
  };
}

function withListener(listener: OpenCall, call: OpenCall): OpenCall {
  return {
    respond: (status, headers) => (listener.respond(status, headers), call.respond(status, headers)),
    add: (chunk) => (listener.add(chunk), call.add(chunk)),
    close: (error) => (listener.close(error), call.close(error)),
  };
}

/** Unlike `tee`, this stops the upstream when the agent hangs up. A failure comes after the bytes before it. */
function copied(body: ReadableStream<Uint8Array>, call: OpenCall): ReadableStream<Uint8Array> {
  const upstream = body.getReader();
  let failure: { error: unknown } | undefined;
  let cancelled = false;
  const ahead = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { value } = await upstream.read().catch((error) => {
        failure = { error };
        return { value: undefined };
      });
      if (cancelled) return;
      if (value) {
        call.add(new Uint8Array(value));
        return controller.enqueue(value);
      }
      call.close(failure && messageOf(failure.error));
      controller.close();
    },
  }, new ByteLengthQueuingStrategy({ highWaterMark: READ_AHEAD_BYTES })).getReader();
  return new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { value } = await ahead.read();
      if (value) controller.enqueue(value);
      else if (failure) controller.error(failure.error);
      else controller.close();
    },
    cancel(reason) {
      cancelled = true;
      call.close("The agent hung up before the reply ended.");
      return upstream.cancel(reason).catch(() => {});
    },
  }, { highWaterMark: 0 });
}

function recorded(response: Response, call: OpenCall): Response {
  const { status, statusText, headers, body, url, redirected, type } = response;
  // `fetch` has already unzipped the body.
  call.respond(status, { ...Object.fromEntries(headers), "content-encoding": "" });
  if (!(body instanceof ReadableStream) || status > 599 || [204, 205, 304].includes(status)) {
    call.close(body && status > 304 ? "The reply was passed on unread." : undefined);
    return response;
  }
  const copy = new Response(copied(body, call), { status, statusText, headers });
  return Object.defineProperties(copy, {
    url: { value: url },
    redirected: { value: redirected },
    type: { value: type },
  });
}

/** A `fetch` that gives the agent what `send` would have, and hands each exchange to `open`. */
export function recordingFetch(
  send: typeof fetch,
  open: (sent: SentRequest) => OpenCall,
  steer?: Steerer["steer"],
): typeof fetch {
  return async (input, init) => {
    // A request that cannot be read is one that `send` will refuse in its own words.
    const prepared = await prepare(input, init).catch(() => undefined);
    if (!prepared) return send(input, init);
    const { edit, listener } = steer ? await steer(prepared.sent) : {};
    const outgoing = edit ? edited(prepared, edit) : prepared;
    // Sending first lets the request be stored while it is under way.
    const answer = send(outgoing.input, outgoing.init);
    const call = listener ? withListener(listener, open(outgoing.sent)) : open(outgoing.sent);
    try {
      return recorded(await answer, call);
    } catch (error) {
      const cause = error instanceof Error && error.cause ? `: ${messageOf(error.cause)}` : "";
      call.close(messageOf(error) + cause);
      throw error;
    }
  };
}
