import { asObject } from "../model/json.ts";
import { addUserRecord, readUserRecords } from "./user_records.ts";

const FILE = "credentials.jsonl";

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

/** The latest source that the user gave for each origin. */
export function readCredentialSources(): Map<string, CredentialSource> {
  const sources = new Map<string, CredentialSource>();
  for (const { origin, source } of readUserRecords(FILE)) {
    if (typeof origin !== "string") continue;
    if (source) sources.set(origin, asObject(source));
    else sources.delete(origin);
  }
  return sources;
}

/** A null source forgets the origin. */
export function saveCredentialSource(origin: string, source: CredentialSource | null): void {
  addUserRecord(FILE, { origin, source });
}
