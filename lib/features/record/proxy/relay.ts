import { Buffer } from "node:buffer";
import type { ClientRequest, IncomingMessage, ServerResponse } from "node:http";
import { setImmediate } from "node:timers";
import { codeOf, messageOf } from "../../../model/error.ts";
import { BodyCopy } from "../body_copy.ts";
import type { OpenCall } from "../exchange.ts";
import { readLabels } from "../labels.ts";
import { urlOf } from "../routes.ts";
import { errorBody, headerRecord, relayedHeaders } from "./headers.ts";
import type { Answer, ProxiedRequest, Sent, Steer, Steering } from "./proxied_request.ts";

const HUNG_UP = "The agent hung up before the reply ended.";
const CUT_SHORT = "The upstream cut its reply short.";

export function refuse(response: ServerResponse, status: number, message: string, headers = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(errorBody(message));
}

/** Relays one HTTP call, each chunk as it arrives. */
export class Relay {
  #start = Date.now();
  #body = new BodyCopy();
  #steering: Steering = {};
  #edited?: Buffer;
  #outgoing?: ClientRequest;
  #call?: OpenCall;
  /** What happened to the reply before the request was whole, and so before the call could be opened. */
  #early: ((call: OpenCall) => void)[] = [];
  #error?: string;

  constructor(private readonly proxied: ProxiedRequest, private readonly response: ServerResponse) {}

