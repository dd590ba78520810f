import type { Buffer } from "node:buffer";
import { once } from "node:events";
import http, { type IncomingMessage, type Server, type ServerResponse } from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { codeOf, HindcastError, messageOf } from "../../../model/error.ts";
import type { Variables } from "../../../redact/variables.ts";
import { INTERCEPTED } from "../../../store/run_file/records.ts";
import type { OpenCall, SentRequest } from "../exchange.ts";
import { isResponsesSocket, type Route, type Target, urlOf } from "../routes.ts";
import {
  endpointRefusal,
  forwardedTarget,
  mayTunnel,
  NEEDS_LOGIN,
  pageRefusal,
  pathBelowToken,
  type Refusal,
  routedTarget,
} from "./access.ts";
import { DeferredWork } from "./deferred_work.ts";
import { type Endpoints, Refused } from "./endpoint.ts";
import { headerRecord } from "./headers.ts";
import type { Interceptor } from "./intercept.ts";
import { MAX_HEADER_SIZE, Network } from "./network.ts";
import type { ProxiedRequest, Sent, Steer } from "./proxied_request.ts";
import { refuse, Relay } from "./relay.ts";
import { refuseSocket } from "./sockets.ts";

// A model may think for minutes and an agent may idle for hours, so nothing here times out.
const SERVER = { requestTimeout: 0, headersTimeout: 0, keepAliveTimeout: 0, maxHeaderSize: MAX_HEADER_SIZE };
const UNRECORDED: OpenCall = { respond() {}, add() {}, close: () => undefined };

/** Where requests go, and who may send them. */
export interface ProxyPlan {
  routes: Route[];
  /** The user's environment, for their own proxy and certificates. */
  variables: Variables;
  token?: string;
  steer?: Steer;
  /** Set where `steer` has the answers to a Responses WebSocket. */
  playsSockets?: boolean;
  /** Set to relay nothing that a web page sends. */
  refusesPages?: boolean;
}

interface ProxyServerOptions extends ProxyPlan {
  interceptor?: Interceptor;
  /** The paths that it answers itself. With them, each reply names its run. */
  endpoints?: Endpoints;
  /** Starts the record of a call. It must not throw. */
  record(request: SentRequest, target: Target): OpenCall;
}

/** Takes the agent's connections, decides where each request goes, and hands it to a relay. */
export class ProxyServer {
  #network: Network;
  #server: Server;
  #sockets = new Set<Duplex>();
  #connections = new WeakMap<Duplex, number>();
  #connectionCount = 0;
  #deferred = new DeferredWork();
  #unfinished = new Set<Promise<unknown>>();

