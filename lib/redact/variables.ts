import { MIN_SECRET_LENGTH } from "./find.ts";

export type Variables = Record<string, string | undefined>;

const SECRET_NAME =
  /(?:KEY|TOKEN|SECRET|PASS(?:WORD|WD|PHRASE)?|CREDENTIAL|COOKIE)S?(?:_|\d|$)|_(?:PWD|PAT|AUTH)$/i;
// In `.env` any name may hold a secret, but replacing a model's name or a host would spoil every request.
const SETTING_NAME =
  /(?:^|_)(?:LLM|ENGINE|DEPLOYMENT|VERSION|REGION|LOCATION|PROJECT|HOST|NAME|USER|EMAIL|DIR|PATH|FILE|ENV|TZ)(?:_ID|_?NAME)?$/i;
const MODEL_NAME = /(?:^|_)(?:MODELS?|EMBEDDINGS?)(?:_|$)/i;
const URL_START = /^[a-z][\w+.-]{0,32}:\/\//i;
/** A password, or a token in the place of the user's name. */
const URL_LOGIN = /:\/\/(?:[^:/@\s]*:([^@\s]+)|([^:/@\s]+):?)@/;
const PATH_START = /^(?:[.~]{1,2}[\\/]|[a-z]:\\|\/[a-z_.]+\/)/i;
/** One key in 64 starts with a slash. */
const BASE64_KEY = /^(?=.*\d)(?=.*[A-Z])[A-Za-z\d+/=]+$/;

/** Whether the name of a variable, header or query field says that its value is a credential. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name.replaceAll("-", "_"));
}

/** A URL is a secret as a whole only where its name says so, which `TOKEN_URL` does not. */
function secretsInUrl(name: string, url: string): string[] {
  const isWhole = /WEBHOOK/i.test(name) || (isSecretName(name) && !/UR[LI]$|ENDPOINT$/i.test(name));
  const [, password, user = ""] = URL_LOGIN.exec(url) ?? [];
  const fields = [...new URLSearchParams(url.split("?")[1])].filter(([field]) => isSecretName(field));
  return [isWhole ? url : "", password ?? user, ...fields.map(([, value]) => value)];
}

function secretsAmong(variables: Variables, isSecret: (name: string, value: string) => boolean): string[] {
  return Object.entries(variables).flatMap(([name, untrimmed = ""]) => {
    const value = untrimmed.trim();
    if (URL_START.test(value)) return secretsInUrl(name, value);
    if (PATH_START.test(value) && !(isSecretName(name) && BASE64_KEY.test(value))) return [];
    return isSecret(name, value) ? [value, value.replace(/^(?:Bearer|Basic) +/i, "")] : [];
  }).filter((value) => value.length >= MIN_SECRET_LENGTH);
}

/** The values to keep off the disk, from a process's environment and from the project's `.env`. */
export function secretsOfVariables(environment: Variables, dotenv: Variables = {}): string[] {
  const mayBeSecret = (name: string, value: string) =>
    isSecretName(name) || !(SETTING_NAME.test(name) || MODEL_NAME.test(name) || /\s/.test(value));
  // A catalog is built for one set of secrets, so the UI and the other commands would keep wiping each other's.
  const { HINDCAST_UI_TOKEN: _own, ...others } = environment;
  return [...new Set([...secretsAmong(others, isSecretName), ...secretsAmong(dotenv, mayBeSecret)])];
}
