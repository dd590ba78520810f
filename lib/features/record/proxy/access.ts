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

const NEEDS_TOKEN = {
  status: 401,
  message: "This proxy needs its token. Use the base URLs that it printed.",
} as const;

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

/** Browsers name the page that a request comes from. Some WebSocket clients name the server itself. */
export function pageRefusal({ headers }: IncomingMessage): Refusal | undefined {
  const isOwnOrigin = headers.upgrade && URL.parse(headers.origin ?? "")?.host === headers.host;
  const isFromPage = (headers.origin !== undefined && !isOwnOrigin) ||
    /-site$/.test(String(headers["sec-fetch-site"]));
  return isFromPage ? { status: 403, message: "Web pages may not send to this server." } : undefined;
}

/** A request's path, less the token that opens it. */
export function pathBelowToken({ url = "" }: IncomingMessage, token?: string): string | undefined {
  const [, first = "", rest = ""] = /^\/([^/?]*)(.*)$/s.exec(url) ?? [];
  return token === undefined ? url : isToken(first, token) ? rest : undefined;
}

function hostRefusal({ headers }: IncomingMessage, token?: string): Refusal | undefined {
  if (token === undefined && !isLocalName(headers.host)) {
    return { status: 403, message: "Without a token, this proxy answers only to localhost." };
  }
}

/** Why a request to one of the proxy's own paths is refused. The token may also come as `Authorization: Bearer`. */
export function endpointRefusal(request: IncomingMessage, token?: string): Refusal | undefined {
  const bearer = request.headers.authorization?.replace(/^Bearer /i, "") ?? "";
  const hasToken = pathBelowToken(request, token) !== undefined || isToken(bearer, token!);
  return hostRefusal(request, token) ?? pageRefusal(request) ?? (hasToken ? undefined : NEEDS_TOKEN);
}

/** Where a request to one of the proxy's base URLs goes. The token, if there is one, opens the path. */
export function routedTarget(request: IncomingMessage, routes: Route[], token?: string): Target | Refusal {
  const path = pathBelowToken(request, token);
  if (path === undefined) return NEEDS_TOKEN;
  const message = "No upstream is configured for this path. Use the base URLs that the proxy printed.";
  return hostRefusal(request, token) ?? findTarget(routes, path) ?? { status: 404, message };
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
