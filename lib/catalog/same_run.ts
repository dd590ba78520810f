// Whether a run is the one that a stored reference means.

import { statOf } from "../load/folder.ts";
import { fingerprintOf, openingOf, statedId, stemOf } from "../load/identity.ts";
import { ownId } from "../model/run_name.ts";
import type { Trajectory } from "../model/trajectory.ts";
import type { RunRef } from "../store/run_refs.ts";
import type { Member } from "./member.ts";

/** A key is enough where it is globally unique, or where the reference has nothing more. */
export function isUnchanged({ key, fingerprint }: RunRef, member: Member): boolean {
  return key === member.key && (fingerprint === undefined || fingerprint === member.fingerprint);
}

/** Equal runs that their logs give different ids are different runs. */
export function idsAgree(ref: RunRef, member: Member): boolean {
  const [before, now] = [ref, member].map((run) => statedId(ownId(run), stemOf(run.source ?? run.id)));
  return before === undefined || now === undefined || before === now;
}

function lengthIn(fingerprint = ""): number {
  return parseInt(fingerprint);
}

/** Only a run that is longer than it was is opened, to see whether it has grown or is another. */
export async function hasContent(
  { fingerprint }: RunRef,
  member: Member,
  open: (member: Member) => Promise<Trajectory | undefined>,
): Promise<boolean> {
  if (fingerprint === member.fingerprint) return true;
  const run = lengthIn(member.fingerprint) > lengthIn(fingerprint) && await open(member);
  return Boolean(run && fingerprintOf(run, lengthIn(fingerprint)) === fingerprint);
}

/** An equal file that was there before the reference was made is another run, not this one moved. */
export function movedRuns({ inode, seen }: RunRef, equals: Member[]): Member[] {
  if (seen === undefined) return equals;
  const files = equals.map((member) => ({ member, info: statOf(member.source ?? "") }));
  const renamed = files.filter(({ info }) => info && info.ino === inode);
  const newer = files.filter(({ info }) => ((info?.birthtime ?? info?.ctime)?.getTime() ?? 0) > seen);
  return (renamed.length ? renamed : newer).map(({ member }) => member);
}

/** Format version 1 knows a run by its id. In another file, the run must also have begun at the same time. */
export function fitsOldRef({ start }: RunRef, member: Member, isHome: boolean): boolean {
  if (!openingOf(member.key)) return true;
  return start === undefined ? isHome : start === member.own("began");
}
