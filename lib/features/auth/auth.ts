import { resolve } from "node:path";
import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { Skipped } from "../../model/result.ts";
import { Keyring } from "../../send/credentials.ts";
import { type AuthReport, checkEndpoint, describeEndpoint } from "../../send/endpoints.ts";
import { httpUrl, providerNamed, providers } from "../../send/providers.ts";
import { Sender } from "../../send/sender.ts";
import { type ApprovalOptions, forgetApprovals, saveAddressApproval } from "../../store/approvals.ts";
import {
  type CredentialSource,
  readCredentialSources,
  saveCredentialSource,
} from "../../store/credential_sources.ts";
import { displayable } from "../common/display.ts";
import type { LoadOptions, Runs } from "../common/load_options.ts";
import { streamRuns } from "../common/runs.ts";

const views = () => import("./view.ts");

const CALLS_PER_CHECK = 4;

interface Use {
  url: URL;
  dialect: string;
  calls: number;
}

async function usesIn(runs: Runs, options: LoadOptions, skipped: Skipped[]): Promise<Use[]> {
  const uses = new Map<string, Use>();
  for await (const { steps } of streamRuns(runs, options, skipped)) {
    for (const { call } of steps) {
      const url = call && URL.parse(call.url.replace(/^ws/, "http"));
      if (!url) continue;
      uses.getOrInsert(url.origin, { url, dialect: call.dialect, calls: 0 }).calls++;
    }
  }
  return [...uses.values()].sort((a, b) => b.calls - a.calls);
}

/** The endpoints that have a credential now. */
function configuredUses(keyring: Keyring): Use[] {
  const named = providers.flatMap((provider) => {
    const url = URL.parse(keyring.baseUrlOf(provider) ?? "");
    const dialect = provider.name === "anthropic" ? "anthropic" : "openai-chat";
    return url && keyring.trust(url).credential ? [{ url, dialect, calls: 0 }] : [];
  });
  const stored = readCredentialSources().keys()
    .map((origin) => ({ url: new URL("/v1", origin), dialect: "openai-chat", calls: 0 }));
  return [...new Map([...stored, ...named].map((use) => [use.url.origin, use])).values()];
}

/**
 * Finds the endpoints that runs used, and says which have a credential. With no runs it lists the endpoints
 * that have one. With `check` it tries each credential with a free request.
 */
export async function auth(
  runs?: Runs,
  options: ApprovalOptions & { check?: boolean } = {},
): Promise<AuthReport> {
  const keyring = new Keyring(options);
  const skipped: Skipped[] = [];
  const uses = runs === undefined ? configuredUses(keyring) : await usesIn(runs, options, skipped);
  const sender = new Sender(options, uses.length * CALLS_PER_CHECK);
  const endpoints = await Promise.all(uses.map(async ({ url, dialect, calls }) => {
    const endpoint = describeEndpoint(url, calls, keyring);
    return options.check && endpoint.credential
      ? { ...endpoint, check: await checkEndpoint(url, dialect, sender) }
      : endpoint;
  }));
  return displayable({ kind: "auth", endpoints, skipped }, options, views);
}

function checkedSource({ variable, file, command }: CredentialSource): CredentialSource {
  if (Boolean(command) === Boolean(variable) || (command && file)) {
    throw new HindcastError(
      "Give either a variable (--env NAME, with --file for a .env file) or a command (--command).",
    );
  }
  if (variable && !/^[A-Z_][A-Z\d_]*$|^[a-z_]+$/.test(variable)) {
    throw new HindcastError("--env takes the name of a variable, such as OPENAI_API_KEY, never its value.");
  }
  return withoutUndefined({ variable, file: file && resolve(file), command, cwd: command && resolve() });
}

/**
 * Stores where to get an endpoint's credential, never its value, and so trusts that endpoint. It is kept in
 * the user's own settings, where no cloned project can put one. A null source forgets the endpoint.
 *
 * @param endpoint A URL, or a provider's name.
 */
export function setCredential(endpoint: string, source: CredentialSource | null): AuthReport {
  const url = httpUrl(providerNamed(endpoint)?.baseUrl ?? endpoint, "The endpoint");
  saveCredentialSource(url.origin, source && checkedSource(source));
  if (!source) forgetApprovals(url.origin);
  return reportOn(url);
}

/** Lets Hindcast's own calls go to an address that only this project's `.env` names. */
export function approveAddress(address: string): AuthReport {
  const url = httpUrl(address, "The address");
  saveAddressApproval(url.origin, {});
  return reportOn(url);
}

function reportOn(url: URL): AuthReport {
  const endpoints = [describeEndpoint(url, 0, new Keyring({}))];
  return displayable({ kind: "auth", endpoints, skipped: [] }, {}, views);
}
