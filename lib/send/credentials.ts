import { exec } from "node:child_process";
import process from "node:process";
import { promisify } from "node:util";
import { HindcastError } from "../model/error.ts";
import { addressRefusal, type ApprovalOptions, type UnapprovedAddress } from "../store/approvals.ts";
import { type CredentialSource, readCredentialSources } from "../store/credential_sources.ts";
import { parseEnvFile, readDotenv, type Variables } from "../store/dotenv.ts";
import { isLoopback } from "../wire/loopback.ts";
import { isOwnHost, type Provider, providers } from "./providers.ts";

const COMMAND_TIMEOUT_MS = 60_000;

export interface Credential {
  /** Where it comes from, in words that are safe to print. */
  from: string;
  /** The variable that holds it, and the others in the same place. They decide how it is sent. */
  variable?: string;
  variables?: Variables;
  value(): Promise<string>;
}

/** What is known of a host. */
export interface Trust {
  /** Whether it is a provider's own host, or one that a variable or `auth set` names. */
  trusted: boolean;
  provider?: Provider;
  credential?: Credential;
  /** Set when only the project's `.env` names the host, so that no key but its own may go there. */
  ownKeyOnly?: boolean;
}

interface Scope {
  name: string;
  variables: Variables;
}

async function runCommand({ command = "", cwd }: CredentialSource): Promise<string> {
  // The command's own output stays out of the message: it may hold the credential.
  const { stdout } = await promisify(exec)(command, { cwd, timeout: COMMAND_TIMEOUT_MS }).catch(() => {
    throw new HindcastError(`The credential command failed: ${command}`);
  });
  return stdout;
}

function storedCredential(source: CredentialSource): Credential {
  const { command, file, variable = "" } = source;
  const from = command ? `the command ${command}` : `${variable} in ${file ?? "the environment"}`;
  const read = async () => {
    const text = command ? await runCommand(source) : (file ? parseEnvFile(file) : process.env)[variable];
    if (!text?.trim()) {
      throw new HindcastError(`No credential came from ${from}. Correct it with: hindcast auth set`);
    }
    return text.trim();
  };
  let value: Promise<string> | undefined;
  return { from, variable, value: () => value ??= read() };
}

function keyIn(scopes: Scope[], provider: Provider): Credential | undefined {
  for (const { name, variables } of scopes) {
    const variable = provider.keyVariables.find((key) => variables[key]?.trim());
    const value = variable && variables[variable]?.trim();
    if (value) {
      return {
        from: `${variable} in ${name}`,
        variable,
        variables,
        value: () => Promise.resolve(value),
      };
    }
  }
}

/** The addresses that a scope's variables give a provider. */
function urlsIn({ variables }: Scope, { urlVariables }: Provider): URL[] {
  return urlVariables.flatMap((name) => URL.parse(variables[name] ?? "") ?? []);
}

function providersAt({ origin }: URL, scope: Scope): Provider[] {
  return providers.filter((provider) => urlsIn(scope, provider).some((url) => url.origin === origin));
}

/** Decides whether a host may be called, and with which credential. */
export class Keyring {
  #stored = new Map(
    [...readCredentialSources()].map(([origin, source]) => [origin, storedCredential(source)]),
  );
  #environment: Scope = { name: "the environment", variables: process.env };
  #project: Scope;

  constructor(private readonly options: ApprovalOptions) {
    this.#project = { name: ".env", variables: readDotenv(options) };
  }

  /** Where a provider's calls go. A URL in `.env` counts only with a key beside it. */
  baseUrlOf(provider: Provider): string | undefined {
    const { urlVariables, urlSuffix = "", baseUrl } = provider;
    const scopes = [this.#environment, ...keyIn([this.#project], provider) ? [this.#project] : []];
    const given = scopes.flatMap(({ variables }) => urlVariables.map((name) => variables[name]));
    const custom = given.find(Boolean)?.replace(/\/+$/, "");
    return custom ? custom + (custom.endsWith(urlSuffix) ? "" : urlSuffix) : baseUrl;
  }

  /** `given` is the provider whose key suits a host that the user named in this very call. */
  trust(url: URL, given?: Provider): Trust {
    const both = [this.#environment, this.#project];
    const withKey = (provider: Provider, scopes: Scope[]) => ({
      provider,
      credential: keyIn(scopes, provider),
    });
    // A key that sits beside a gateway's URL is the gateway's.
    const withoutGateway = (provider: Provider) =>
      both.filter((scope) => urlsIn(scope, provider).every((url) => isOwnHost(provider, url)));
    const owners = providers.filter((provider) => isOwnHost(provider, url));
    const candidates: Omit<Trust, "trusted">[] = [
      ...owners.map((provider) => withKey(provider, withoutGateway(provider))),
      ...(given ? [withKey(given, both)] : []),
      ...providersAt(url, this.#environment).map((provider) => withKey(provider, both)),
      // A cloned project's `.env` must not get the environment's key sent to its own host.
      ...providersAt(url, this.#project)
        .map((provider) => ({ ...withKey(provider, [this.#project]), ownKeyOnly: true }))
        .filter(({ credential }) => credential),
    ];
    const best = candidates.find(({ credential }) => credential) ?? candidates.at(0);
    const stored = this.#stored.get(url.origin);
    return stored
      ? { trusted: true, provider: best?.provider, credential: stored }
      : { trusted: Boolean(best), ...best };
  }

  /**
   * Why a trusted host may not be called yet: only the project's `.env` names it. `meant` are the providers that
   * the call is for, since `.env` could also point one provider's variable at another's host.
   */
  refusal(url: URL, meant = providers): UnapprovedAddress | undefined {
    const isUsersChoice = this.#stored.has(url.origin) || providersAt(url, this.#environment).length > 0 ||
      meant.some((provider) => isOwnHost(provider, url));
    return isUsersChoice || isLoopback(url.hostname) ? undefined : addressRefusal(url.origin, this.options);
  }
}
