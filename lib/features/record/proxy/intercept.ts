import type { Buffer } from "node:buffer";
import { mkdtempSync, rmSync } from "node:fs";
import type { Server } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { HindcastError, messageOf } from "../../../model/error.ts";
import type { Variables } from "../../../redact/variables.ts";
import { modelHosts } from "../../../send/providers.ts";
import { type Authority, createAuthority } from "./authority.ts";
import { addressOf, type Network } from "./network.ts";
import { joinSockets, refuseSocket } from "./sockets.ts";
import { trustSettings } from "./trust.ts";
import { portOf } from "./user_proxy.ts";

const ESTABLISHED = "HTTP/1.1 200 Connection Established\r\n\r\n";

/** Makes the server that reads the connections to one upstream; `tls` is absent for plain HTTP. */
export type Serve = (upstream: URL, tls?: { cert: string; key: string }) => Server;

interface OpenedHost {
  protocol: string;
  name: RegExp;
  /** Empty for any. */
  port: string;
}

function openedHost(text: string): OpenedHost {
  const [, scheme = "https", name, port = ""] =
    /^(?:(https?):\/\/)?([\w.*-]+|\[[\da-f:]+\])(?::(\d+))?(?:\/.*)?$/.exec(text.trim().toLowerCase()) ?? [];
  if (!name) {
    throw new HindcastError(`"${text}" is not a host. Give one such as llm.example.com or *.example.com.`);
  }
  const pattern = name.split("*").map(RegExp.escape).join("[^.]*");
  return { protocol: `${scheme}:`, name: new RegExp(`^${pattern}$`), port };
}

/** Acts as the agent's HTTPS proxy. It opens the model hosts and those named, and tunnels the rest unread. */
export class Interceptor {
  #servers = new Map<string, Promise<Server>>();
  #folder?: string;

  constructor(private readonly hosts: OpenedHost[], private readonly authority: Authority) {}

  opens(url: URL): boolean {
    return this.hosts.some((host) =>
      host.protocol === url.protocol && host.name.test(url.hostname) &&
      (!host.port || host.port === portOf(url))
    );
  }

  /** The variables that send a client through the proxy at `url`, and have it trust this run's authority. */
  settings(url: string, variables: Variables): Record<string, string> {
    this.#folder = mkdtempSync(join(tmpdir(), "hindcast-ca-"));
    const opensPlain = this.hosts.some(({ protocol }) => protocol === "http:");
    return {
      HTTPS_PROXY: url,
      https_proxy: url,
      ...(opensPlain && { HTTP_PROXY: url, http_proxy: url }),
      NODE_USE_ENV_PROXY: "1",
      ...trustSettings(this.authority.certificate, variables, this.#folder),
    };
  }

  /** Answers `CONNECT <address>`. */
  async connect(
    address: string,
    client: Duplex,
    head: Buffer,
    network: Network,
    serve: Serve,
  ): Promise<void> {
    const [secure, plain] = [URL.parse(`https://${address}`), URL.parse(`http://${address}`)];
    if (!secure || !plain) return refuseSocket(client, 400, `"${address}" is not a host and port.`);
    const opened = [secure, plain].find((url) => this.opens(url));
    try {
      if (head.length > 0) client.unshift(head);
      if (opened) {
        const server = await this.#serverFor(opened, serve);
        client.write(ESTABLISHED, () => server.emit("connection", client));
      } else {
        const upstream = await network.connect(secure);
        client.write(ESTABLISHED);
        joinSockets(client, upstream);
      }
    } catch (error) {
      refuseSocket(client, 502, `Could not reach ${address}: ${messageOf(error)}`);
    }
  }

  close(): void {
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true });
  }

  // A server for each host, since a client that calls an IP address names no host in its handshake.
  #serverFor(upstream: URL, serve: Serve): Promise<Server> {
    return this.#servers.getOrInsertComputed(upstream.origin, async () => {
      const { host } = addressOf(upstream);
      return serve(upstream, upstream.protocol === "https:" ? await this.authority.issue(host) : undefined);
    });
  }
}

export async function openInterceptor(named: string[]): Promise<Interceptor> {
  return new Interceptor([...modelHosts, ...named].map(openedHost), await createAuthority());
}
