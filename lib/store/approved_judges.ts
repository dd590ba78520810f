import { mkdirSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { asObject, parseIfJson } from "../model/json.ts";
import { appendRecords, readTextIfExists } from "./files.ts";
import { mayRead, userSettingsFile } from "./places.ts";
import { checkVersion } from "./versioned.ts";

const VERSION = 1;
const FILE = "judges.jsonl";

/** The user's leave for a project's config to send runs to one judge at one address. */
export interface Approval {
  judge: string;
  origin: string;
}

/** Only the latest approval for a project counts. */
export function isApproved(store: string, { judge, origin }: Approval): boolean {
  const path = userSettingsFile(FILE);
  const lines = mayRead(path) && readTextIfExists(path)?.split("\n") || [];
  const records = lines.map((line) => asObject(parseIfJson(line)));
  for (const { version } of records) checkVersion({ version }, VERSION, path);
  const own = realpathSync(store);
  const latest = records.findLast((record) => record.store === own);
  return latest?.judge === judge && latest.origin === origin;
}

export function saveApproval(store: string, approval: Approval): void {
  const path = userSettingsFile(FILE);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  appendRecords(path, [{ version: VERSION, store: realpathSync(store), ...approval }]);
}
