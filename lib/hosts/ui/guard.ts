import { createHash, timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { secureHeaders } from "hono/secure-headers";

const LOOPBACK_NAMES = ["127.0.0.1", "localhost", "[::1]"];
const [NONE, SELF] = [["'none'"], ["'self'"]];

export const safetyHeaders: MiddlewareHandler = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: ["'unsafe-inline'"],
    imgSrc: ["data:"],
    connectSrc: SELF,
    formAction: SELF,
    baseUri: NONE,
    frameAncestors: NONE,
  },
  referrerPolicy: "same-origin",
  strictTransportSecurity: false,
});

/** Other web pages can send requests to loopback, but cannot choose these headers. */
function refusalOf({ headers, method }: Request): string | undefined {
  const [host, origin, site] = ["host", "origin", "sec-fetch-site"].map((name) => headers.get(name));
  // Any port will do, so that a forwarded one works: it is the name that a rebound domain cannot fake.
  if (!LOOPBACK_NAMES.includes(host?.replace(/:\d+$/, "") ?? "")) {
    return "This server answers only to localhost.";
  }
  const isOwn = origin === `http://${host}`;
  if (origin !== null && !isOwn) return "Other pages may not use this server.";
  if (method !== "GET" && method !== "HEAD") {
    return isOwn ? undefined : "Only this server's own pages may change anything.";
  }
  // Following a link from elsewhere is fine: the page that holds the link learns nothing.
  const isForeign = site === "cross-site" || site === "same-site";
  return isForeign && headers.get("sec-fetch-dest") !== "document"
    ? "Other pages may not use this server."
    : undefined;
}

export const ownPagesOnly: MiddlewareHandler = async (context, next) => {
  context.header("cache-control", "no-store");
  const refusal = refusalOf(context.req.raw);
  return refusal ? context.text(refusal, 403) : await next();
};

/** Keeps the machine's other users out. A browser shows the token once, and from then on has it as a cookie. */
export function tokenHoldersOnly(token: string): MiddlewareHandler {
  const digest = (text = "") => createHash("sha256").update(text).digest();
  const isRight = (given?: string) => timingSafeEqual(digest(given), digest(token));
  return async (context, next) => {
    // Cookies know no ports, so two servers would overwrite each other's.
    const cookie = `hindcast-${new URL(context.req.url).port}`;
    if (isRight(context.req.query("token"))) {
      setCookie(context, cookie, token, { httpOnly: true, sameSite: "Lax" });
    } else if (
      ![getCookie(context, cookie), context.req.header("authorization")?.split(" ")[1]].some(isRight)
    ) {
      return context.text('This needs its token. Open the whole address that "hindcast ui" printed.', 403);
    }
    await next();
  };
}
