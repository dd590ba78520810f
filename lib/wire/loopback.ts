/** Takes a host name or an address, with or without the brackets that a URL puts around IPv6. */
export function isLoopback(host: string): boolean {
  return /^(?:localhost|.*\.localhost|127(?:\.\d+){3}|\[?::1\]?)$/i.test(host);
}
