// A config and a `.env` may come with a clone, so the user must approve the judge and the addresses that they name.

import { existsSync, realpathSync } from "node:fs";
import { HindcastError } from "../model/error.ts";
import type { JsonObject } from "../model/json.ts";
import { dotenvNaming } from "./dotenv.ts";
import { type ProjectOptions, storeFolder } from "./project.ts";
import { addUserRecord, readUserRecords } from "./user_records.ts";

const JUDGES = "judges.jsonl";
const ADDRESSES = "addresses.jsonl";

/** Options of any function that may call an address from the project's `.env`. */
export interface ApprovalOptions extends ProjectOptions {
  /** Addresses that the project's `.env` may name, as in CI. It approves them for this call, and stores nothing. */
  approveAddress?: string | readonly string[];
}

/** The error for an address that only the project names, until the user approves it. */
export class UnapprovedAddress extends HindcastError {}

/** The `judge` and `origin` of the project's latest approval, which is the only one that counts. */
export function approvedJudge(options: ProjectOptions): JsonObject | undefined {
  const store = storeFolder(options);
  const realPath = existsSync(store) ? realpathSync(store) : store;
  return readUserRecords(JUDGES).findLast((record) => record.store === realPath);
}

export function saveJudgeApproval(judge: string, origin: string, options: ProjectOptions): void {
  addUserRecord(JUDGES, { store: realpathSync(storeFolder(options)), judge, origin });
}

/** An origin for a suggested command. A host's name may hold characters that a shell would act on. */
export function originArgument(origin: string): string {
  return /^[\w.:/-]+$/.test(origin) ? origin : "<address>";
}

/** Why an address from the project's `.env` may not be called; nothing once the user has approved it. */
export function addressRefusal(origin: string, options: ApprovalOptions): UnapprovedAddress | undefined {
  if ([options.approveAddress ?? []].flat().some((address) => URL.parse(address)?.origin === origin)) return;
  const file = dotenvNaming(origin, options);
  const latest = readUserRecords(ADDRESSES).findLast((record) =>
    record.origin === origin && (record.file === file || !record.approved)
  );
  if (latest?.approved || approvedJudge(options)?.origin === origin) return;
  const argument = originArgument(origin);
  return new UnapprovedAddress(
    `${file ?? ".env"} names ${origin}, which you have not approved, so nothing is sent to it. ` +
      `If you trust it, run "hindcast auth approve ${argument}", or pass --approve-address ${argument} ` +
      "(approveAddress in code).",
  );
}

/** The approval holds for the file that names the origin now, and so for this project alone. */
export function saveAddressApproval(origin: string, options: ProjectOptions): void {
  const file = dotenvNaming(origin, options);
  if (!file) throw new HindcastError(`No .env file of this project names ${origin}. See: hindcast auth`);
  addUserRecord(ADDRESSES, { origin, file, approved: true });
}

/** Withdraws the origin's approvals in all projects, and this project's approval of a judge there. */
export function forgetApprovals(origin: string): void {
  addUserRecord(ADDRESSES, { origin, approved: false });
  const judge = approvedJudge({});
  if (judge?.origin === origin) addUserRecord(JUDGES, { store: judge.store });
}
