// Whether a run is the one that a stored reference means.

import { statOf } from "../load/folder.ts";
import { fingerprintOf, openingOf, statedId, stemOf } from "../load/identity.ts";
import { ownId } from "../model/run_name.ts";
import type { Trajectory } from "../model/trajectory.ts";
import type { RunRef } from "../store/run_refs.ts";
import type { Log, Member } from "./member.ts";

const files = new WeakMap<Log, ReturnType<typeof statOf>>();

function fileOf({ log, source = "" }: Member) {
  return files.getOrInsertComputed(log, () => statOf(source));
}

const NAMES = {
  key: (member: Member) => member.key,
  id: ownId,
  // Release 0.1 read these as message lists, which are named for their files.
  formerId: (member: Member) =>
    /^(cline|goose)$/.test(member.own("format")) && member.log.heads.length === 1
      ? stemOf(member.source ?? "")
      : undefined,
  opening: (member: Member) => openingOf(member.key),
  fingerprint: (member: Member) => member.fingerprint,
  openingInFile: (member: Member) => `${openingOf(member.key)} ${fileOf(member)?.ino}`,
};

/** Looks runs up, and builds each index when it is first used. */
export function indexOf(members: readonly Member[]) {
  const indexes = new Map<string, Map<string | undefined, Member[]>>();
  return (by: keyof typeof NAMES, name: string | undefined): Member[] =>
    name && indexes.getOrInsertComputed(by, () => Map.groupBy(members, NAMES[by])).get(name) || [];
}

export type Index = ReturnType<typeof indexOf>;

/** A key is enough where it is globally unique, or where the reference has nothing more. */
export function isUnchanged({ key, fingerprint }: RunRef, member: Member): boolean {
  return key === member.key && (fingerprint === undefined || fingerprint === member.fingerprint);
}

/** Equal runs that their logs give different ids are different runs. */
export function idsAgree(ref: RunRef, member: Member): boolean {
  const [before, now] = [ref, member].map((run) => statedId(ownId(run), stemOf(run.source ?? run.id)));
  return before === undefined || now === undefined || before === now;
}

/** Only a run that is longer than it was is opened, to see whether it has grown or is another. */
export async function hasGrown(
  { key, fingerprint = "" }: RunRef,
  member: Member,
  open: (member: Member) => Promise<Trajectory | undefined>,
): Promise<boolean> {
  const [before, now] = [fingerprint, member.fingerprint ?? ""].map((each) => each.split(".", 2).join("."));
  // A log that is still being written may gain metadata, such as why it ended.
  if (before === now) return key === member.key;
  const run = parseInt(now) > parseInt(before) && await open(member);
  return Boolean(run && fingerprintOf(run, parseInt(before)) === before);
}

/**
 * The runs that could be this one in another file. A file that was renamed keeps its inode, and may have grown. A new
 * file must hold the very run. An equal file that was there before the reference was made holds another.
 */
export function movedRuns({ key, inode, seen, fingerprint }: RunRef, among: Index): Member[] {
  const opening = openingOf(key ?? "");
  if (among("opening", opening).length === 0) return [];
  const equals = among("fingerprint", fingerprint);
  if (seen === undefined) return equals;
  const isNew = (member: Member) => Number(fileOf(member)?.birthtime ?? fileOf(member)?.ctime) > seen;
  const renamed = among("openingInFile", `${opening} ${inode}`);
  if (renamed.length === 0 || isNew(renamed[0])) return equals.filter(isNew);
  const unchanged = equals.filter((member) => fileOf(member)?.ino === inode);
  return unchanged.length ? unchanged : renamed;
}

/** Format version 1 knows a run by its id. In another file, the run must also have begun at the same time. */
export function fitsOldRef({ start }: RunRef, member: Member, isHome: boolean): boolean {
  if (!openingOf(member.key)) return true;
  return start === undefined ? isHome : start === member.own("began");
}
