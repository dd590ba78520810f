// Keeps each run once in a set, and gives each its own id. Neither depends on the order of the runs.

import { fingerprintOf } from "../load/identity.ts";
import type { Skipped } from "../model/result.ts";
import { ownId } from "../model/run_name.ts";
import type { Trajectory } from "../model/trajectory.ts";
import { placeName } from "../store/run_refs.ts";
import type { Member } from "./member.ts";

/** How often each id and key has been given out. The batches of one stream share it. */
export type Uses = Map<string, number>;

function numbered(name: string, uses: Uses): string {
  const use = (uses.get(name) ?? 0) + 1;
  uses.set(name, use);
  return use === 1 ? name : numbered(`${name}~${use}`, uses);
}

/** A caller may make several runs of one, by a spread with another id or outcome. Those stay apart. */
function areLoadedAlike(a: Trajectory, b: Trajectory): boolean {
  if (a === b) return true;
  const facts = (run: Trajectory) => JSON.stringify([ownId(run), run.taskId, run.outcome, run.focus]);
  const length = a.source === b.source ? undefined : Math.min(a.steps.length, b.steps.length);
  return a.steps !== b.steps && facts(a) === facts(b) &&
    fingerprintOf(a, length) === fingerprintOf(b, length);
}

function isSameRun(a: Member, b: Member): boolean {
  if (a.source === undefined || b.source === undefined) return false;
  const [first, second] = [a, b].map(({ log: { origin } }) => origin.isLoaded && origin.runs?.[0]);
  return first && second ? areLoadedAlike(first, second) : true;
}

/** Up to this many runs are compared by their ids and keys themselves. */
const FEW_RUNS = 1000;

/** The runs whose id, or whose key, another has too. */
function sharing(members: Member[], name: "id" | "key"): Member[] {
  if (members.length <= FEW_RUNS) {
    const holders = Map.groupBy(members, (member) => member[name]);
    return members.filter((member) => holders.get(member[name])!.length > 1);
  }
  const field = name === "id" ? "idCode" : "keyCode";
  const codes = new Float64Array(members.length).map((_, place) => members[place].own(field));
  const shared = new Set(codes.toSorted().filter((code, place, all) => code === all[place + 1]));
  return shared.size ? members.filter((_, place) => shared.has(codes[place])) : [];
}

/** Only such runs may need a number after their id or key: those of a file already differ. */
function isFromMemory({ log: { origin } }: Member): boolean {
  return origin.isLoaded || origin.source === undefined;
}

/** Of two copies of one log, the longer stays. */
export function withoutDoubles(members: Member[], keys: Uses, skipped: Skipped[]): Member[] {
  const holders = new Map<string, Member>();
  const doubles = new Set<Member>();
  for (const member of sharing(members, "key")) {
    const holder = holders.getOrInsert(member.key, member);
    if (holder === member || !isSameRun(holder, member)) continue;
    const [stays, goes] = [holder, member].sort((a, b) =>
      b.own("length") - a.own("length") || a.source!.localeCompare(b.source!)
    );
    holders.set(member.key, stays);
    doubles.add(goes);
    if (placeName(stays.source!) === placeName(goes.source!)) continue;
    skipped.push({
      source: goes.source!,
      reason: `its run ${ownId(goes)} is in ${stays.source} too, and counts once.`,
    });
  }
  const kept = doubles.size ? members.filter((member) => !doubles.has(member)) : members;
  for (const member of kept) if (isFromMemory(member)) member.givenKey = numbered(member.key, keys);
  return kept;
}

/** Where runs share an id, each gets its file before it. */
export function giveIds(members: Member[], ids: Uses): void {
  for (const member of sharing(members, "id")) member.sharesId = true;
  for (const member of members.filter(isFromMemory)) {
    member.sharesId ||= ids.has(member.id);
    member.givenId = numbered(member.id, ids);
  }
}
