// Lists in the user's own settings. A cloned project cannot write there, so they can hold what the user trusts.

import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { asObjects, type JsonObject, parseIfJson } from "../model/json.ts";
import { appendRecords, readTextIfExists } from "./files.ts";
import { mayRead, userSettingsFile } from "./places.ts";
import { checkVersion } from "./versioned.ts";

const VERSION = 1;

/** Oldest first; none if the script lacks read permission. */
export function readUserRecords(name: string): JsonObject[] {
  const path = userSettingsFile(name);
  const records = asObjects(mayRead(path) && readTextIfExists(path)?.split("\n").map(parseIfJson));
  for (const { version } of records) checkVersion({ version }, VERSION, path);
  return records;
}

export function addUserRecord(name: string, record: object): void {
  const path = userSettingsFile(name);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  appendRecords(path, [{ version: VERSION, ...record }]);
}
