import { BlockList, isIP } from "node:net";
import { HindcastError } from "../../../model/error.ts";
import type { Variables } from "../../../redact/variables.ts";
import { namesThisMachine } from "../../../wire/loopback.ts";

export function portOf({ port, protocol }: URL): string {
  return port || (protocol === "https:" ? "443" : "80");
}

/** Proxy variables are written in either case, and the lower wins. */
export function proxyVariable(variables: Variables, name: string): string | undefined {
  return variables[name.toLowerCase()] || variables[name] || undefined;
}

function inSubnet(host: string, subnet: string): boolean {
  const [address, bits] = subnet.split("/");
  if (isIP(host) !== 4 || isIP(address) !== 4 || !(Number(bits) <= 32)) return false;
  const list = new BlockList();
  list.addSubnet(address, Number(bits));
  return list.check(host);
}

function isExempt(url: URL, noProxy = ""): boolean {
  const { hostname } = url;
  const names = [hostname, `${hostname}:${portOf(url)}`];
  return noProxy.toLowerCase().split(/[\s,]+/).some((entry) => {
    const domain = entry.replace(/^\*?\./, "");
    if (entry.includes("/")) return inSubnet(hostname, entry);
    return entry === "*" || names.some((name) => name === domain || name.endsWith(`.${domain}`));
  });
}

export function isSocks({ protocol }: URL): boolean {
  return /^socks(?:4a?|5h?)?:$/.test(protocol);
}

/** The proxy that the user's environment names for a URL. Loopback never has one. */
export function userProxyFor(url: URL, variables: Variables): URL | undefined {
  const name = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const value = proxyVariable(variables, name) ?? proxyVariable(variables, "ALL_PROXY");
  if (!value || namesThisMachine(url.hostname) || isExempt(url, proxyVariable(variables, "NO_PROXY"))) {
    return undefined;
  }
  const proxy = URL.parse(value.includes("://") ? value : `http://${value}`);
  if (proxy && (/^https?:$/.test(proxy.protocol) || isSocks(proxy))) return proxy;
  throw new HindcastError(`${name} or ALL_PROXY must name an http://, https:// or socks5:// proxy.`);
}
