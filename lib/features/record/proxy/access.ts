import { Buffer } from "node:buffer";
import { hash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { namesThisMachine } from "../../../wire/loopback.ts";
import { findTarget, type Route, type Target } from "../routes.ts";

/** Why a request goes nowhere. */
export interface Refusal {
  status: number;
  message: string;
}

export const NEEDS_LOGIN = ["Proxy-Authenticate", 'Basic realm="hindcast"'];

function isToken(given: string, token: string): boolean {
  const digest = (text: string) => hash("sha256", text, "buffer");
  return timingSafeEqual(digest(given), digest(token));
}

/** A client that uses this as its HTTP proxy gives the token as its password. */
export function mayTunnel({ headers }: IncomingMessage, token: string | undefined): boolean {
  const login = Buffer.from(headers["proxy-authorization"]?.replace(/^Basic /i, "") ?? "", "base64")
    .toString();
  return token === undefined || isToken(login.slice(login.indexOf(":") + 1), token);
}

/** Guards against DNS rebinding: a web page can point its own name at loopback, but the `Host` header shows it. */
function isLocalName(host = "localhost"): boolean {
  const name = host.replace(/:\d+$/, "");
  return namesThisMachine(name) || isIP(name) !== 0 ||
    /^host\.(?:docker|containers|lima)\.internal$/.test(name);
}

/** Where a request to one of the proxy's base URLs goes. The token, if there is one, opens the path. */
export function routedTarget(
  { url = "", headers }: IncomingMessage,
  routes: Route[],
  token?: string,
): Target | Refusal {
  if (token === undefined && !isLocalName(headers.host)) {
    return { status: 403, message: "Without a token, this proxy answers only to localhost." };
  }
  const [, first = "", rest = ""] = /^\/([^/?]*)(.*)$/s.exec(url) ?? [];
  if (token !== undefined && !isToken(first, token)) {
    return { status: 401, message: "This proxy needs its token. Use the base URLs that it printed." };
  }
  const message = "No upstream is configured for this path. Use the base URLs that the proxy printed.";
  return findTarget(routes, token === undefined ? url : rest) ?? { status: 404, message };
}

/** Where a request with a whole URL goes, as clients send plain HTTP to their proxy. */
export function forwardedTarget(request: IncomingMessage, token?: string): Target | Refusal {
  if (!mayTunnel(request, token)) {
    return { status: 407, message: "This proxy needs its token as the password." };
  }
  const [, origin, path] = /^(https?:\/\/[^/?]+)(.*)$/is.exec(request.url!) ?? [];
  const upstream = URL.parse(origin ?? "");
  if (!upstream) return { status: 400, message: "The request's URL is not valid." };
  return { upstream, path: path.startsWith("/") ? path : `/${path}` };
}
