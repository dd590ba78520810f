// Connections to upstreams: direct or through the user's own proxy, with the certificates that their clients trust.

import { Buffer } from "node:buffer";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout } from "node:timers";
import tls from "node:tls";
import type { Variables } from "../../../redact/variables.ts";
import { isSocks, portOf, userProxyFor } from "./user_proxy.ts";
import { trustedCertificates } from "./trust.ts";

// Servers drop idle connections after 5 s at the soonest; closing ours sooner keeps a call from using one as it closes.
// The timeout closes only idle connections: a silent upstream is waited for without limit.
const POOL = { keepAlive: true, timeout: 4000, maxFreeSockets: 256 };
const TRIAL_MS = 20;
export const MAX_HEADER_SIZE = 1024 * 1024;

/** A request to send. `headers` alternates names and values, which keeps their case, order and repeats. */
export interface Outgoing {
  upstream: URL;
  method: string;
  path: string;
  headers: string[];
}

export function addressOf(url: URL): { host: string; port: number } {
  return { host: url.hostname.replace(/^\[|\]$/g, ""), port: Number(portOf(url)) };
}

function loginHeader({ username, password }: URL): string[] {
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  return username ? ["Proxy-Authorization", `Basic ${login}`] : [];
}

async function connectBySocks(url: URL, proxy: URL): Promise<Duplex> {
  const { SocksClient } = await import("socks");
  const login = { userId: decodeURIComponent(proxy.username), password: decodeURIComponent(proxy.password) };
  const type = proxy.protocol.includes("4") ? 4 : 5;
  const { socket } = await SocksClient.createConnection({
    command: "connect",
    proxy: { ...addressOf(proxy), port: Number(proxy.port) || 1080, type, ...login },
    destination: addressOf(url),
  });
  return socket;
}

export class Network {
  #agents = new Map<string, http.Agent>();
  #onKeptConnection = new WeakSet<http.ClientRequest>();
  #isClosed = false;
  #trust?: tls.SecureContext;
  #variables: Variables;

  constructor(variables: Variables) {
    this.#variables = variables;
  }

  request({ upstream, method, path, headers }: Outgoing): http.ClientRequest {
    const proxy = userProxyFor(upstream, this.#variables);
    const isPlainHttp = upstream.protocol === "http:" && !headers.some((name) => /^upgrade$/i.test(name));
    // Proxies take plain HTTP whole, and many refuse to tunnel it.
    if (proxy && !isSocks(proxy) && isPlainHttp) {
      const whole = { method, path: upstream.origin + path, headers: [...headers, ...loginHeader(proxy)] };
      return this.#send(proxy, whole);
    }
    return this.#send(upstream, { method, path, headers }, proxy);
  }

  /** A connection to a URL's host, on which nothing has been sent. */
  connect(url: URL, proxy: URL | undefined = userProxyFor(url, this.#variables)): Promise<Duplex> {
    if (proxy && isSocks(proxy)) return connectBySocks(url, proxy);
    return new Promise((resolve, reject) => {
      if (!proxy) {
        const socket = net.connect({ ...addressOf(url), noDelay: true, allowHalfOpen: true });
        return void socket.once("connect", () => resolve(socket)).once("error", reject);
      }
      const path = `${url.hostname}:${addressOf(url).port}`;
      this.#send(proxy, { method: "CONNECT", path, headers: ["Host", path, ...loginHeader(proxy)] })
        .on("error", reject)
        .on("connect", ({ statusCode }, socket, head) => {
          if (head.length > 0) socket.unshift(head);
          if (statusCode === 200) return resolve(socket);
          socket.destroy();
          reject(new Error(`the proxy at ${proxy.host} answered ${statusCode}`));
        })
        .end();
    });
  }

  usedKeptConnection(outgoing: http.ClientRequest): boolean {
    return this.#onKeptConnection.has(outgoing);
  }

  close(): void {
    this.#isClosed = true;
    for (const agent of this.#agents.values()) agent.destroy();
  }

  #send(url: URL, request: Omit<Outgoing, "upstream">, through?: URL): http.ClientRequest {
    const agent = this.#agents.get(url.origin) ?? this.#newAgent(url, through);
    const { request: send } = url.protocol === "https:" ? https : http;
    const outgoing = send({ ...addressOf(url), ...request, agent, maxHeaderSize: MAX_HEADER_SIZE });
    if (outgoing.reusedSocket) this.#onKeptConnection.add(outgoing);
    // With this set, Deno resends a request whose connection drops, even one that was read and will be billed.
    outgoing.reusedSocket = false;
    return outgoing;
  }

  #newAgent(url: URL, through?: URL): http.Agent {
    const secureContext = url.protocol === "https:"
      ? this.#trust ??= tls.createSecureContext({ ca: trustedCertificates(this.#variables) })
      : undefined;
    const agent = secureContext ? new https.Agent({ ...POOL, secureContext }) : new http.Agent(POOL);
    const { host } = addressOf(url);
    const servername = net.isIP(host) ? undefined : host;
    if (through) {
      agent.createConnection = (_options, done) => {
        this.connect(url, through)
          .then((socket) => secureContext ? tls.connect({ socket, host, servername, secureContext }) : socket)
          .then((socket) => done?.(null, socket), (error) => done?.(error, undefined!));
        // An agent waits for `done` when it is given no socket, which its type does not say.
        return undefined!;
      };
    }
    agent.once(
      "free",
      (socket) => setTimeout(() => this.#adopt(url.origin, agent, socket), TRIAL_MS).unref(),
    );
    return agent;
  }

  /** Some servers close after each reply without saying so. Connections are reused once one has stayed open. */
  #adopt(origin: string, agent: http.Agent, idle: Duplex): void {
    if (idle.destroyed || this.#isClosed || this.#agents.has(origin)) agent.destroy();
    else this.#agents.set(origin, agent);
  }
}
