// Finds the runs of a set that were resumed or forked from another, so that each paid reply counts once.

import { ownId } from "../model/run_name.ts";
import { type CopiedReplies, withoutCopies } from "./copies.ts";
import type { Job } from "./jobs/job.ts";
import type { Lister } from "./lister.ts";
import type { Log, LogFiles, Member } from "./member.ts";

function endOf(member: Member): number {
  return (member.own("start") ?? 0) + (member.own("duration") ?? 0);
}

/** The runs that start with a reply which another has too. */
function relatedRuns(members: Member[]): Member[] {
  const holders = new Map<string, Member>();
  const related = new Set<Member>();
  for (const member of members) {
    for (const anchor of member.own("anchors") ?? []) {
      const holder = holders.getOrInsert(anchor, member);
      if (ownId(holder) !== ownId(member)) related.add(holder).add(member);
    }
  }
  return [...related];
}

/** A reply counts in the run that ended first, which is the one that was resumed. */
function copiedReplies(related: Member[]): Map<Member, CopiedReplies> {
  const owners = new Map<string, string>();
  const copies = new Map<Member, CopiedReplies>();
  for (const member of related.toSorted((a, b) => endOf(a) - endOf(b) || a.key.localeCompare(b.key))) {
    const id = ownId(member);
    const ids = (member.own("replyIds") ?? []).filter((reply) => owners.getOrInsert(reply, id) !== id);
    if (ids.length) copies.set(member, { ids, owner: owners.get(ids[0])! });
  }
  return copies;
}

/** Lists some logs again in another way. Their runs move to the new listings, unless a file has changed meanwhile. */
async function listAgain(
  logs: [Log, Member[]][],
  change: (own: Member[]) => Partial<LogFiles>,
  lister: Lister,
  job?: Job<unknown>,
): Promise<void> {
  const files = logs.map(([{ origin }, own]) => ({ ...origin.files!, ...change(own) }));
  for (const [at, { log }] of (await lister.list(files, job)).entries()) {
    for (const member of logs[at][1]) {
      if (log.members[member.place]?.key === member.own("key")) member.log = log;
    }
  }
}

/** A resumed log is listed again without the replies that it copied, so that every answer leaves them out. */
export async function countRepliesOnce(members: Member[], lister: Lister, job?: Job<unknown>): Promise<void> {
  const related = relatedRuns(members);
  if (related.length === 0) return;
  // A database can hold many forks, and is listed again once for them all.
  const logsOf = (some: Iterable<Member>) => {
    const logs = new Set([...some].map(({ log }) => log));
    return [...Map.groupBy(members.filter(({ log }) => logs.has(log)), ({ log }) => log)];
  };
  const fromCluster = related.filter((member) => !member.own("replyIds"));
  await listAgain(logsOf(fromCluster), () => ({ withReplyIds: true }), lister, job);

  const copies = copiedReplies(related);
  const copiedIn = (own: Member[]) =>
    Object.fromEntries(
      own.filter((member) => copies.has(member)).map((member) => [member.own("key"), copies.get(member)!]),
    );
  const logs = logsOf(copies.keys());
  const listed = logs.filter(([{ origin }]) => !origin.runs);
  await listAgain(listed, (own) => ({ copied: copiedIn(own), withReplyIds: false }), lister, job);
  for (const [{ origin }, own] of logs) {
    if (!origin.runs) continue;
    const copied = copiedIn(own);
    const log = lister.logOf(origin.runs.map((run) => withoutCopies(run, copied[run.key])), origin);
    for (const member of own) member.log = log;
  }
}