  /** Resolves when the call is recorded, and never rejects. */
  async run(): Promise<void> {
    const { request, steer } = this.proxied;
    const received = new Promise((resolve) =>
      request.on("end", resolve).on("close", resolve).on("error", resolve)
    );
    const answered = new Promise<void>((resolve) =>
      this.response.on("close", () => resolve(this.#onClose()))
    );
    request.on("data", (chunk) => this.#body.add(chunk));
    // One turn of the event loop first, in which a kept connection that has just been closed is noticed.
    if (!steer) setImmediate(() => this.#error || this.#send());
    await Promise.race([received, answered.then(() => this.#drain(received))]);
    if (steer && request.complete) {
      await this.#steer(steer).catch((error) => this.#fail(`The request was not sent: ${messageOf(error)}.`));
    }
    // The request is sent first, and recorded while the upstream works on it.
    await new Promise(setImmediate);
    const call = this.#open();
    await answered;
    this.#steering.listener?.close(this.#error);
    call.close(this.#error);
  }

  #open(): OpenCall {
    const call = this.#call ??= this.proxied.record({ start: this.#start, ...this.#recordedRequest() });
    for (const event of this.#early.splice(0)) event(call);
    return call;
  }

  /** The header that names the call's run. That is known only once the request is whole. */
  #runHeader(): Record<string, string> {
    const { request, namesRuns } = this.proxied;
    const id = namesRuns && request.readableEnded && this.#open().runId;
    return id ? { "X-Hindcast-Run": id } : {};
  }

  /** An upstream may answer before it has read the request, whose rest is still wanted for the record. */
  #drain(received: Promise<unknown>): Promise<unknown> | undefined {
    const { request } = this.proxied;
    if (request.readableEnded || request.socket.destroyed) return undefined;
    request.unpipe().resume();
    return Promise.race([received, new Promise((resolve) => request.socket.once("close", resolve))]);
  }

  #onClose(): void {
    if (this.response.writableEnded && this.proxied.request.complete) return;
    if (!this.response.writableEnded) this.#error ??= HUNG_UP;
    this.#outgoing?.destroy();
  }

  #note(event: (call: OpenCall) => void): void {
    if (this.#steering.listener) event(this.#steering.listener);
    if (this.#call) event(this.#call);
    else this.#early.push(event);
  }

  #recordedRequest(): Omit<Sent, "start"> {
    const { edit, answer: { played } = {} } = this.#steering;
    if (!edit) return { body: this.#body, played };
    const { url, fixes, hints } = edit;
    const asked = urlOf(this.proxied.target);
    const originalUrl = url === asked ? undefined : asked;
    return { body: this.#edited!, original: this.#body, url, originalUrl, fixes, hints, played };
  }

  async #steer(steer: Steer): Promise<void> {
    const { request, target } = this.proxied;
    const headers = headerRecord(request.rawHeaders);
    const url = urlOf(target);
    const { edit, answer } = this.#steering = await steer({
      method: request.method!,
      url,
      headers,
      body: () => this.#body.decoded(headers["content-encoding"]),
      labels: readLabels(headers),
    });
    this.#edited = edit && Buffer.from(edit.body);
    if (this.#error) return;
    if (answer) this.#answer(answer);
    else this.#send();
  }

  #answer({ status, headers, body, isCut }: Answer): void {
    const response = this.response.writeHead(status, { ...headers, ...this.#runHeader() });
    if (isCut) {
      this.#error = CUT_SHORT;
      response.write(body, () => response.socket?.end(() => response.destroy()));
    } else response.end(body);
    this.#note((call) => {
      call.respond(status, headers);
      call.add(Buffer.from(body));
    });
  }

  #headers(): string[] {
    const { request: { rawHeaders, headers }, host } = this.proxied;
    if (this.#edited) {
      const fresh = { ...this.#steering.edit?.headers, "content-length": String(this.#edited.length) };
      const stale = ["content-encoding", ...Object.keys(fresh)];
      const kept = stale.reduce((raw, name) => relayedHeaders(raw, name), rawHeaders);
      return ["Host", host, ...kept, ...Object.entries(fresh).flat()];
    }
    const chunked = headers["transfer-encoding"] ? ["Transfer-Encoding", "chunked"] : [];
    return ["Host", host, ...relayedHeaders(rawHeaders), ...chunked];
  }

  #send(): void {
    const { request, target: { upstream, path }, network } = this.proxied;
    try {
      const options = {
        upstream,
        method: request.method!,
        path: this.#steering.edit?.url.slice(upstream.origin.length) ?? path,
        headers: this.#headers(),
      };
      const outgoing = this.#outgoing = network.request(options);
      outgoing.on("response", (reply) => this.#onReply(reply));
      outgoing.on("error", (error) => this.#onError(outgoing, error));
      if (this.#edited) return void outgoing.end(this.#edited);
      for (const chunk of this.#body.chunks) outgoing.write(chunk);
      if (request.readableEnded) outgoing.end();
      else request.pipe(outgoing);
    } catch (error) {
      this.#fail(`Could not call ${upstream.origin}: ${messageOf(error)}`);
    }
  }

  #onError(outgoing: ClientRequest, error: NodeJS.ErrnoException): void {
    if (this.#error || this.response.headersSent || outgoing !== this.#outgoing) return;
    const { request, target, network } = this.proxied;
    request.unpipe(outgoing).resume();
    const wasKept = network.usedKeptConnection(outgoing);
    const isUnsent = !outgoing.writableEnded || error.syscall === "write";
    // A kept connection had been closed. A request that never went out whole cannot have been acted on.
    if (wasKept && isUnsent && this.#body.isWhole) return this.#send();
    this.#fail(`No reply from ${target.upstream.origin}: ${error.message || codeOf(error)}`);
  }

  #fail(message: string): void {
    this.#error ??= message;
    refuse(this.response, 502, message, this.#runHeader());
  }

  #onReply(reply: IncomingMessage): void {
    const response = this.response;
    const status = reply.statusCode!;
    this.#note((call) => call.respond(status, headerRecord(reply.rawHeaders)));
    response.sendDate = false;
    try {
      const headers = [...this.#replyHeaders(reply), ...Object.entries(this.#runHeader()).flat()];
      response.writeHead(status, reply.statusMessage, headers);
    } catch (error) {
      this.#error = `The reply's head is not valid HTTP: ${messageOf(error)}`;
      return void response.destroy();
    }
    // Reading takes all that has arrived as one chunk, so a burst of events costs one write.
    const pass = () => {
      for (let chunk; (reply.destroyed || !response.writableNeedDrain) && (chunk = reply.read());) {
        this.#pass(chunk);
      }
    };
    response.on("drain", pass);
    reply.on("readable", pass).on("end", () => response.end()).on("error", () => {});
    reply.on("close", () => {
      if (reply.readableEnded) return;
      pass();
      this.#error ??= CUT_SHORT;
      // What did arrive goes out first, and the missing end tells the agent of the cut.
      response.socket?.end(() => response.destroy());
    });
    // The headers go out with the first chunk if that has arrived, and otherwise at once.
    setImmediate(() => reply.readableDidRead || response.writableEnded || response.flushHeaders());
  }

  #pass(chunk: Buffer): void {
    this.response.write(chunk);
    this.#note((call) => call.add(chunk));
  }

  /** A redirect within the upstream must stay on the proxy's route to it. */
  #replyHeaders({ rawHeaders, headers: { location } }: IncomingMessage): string[] {
    const { request: { url = "" }, target: { upstream, path, route } } = this.proxied;
    const next = route && location && url.endsWith(`/${route.name}${path}`)
      ? URL.parse(location, urlOf(this.proxied.target))
      : null;
    if (next?.origin !== upstream.origin) return relayedHeaders(rawHeaders);
    const onRoute = url.slice(0, -path.length) + next.pathname + next.search;
    return [...relayedHeaders(rawHeaders, "location"), "Location", onRoute];
  }
}
