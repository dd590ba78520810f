import { messageOf } from "../model/error.ts";
import { withoutUndefined } from "../model/json.ts";
import type { Skipped } from "../model/result.ts";
import { isLoopback } from "../wire/loopback.ts";
import type { Keyring } from "./credentials.ts";
import type { Sender } from "./sender.ts";

/** A host that runs used, and whether calls can be sent to it. */
export interface Endpoint {
  /** Its scheme, host and port. */
  origin: string;
  /** The provider that it belongs to, or stands in for. */
  provider?: string;
  /** How many captured calls went to it. */
  calls: number;
  /**
   * `local` is a loopback server, which gets no credential unless one is set. `untrusted` gets no call at all,
   * and nor does `unapproved`, which only the project's `.env` names.
   */
  status: "ready" | "missing" | "local" | "untrusted" | "unapproved";
  /** Where its credential comes from; never the value. */
  credential?: string;
  /** The variable that its provider's clients read. */
  variable?: string;
  /** What a free request with the credential gave, if one was asked for. */
  check?: { ok: boolean; message: string };
}

/** Where the credentials for some runs come from. */
export interface AuthReport {
  /** Names the result's view. */
  kind: "auth";
  /** The busiest first. */
  endpoints: Endpoint[];
  /** The inputs that did not load. */
  skipped: Skipped[];
}

export function describeEndpoint(url: URL, calls: number, keyring: Keyring): Endpoint {
  const { trusted, provider, credential } = keyring.trust(url);
  const withoutKey = isLoopback(url.hostname) ? "local" : trusted ? "missing" : "untrusted";
  const status = credential ? "ready" : withoutKey;
  return withoutUndefined({
    origin: url.origin,
    provider: provider?.name,
    calls,
    status: trusted && keyring.refusal(url) ? "unapproved" : status,
    credential: credential?.from,
    variable: provider?.keyVariables[0],
  });
}

/** The path that lists models, which is free and needs the same credential as the recorded call. */
function listingPath({ pathname }: URL): string | undefined {
  if (pathname.includes("/openai/deployments/")) return pathname.replace(/deployments\/.*/, "models");
  if (pathname.endsWith("/api/chat")) return pathname.replace(/chat$/, "tags");
  if (/\/(projects|model)\//.test(pathname)) return undefined;
  const base = pathname.replace(/\/(chat\/completions|responses|messages|models\/[^/]+)$/, "");
  return `${base.replace(/\/$/, "")}/models`;
}

export async function checkEndpoint(url: URL, dialect: string, sender: Sender): Promise<Endpoint["check"]> {
  const path = listingPath(url);
  if (!path) return { ok: false, message: "not checked: this API has no free request" };
  try {
    const listing = Object.assign(new URL(url), { pathname: path });
    listing.searchParams.delete("alt");
    const { error } = await sender.send(sender.targets.recorded(listing.href, dialect));
    return { ok: !error, message: error ?? "accepted" };
  } catch (error) {
    return { ok: false, message: messageOf(error) };
  }
}
