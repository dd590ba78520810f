import { HindcastError } from "../model/error.ts";
import { originArgument } from "../store/approvals.ts";
import { isLoopback } from "../wire/loopback.ts";
import { type Credential, Keyring, type Trust } from "./credentials.ts";
import type { SendingOptions } from "./options.ts";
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
  /** Only in a dry run: why a real one would not be sent. */
  refusal?: string;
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

/** Finds where calls go. Each method throws if its host may not be called, or needs a key and has none. */
export class Targets {
  #keyring: Keyring;
  /** `apiKey` belongs to one provider, so of several hosts only the first gets it. */
  #keyOrigin?: string;

  constructor(private readonly options: SendingOptions) {
    this.#keyring = new Keyring(options);
  }

  /** Where a captured request goes when it is sent again. */
  recorded(recordedUrl: string, dialect: string): Target {
    const { baseUrl } = this.options;
    const recorded = httpUrl(recordedUrl, "The recorded address");
    recorded.username = recorded.password = "";
    // The recording holds a placeholder where the key was.
    for (const name of [...recorded.searchParams.keys()]) {
      if (/^(api[-_]?key|key|access_token)$/i.test(name)) recorded.searchParams.delete(name);
    }
    if (!baseUrl) return this.#checked(recorded, dialect);
    // The dialect picks the key. If the recorded host did, a stranger's run could choose which key is sent.
    const provider = providerNamed(dialect.split("-")[0]);
    return this.#checked(rebase(recorded, httpUrl(baseUrl, "The base URL")), dialect, provider);
  }

  /** Where an operation of a named provider goes, such as `/chat/completions`. */
  operation(provider: Provider, path: string): Target {
    const base = this.options.baseUrl ?? this.#keyring.baseUrlOf(provider);
    if (!base) {
      throw new HindcastError(`Give the address of the ${provider.name} server as --base-url, with its /v1.`);
    }
    const url = below(httpUrl(base, `The base URL of ${provider.name}`), path);
    return this.#checked(url, "openai-chat", provider);
  }

  /** Where a chat request to `provider:model` goes, and the model's name without its provider. */
  chat(name: string): Target & { model: string } {
    const { model, provider = this.options.baseUrl ? providerNamed("local") : undefined } = splitModel(name);
    if (provider) return { ...this.operation(provider, "/chat/completions"), model };
    const known = providers.map((provider) => provider.name).join(", ");
    throw new HindcastError(
      `"${name}" names no provider. Write provider:model with one of ${known}, or give --base-url.`,
    );
  }

  /** `meant` is the provider that the call is for, where that is known. */
  #checked(url: URL, dialect: string, meant?: Provider): Target {
    const { baseUrl, dryRun, fetch } = this.options;
    const trust = this.#keyring.trust(url, baseUrl ? meant : undefined);
    const authSet = `hindcast auth set ${originArgument(url.origin)} --env <VARIABLE>`;
    if (!trust.trusted && !baseUrl) {
      if (isLoopback(url.hostname) || dryRun) return { url, dialect };
      throw new HindcastError(
        `The run names ${url.origin}, which is no provider's own host, so nothing was sent. ` +
          `If you trust it, give it as --base-url, or run: ${authSet}`,
      );
    }
    const refusal = baseUrl ? undefined : this.#keyring.refusal(url, meant && [meant]);
    if (refusal && !dryRun) throw refusal;
    const { provider } = trust;
    const credential = this.#apiKeyFor(url, trust) ?? trust.credential;
    const needsKey = provider && isOwnHost(provider, url) && !isLoopback(url.hostname);
    // A user's own `fetch` may add the credential itself.
    if (needsKey && !credential && !dryRun && !fetch) {
      throw new HindcastError(
        `No credential for ${url.origin}. Set ${provider.keyVariables[0]}, or run: ${authSet}`,
      );
    }
    return { url, dialect, provider, credential, refusal: refusal?.message };
  }

  #apiKeyFor(url: URL, { provider, ownKeyOnly }: Trust): Credential | undefined {
    const { apiKey, baseUrl } = this.options;
    // The run may have chosen the host, and must not get one provider's key sent to another.
    const isForeign = apiKey && provider && isOwnHost(provider, url) && isForeignKey(apiKey, provider);
    if (!apiKey || (!baseUrl && (ownKeyOnly || isForeign))) return undefined;
    this.#keyOrigin ??= url.origin;
    return url.origin === this.#keyOrigin
      ? { from: "apiKey", value: () => Promise.resolve(apiKey) }
      : undefined;
  }
}
