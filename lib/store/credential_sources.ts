import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { asObject, asString, parseIfJson } from "../model/json.ts";
import { appendRecords, readTextIfExists } from "./files.ts";
import { mayRead, userSettingsFile } from "./places.ts";
import { checkVersion } from "./versioned.ts";

const VERSION = 1;

/** Where to get a credential; never the credential itself. */
export interface CredentialSource {
  /** The variable that holds it. */
  variable?: string;
  /** The `.env` file that defines `variable`, in place of the environment. */
  file?: string;
  /** A shell command that prints it. */
  command?: string;
  /** The folder that `command` runs in. */
  cwd?: string;
}

/** In the user's own folder, so that no cloned project can name a command to run or a host to trust. */
function credentialSourcesPath(): string {
  return userSettingsFile("credentials.jsonl");
}

/** The latest source that the user gave for each origin. */
export function readCredentialSources(): Map<string, CredentialSource> {
  const path = credentialSourcesPath();
  const sources = new Map<string, CredentialSource>();
  if (!mayRead(path)) return sources;
  for (const line of readTextIfExists(path)?.split("\n") ?? []) {
    const { version, origin, source } = asObject(parseIfJson(line));
    checkVersion({ version }, VERSION, path);
    if (asString(origin) === undefined) continue;
    if (source) sources.set(String(origin), asObject(source));
    else sources.delete(String(origin));
  }
  return sources;
}

/** A null source forgets the origin. */
export function saveCredentialSource(origin: string, source: CredentialSource | null): void {
  const path = credentialSourcesPath();
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  appendRecords(path, [{ version: VERSION, origin, source }]);
}
