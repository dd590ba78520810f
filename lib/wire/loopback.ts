/** Takes a host name or an address, with or without the brackets that a URL puts around IPv6. */
export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[?::1\]?)$/i.test(host);
}

/** Also names under `.localhost`. A resolver may look those up elsewhere, so sending a run to one needs approval. */
export function namesThisMachine(host: string): boolean {
  return isLoopback(host) || /\.localhost$/i.test(host);
}
