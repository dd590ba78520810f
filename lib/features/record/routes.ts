import { networkInterfaces } from "node:os";
import { HindcastError } from "../../model/error.ts";
import type { Variables } from "../../redact/variables.ts";
import { type Provider, providers } from "../../send/providers.ts";
import { namesThisMachine } from "../../wire/loopback.ts";

/** Requests to `/<name>/<path>` on the proxy go to `<path>` on the upstream's host. */
export interface Route {
  /** The provider's name if `isDefault`, else the variable's: a URL for a gateway never leads to a provider. */
  name: string;
  variable: string;
  upstream: URL;
  /** What follows the host, as it was written: clients join paths to it in their own ways. */
  suffix: string;
  /** Whether the upstream is the provider's own address, and not one that the user set. */
  isDefault: boolean;
  provider?: Provider;
}

/** A route's upstream, and the path on it. */
export interface Target {
  upstream: URL;
  path: string;
  route?: Route;
}

export function urlOf({ upstream, path }: Target): string {
  return upstream.origin + path;
}

function routeTo(value: string, variable: string): Route | undefined {
  const upstream = URL.parse(value);
  const suffix = /^https?:\/\/[^/?#]+(.*)$/i.exec(value)?.[1];
  if (!upstream || suffix === undefined) return undefined;
  return { name: variable.toLowerCase(), variable, upstream, suffix, isDefault: false };
}

/** A variable that is unset follows its provider's other variables, so that a gateway is never bypassed. */
function providerRoutes(provider: Provider, variables: Variables): Route[] {
  const paths = Object.entries(provider.proxy?.variables ?? {});
  const [setName, setPath] = paths.find(([name]) => variables[name]) ?? [];
  const gateway = setName && variables[setName]!;
  const origin = URL.parse(provider.baseUrl ?? "")?.origin;
  if (!gateway && (!origin || provider.proxy?.unless?.some((name) => variables[name]))) return [];
  return paths.flatMap(([name, path]) => {
    const followed = gateway && path === setPath
      ? gateway
      : (gateway?.replace(new RegExp(`${setPath}/?$`), "") ?? origin) + path;
    const route = routeTo(variables[name] || followed, name);
    if (!route) return [];
    return gateway ? { ...route, provider } : { ...route, provider, name: provider.name, isDefault: true };
  });
}

function namedRoute(name: string, variables: Variables): Route {
  const route = routeTo(variables[name] ?? "", name);
  if (route) return route;
  if (name.includes("=")) {
    throw new HindcastError(`--env takes a variable's name alone. Set it first: ${name} hindcast run …`);
  }
  const problem = variables[name] ? "is not an http:// or https:// URL" : "is not set";
  throw new HindcastError(`${name} ${problem}. Set it to the endpoint, in the environment or in .env.`);
}

/** One route for each variable that will point at the proxy. `named` are the user's own variables. */
export function planRoutes(variables: Variables, named: string[] = []): Route[] {
  const routes = providers.flatMap((provider) => [
    ...providerRoutes(provider, variables),
    ...provider.proxy?.onlyIfSet?.flatMap((name) => routeTo(variables[name] ?? "", name) ?? []) ?? [],
  ]);
  const others = [...new Set(named)].filter((name) => !routes.some(({ variable }) => variable === name));
  return [...routes, ...others.map((name) => namedRoute(name, variables))];
}

/**
 * Drops the providers' default settings that an earlier proxy on `port` printed, and that are still exported.
 * Any other variable that points at that port is an error: its real upstream is unknown.
 */
export function withoutOwnSettings(
  variables: Variables,
  port: number | undefined,
  named: string[],
): Variables {
  const isOurs = (value = "") => {
    const url = URL.parse(value);
    return url?.protocol === "http:" && url.port === String(port) && isThisMachine(url.hostname);
  };
  return Object.fromEntries(
    Object.entries(variables).filter(([name, value]) => {
      const provider = providers.find(({ proxy }) =>
        proxy?.variables?.[name] !== undefined || proxy?.onlyIfSet?.includes(name)
      );
      if (!isOurs(value) || !(provider || named.includes(name) || /^https?_proxy$/i.test(name))) return true;
      if (provider && value!.endsWith(`/${provider.name}${provider.proxy?.variables?.[name]}`)) return false;
      throw new HindcastError(
        `${name} points at this proxy, which would call itself. Start the proxy with ${name} set to the real upstream.`,
      );
    }),
  );
}

function isThisMachine(host: string): boolean {
  return namesThisMachine(host) ||
    Object.values(networkInterfaces()).flat().some((entry) => entry?.address === host);
}

/** The values that point clients at the proxy whose URL is `base`. */
export function routeSettings(routes: Route[], base: string): Record<string, string> {
  return Object.fromEntries(routes.map(({ name, variable, upstream: { username, password }, suffix }) => {
    const login = username || password ? `${username}:${password}@` : "";
    return [variable, `${base.replace("://", () => `://${login}`)}/${name}${suffix}`];
  }));
}

export function findTarget(routes: Route[], path: string): Target | undefined {
  const [, name, rest] = /^\/([^/?]*)(.*)$/s.exec(path) ?? [];
  const route = routes.find((route) => route.name === name);
  if (!route) return bareTarget(routes, path);
  const below = rest.startsWith("/") ? rest : `/${rest}`;
  const fixed = route.isDefault ? route.provider?.proxy?.fixPath?.(below) : undefined;
  return { upstream: route.upstream, path: fixed ?? below, route };
}

/** For a client whose base URL is the proxy itself, as people write it by hand. */
function bareTarget(routes: Route[], path: string): Target | undefined {
  const provider = providers.findLast(({ proxy }) => proxy?.paths?.test(path));
  const route = provider && routes.find((route) => route.provider === provider);
  if (!route) return undefined;
  const below = path.slice(provider.proxy?.variables?.[route.variable].length);
  return { upstream: route.upstream, path: route.upstream.pathname.replace(/\/$/, "") + below, route };
}

/** Whether a WebSocket at this path or URL speaks OpenAI's Responses API. */
export function isResponsesSocket(path: string): boolean {
  return /\/responses\/?(?:\?|$)/.test(path);
}
