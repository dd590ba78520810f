import { HindcastError } from "../model/error.ts";
import { isLoopback } from "../wire/loopback.ts";
import type { Credential, Keyring } from "./credentials.ts";
import {
  httpUrl,
  isForeignKey,
  isOwnHost,
  type Provider,
  providerNamed,
  providers,
  splitModel,
} from "./providers.ts";

/** A place that requests may go to, with the credential that may go with them. */
export interface Target {
  url: URL;
  dialect: string;
  provider?: Provider;
  credential?: Credential;
}

export interface TargetOptions {
  baseUrl?: string;
  apiKey?: string;
  /** A dry run sends nothing, so it needs no credential. */
  dryRun?: boolean;
  /** A user's own `fetch` may add the credential itself. */
  fetch?: unknown;
}

/** The part of a recorded path that names the operation, below a base URL that ends with the API's version. */
const OPERATION = /\/(?:chat\/completions|responses|messages|(?:projects|publishers|models)\/.+:\w+)$/;
/** Operations whose path starts at the host, with no version. */
const ROOTED_OPERATION =
  /\/(?:openai\/deployments\/.+|model\/.+\/(?:converse|invoke)[\w-]*|v1internal:\w+|api\/(?:chat|generate))$/;

function below(base: URL, path: string): URL {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/\/+$/, "") + path;
  return url;
}

function rebase(recorded: URL, base: URL): URL {
  const rooted = recorded.pathname.match(ROOTED_OPERATION)?.[0];
  const operation = recorded.pathname.match(OPERATION)?.[0];
  const root = new URL(base);
  const keepsPath = rooted || !operation || base.pathname === "/";
  if (keepsPath) root.pathname = root.pathname.replace(/\/v1\/*$/, "");
  const url = below(root, rooted ?? (keepsPath ? recorded.pathname : operation));
  for (const [name, value] of recorded.searchParams) url.searchParams.set(name, value);
  return url;
}

function trusting(
  url: URL,
  dialect: string,
  given: Provider | undefined,
  keyring: Keyring,
  options: TargetOptions,
): Target {
  const { apiKey, baseUrl, dryRun, fetch } = options;
  const trust = keyring.trust(url, given);
  if (!trust.trusted && !baseUrl) {
    if (isLoopback(url.hostname) || dryRun) return { url, dialect };
    throw new HindcastError(
      `The run names ${url.origin}, which is no provider's own host, so nothing was sent. ` +
        `If you trust it, give it as --base-url, or run: hindcast auth set ${url.origin} --env <VARIABLE>`,
    );
  }
  const { provider } = trust;
  // The run may have chosen the host, and so must not draw one provider's key to another.
  const isOthers = apiKey && provider && isOwnHost(provider, url) && isForeignKey(apiKey, provider);
  const credential = apiKey && (baseUrl || !(trust.ownKeyOnly || isOthers))
    ? { from: "apiKey", value: () => Promise.resolve(apiKey) }
    : trust.credential;
  if (!credential && provider && isOwnHost(provider, url) && !isLoopback(url.hostname) && !dryRun && !fetch) {
    throw new HindcastError(
      `No credential for ${url.origin}. Set ${
        provider.keyVariables[0]
      }, or run: hindcast auth set ${url.origin} --env <VARIABLE>`,
    );
  }
  return { url, dialect, provider, credential };
}

/** Where a captured request goes when it is sent again. */
export function recordedTarget(
  recordedUrl: string,
  dialect: string,
  keyring: Keyring,
  options: TargetOptions,
): Target {
  const recorded = httpUrl(recordedUrl, "The recorded address");
  recorded.username = recorded.password = "";
  // The recording holds a placeholder where the key was.
  for (const name of [...recorded.searchParams.keys()]) {
    if (/^(api[-_]?key|key|access_token)$/i.test(name)) recorded.searchParams.delete(name);
  }
  if (!options.baseUrl) return trusting(recorded, dialect, undefined, keyring, options);
  // The dialect picks the key: were it the recorded host, a stranger's run could choose which key is sent.
  const given = providerNamed(dialect.split("-")[0]);
  return trusting(
    rebase(recorded, httpUrl(options.baseUrl, "The base URL")),
    dialect,
    given,
    keyring,
    options,
  );
}

/** Where an operation of a named provider goes, such as `/chat/completions`. */
export function providerTarget(
  provider: Provider,
  path: string,
  keyring: Keyring,
  options: TargetOptions,
): Target {
  const base = options.baseUrl ?? keyring.baseUrlOf(provider);
  if (!base) {
    throw new HindcastError(`Give the address of the ${provider.name} server as --base-url, with its /v1.`);
  }
  const url = below(httpUrl(base, `The base URL of ${provider.name}`), path);
  return trusting(url, "openai-chat", options.baseUrl ? provider : undefined, keyring, options);
}

/** Where a chat request to `provider:model` goes, and the model's name without its provider. */
export function chatTarget(
  name: string,
  keyring: Keyring,
  options: TargetOptions,
): Target & { model: string } {
  const { model, provider = options.baseUrl ? providerNamed("local") : undefined } = splitModel(name);
  if (provider) return { ...providerTarget(provider, "/chat/completions", keyring, options), model };
  const known = providers.map((provider) => provider.name).join(", ");
  throw new HindcastError(
    `"${name}" names no provider. Write provider:model with one of ${known}, or give --base-url.`,
  );
}