  constructor(private readonly options: ProxyServerOptions) {
    const { routes, token, interceptor, variables, refusesPages } = options;
    this.#network = new Network(variables);
    const locate = (request: IncomingMessage) =>
      (refusesPages ? pageRefusal(request) : undefined) ??
        (interceptor && !request.url!.startsWith("/")
          ? forwardedTarget(request, token)
          : routedTarget(request, routes, token));
    this.#server = this.#serve(http.createServer(SERVER), locate);
    this.#server.on("connect", (request, socket, head) => this.#onConnect(request, socket, head));
    this.#server.on("connection", (socket) => {
      this.#sockets.add(socket);
      socket.on("error", () => {}).on("close", () => this.#sockets.delete(socket));
    });
  }

  /** Gives the port. */
  async listen(host: string, port: number): Promise<number> {
    if (port > 65535) throw new HindcastError(`There is no port ${port}: the highest is 65535.`);
    try {
      await once(this.#server.listen({ host, port, backlog: 4096 }), "listening");
    } catch (error) {
      const cause = codeOf(error) === "EADDRINUSE" ? "the port is in use; choose another" : messageOf(error);
      throw new HindcastError(`Cannot listen on ${host}:${port}: ${cause}.`);
    }
    return (this.#server.address() as AddressInfo).port;
  }

  /** Cuts the calls that are still open, and resolves when each is recorded. */
  async close(): Promise<void> {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
    await Promise.all(this.#unfinished);
    this.#deferred.run();
    this.#network.close();
  }

  #serve(server: Server, locate: (request: IncomingMessage) => Target | Refusal): Server {
    server.on("request", (request, response) => {
      if (server === this.#server && this.#answerItself(request, response)) return;
      const target = locate(request);
      if ("status" in target) refuse(response, target.status, target.message);
      else this.#track(new Relay(this.#proxied(request, target), response).run());
    });
    server.on("upgrade", (request, socket, head) => {
      socket.on("error", () => {});
      const target = locate(request);
      if ("status" in target) refuseSocket(socket, target.status, target.message);
      else this.#track(this.#upgrade(this.#proxied(request, target), socket, head));
    });
    return server;
  }

  /** False if the request is for none of the endpoints. */
  #answerItself(request: IncomingMessage, response: ServerResponse): boolean {
    const { endpoints, token } = this.options;
    const path = endpoints && (pathBelowToken(request, token) ?? request.url!);
    // Joining a base URL that ends in a slash doubles it.
    const endpoint = path && endpoints.byPath.get(path.replace(/^\/+/, "/").replace(/\/?(?:\?.*)?$/s, ""));
    if (!endpoint) return false;
    // An outcome often comes right after its run's last reply.
    this.#deferred.run();
    const refusal = endpointRefusal(request, token);
    this.#track(
      endpoints.serve(endpoint, request, response, refusal && new Refused(refusal.status, refusal.message)),
    );
    return true;
  }

  async #upgrade(proxied: ProxiedRequest, socket: Duplex, head: Buffer): Promise<void> {
    const { steer, playsSockets } = this.options;
    if (!steer) {
      const { relayWebSocket } = await import("./websocket.ts");
      if (!socket.destroyed) await relayWebSocket(proxied, socket, head);
    } else if (proxied.steer && playsSockets && isResponsesSocket(proxied.target.path)) {
      const { playWebSocket } = await import("./played_socket.ts");
      if (!socket.destroyed) await playWebSocket(proxied, steer, socket, head);
    } else refuseSocket(socket, 426, "This run is steered, which needs HTTP.");
  }

  #onConnect(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    const { interceptor, token } = this.options;
    if (!interceptor) return refuseSocket(socket, 403, "This proxy tunnels only under --intercept.");
    if (!mayTunnel(request, token)) {
      return refuseSocket(socket, 407, "This proxy needs its token.", NEEDS_LOGIN);
    }
    interceptor.connect(request.url!, socket, head, this.#network, (upstream, tls) => {
      const server = tls ? https.createServer({ ...SERVER, ...tls }) : http.createServer(SERVER);
      return this.#serve(server, ({ url }) => ({ upstream, path: url! }));
    });
  }

  #proxied(request: IncomingMessage, target: Target): ProxiedRequest {
    const { steer, interceptor } = this.options;
    const { socket } = request;
    const connection = this.#connections.get(socket) ?? this.#connectionCount++;
    this.#connections.set(socket, connection);
    const isOpened = target.route !== undefined || interceptor?.opens(target.upstream);
    return {
      request,
      target,
      // A signature may cover the host as the client wrote it.
      host: (!target.route && request.headers.host) || target.upstream.host,
      network: this.#network,
      steer: isOpened ? steer : undefined,
      namesRuns: Boolean(isOpened && this.options.endpoints),
      record: (sent) => isOpened ? this.#record(request, target, { connection, ...sent }) : UNRECORDED,
    };
  }

  #record({ method, rawHeaders }: IncomingMessage, target: Target, sent: Sent): OpenCall {
    this.#deferred.run();
    const url = urlOf(target);
    const via = target.route?.variable ?? INTERCEPTED;
    const request = { method: method!, url, via, headers: headerRecord(rawHeaders), ...sent };
    const call = this.options.record(request, target);
    return {
      ...call,
      close: (error, end = Date.now()) => void this.#deferred.add(() => call.close(error, end)),
    };
  }

  #track(work: Promise<unknown>): void {
    this.#unfinished.add(work);
    work.then(() => this.#unfinished.delete(work));
  }
}
