import { existsSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { Variables } from "../../redact/variables.ts";
import { dotenvPaths } from "../../store/dotenv.ts";
import { proxyVariable } from "./proxy/user_proxy.ts";
import type { Route } from "./routes.ts";

const REFERENCE = /\$\{(\w+)(?::?-([^}]*))?\}|\$(\w+)/g;
const ENDPOINT_NAME = /URL|URI|ENDPOINT|BASE|HOST|GATEWAY|SERVER/i;
const MODEL_ENDPOINT = /LLM|MODEL|AI(?:_|$)|GATEWAY|\/v1\b/i;
const OTHER_SERVICE = /PROXY|INDEX|REGISTRY|MIRROR|^(?:npm|pip|uv|conda|cargo|otel|github|rustup|vscode)_/i;

/** The `.env` files that a command may load: those above its script and its folder, and those that it names. */
export function dotenvFilesOf(command: string[], cwd: string): string[] {
  const files = command.slice(1).flatMap((argument) => [argument, ...argument.split(/[\s=]/)])
    .map((word) => resolve(cwd, word))
    .filter((path) => existsSync(path) && statSync(path).isFile());
  const named = files.filter((path) => /^\.env\b|\.env$/.test(basename(path)));
  const script = files.find((path) => !named.includes(path));
  const above = (script ? [dirname(script), cwd] : [cwd]).flatMap((cwd) => dotenvPaths({ cwd }));
  return [...above, ...named];
}

/** What the agent will see once it has loaded `.env`, whose values may name other variables. */
export function withDotenv(environment: Variables, dotenv: Variables): Variables {
  const variables = Object.fromEntries(Object.entries(environment).filter(([, value]) => value));
  for (const [name, value = ""] of Object.entries(dotenv)) {
    variables[name] ??= value.replace(REFERENCE, (text, braced, fallback, bare) => {
      return variables[braced ?? bare] ?? dotenv[braced ?? bare] ?? fallback ?? text;
    }).trim();
  }
  return variables;
}

/** What else the agent needs in order to behave as it would without the proxy. */
export function companionSettings(
  routes: Route[],
  variables: Variables,
  host: string,
): Record<string, string> {
  const settings: Record<string, string> = {};
  if (["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"].some((name) => proxyVariable(variables, name))) {
    const exempt = proxyVariable(variables, "NO_PROXY");
    if (exempt !== "*") settings.NO_PROXY = settings.no_proxy = exempt ? `${exempt},${host}` : host;
  }
  // Claude Code turns tool search off behind any custom URL, which can triple its context.
  const isAnthropic = routes.some(({ variable, isDefault }) =>
    variable === "ANTHROPIC_BASE_URL" && isDefault
  );
  if (isAnthropic && !variables.ENABLE_TOOL_SEARCH) settings.ENABLE_TOOL_SEARCH = "true";
  return settings;
}

/** The variables that hold a URL and that no route covers, the likeliest to be a model's first. */
export function endpointVariables(variables: Variables, routes: Route[]): string[] {
  const isLikely = (name: string) =>
    Number(MODEL_ENDPOINT.test(name) || MODEL_ENDPOINT.test(variables[name]!));
  return Object.keys(variables)
    .filter((name) => /^https?:\/\//i.test(variables[name]!) && (ENDPOINT_NAME.test(name) || isLikely(name)))
    .filter((name) => !routes.some(({ variable }) => variable === name))
    .filter((name) => isLikely(name) || !OTHER_SERVICE.test(name))
    .sort((a, b) => isLikely(b) - isLikely(a));
}
