// Headers and query fields that carry credentials are known by name, and lose their value whatever it looks like.

import { Buffer } from "node:buffer";
import { placeholder, type Redactor } from "./redact.ts";
import { isSecretName } from "./variables.ts";

const CREDENTIAL_NAME = /(?:^|[-_])(?:authorization|authentication|auth|signature|sig|jwt|bearer)$/i;
const HARMLESS_NAME = /rate-?limit|idempotency|^sec-websocket-|tokens(?:$|[-_])|token-count|page_?token/i;
const QUERY_FIELD = /([?&])([^=&?#]{1,64})=([^&#]+)/g;
const USER_AND_PASSWORD = /^(\w+:\/\/)[^/?#]*@/;
const CREDENTIAL = placeholder("credential");

export function carriesCredential(name: string): boolean {
  return (isSecretName(name) || CREDENTIAL_NAME.test(name)) && !HARMLESS_NAME.test(name);
}

/** What a header holds in another form: each cookie that looks random, or a login's name and password. */
function partsOf(name: string, value: string): string[] {
  if (name === "cookie") return value.match(/(?<==)[^;]+/g)?.filter((part) => /\d/.test(part)) ?? [];
  if (!/^Basic /i.test(value)) return [];
  return /^([^:]*):(.*)/.exec(Buffer.from(value.slice(6), "base64").toString())?.slice(1) ?? [];
}

/** The credentials that a request carries, to be looked for in bodies too. */
export function credentialsOf(url: string, headers: Record<string, string>): string[] {
  const query = url.includes("?") ? [...new URLSearchParams(url.slice(url.indexOf("?")))] : [];
  return [...Object.entries(headers), ...query]
    .filter(([name]) => carriesCredential(name))
    .flatMap(([name, value]) => [value.replace(/^\w+ +(?=\S+$)/, ""), ...partsOf(name, value)]);
}

export function redactHeaders(headers: Record<string, string>, redact: Redactor): Record<string, string> {
  const redacted = (name: string, value: string) => carriesCredential(name) ? CREDENTIAL : redact(value);
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, redacted(name, value)]));
}

export function redactUrl(url: string, redact: Redactor): string {
  const redactField = (field: string, separator: string, name: string) =>
    carriesCredential(name) ? `${separator}${name}=${CREDENTIAL}` : field;
  return redact(url.replace(USER_AND_PASSWORD, "$1").replace(QUERY_FIELD, redactField));
}

/** The values of `--api-key x`, `TOKEN=x` and `-H "api-key: x"` in a command. */
export function credentialsInCommand(words: string[]): string[] {
  const namedValue =
    /(?<![\w-])(?:(--[\w-]{1,64}) |([\w-]{1,64})["']?[=:] ?)(?=["']?(?:Bearer |Basic )?([\w.~+/=-]+))/g;
  return [...words.join(" ").matchAll(namedValue)]
    .filter(([, flag, name]) => carriesCredential(flag ?? name))
    .map(([, , , value]) => value);
}
