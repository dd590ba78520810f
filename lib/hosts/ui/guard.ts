// What keeps other web pages out. They can send requests to loopback, but cannot choose these headers.

const LOOPBACK_NAMES = ["127.0.0.1", "localhost", "[::1]"];

export const SAFETY_HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; img-src data:; " +
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

/** Why a request must be refused, if it must. */
export function refusalOf({ headers, method }: Request): string | undefined {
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
