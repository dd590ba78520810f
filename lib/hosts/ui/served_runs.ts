import { isBeingRecorded } from "../../load/being_recorded.ts";
import { existsSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import type { Member } from "../../catalog/member.ts";
import type { RunSet } from "../../catalog/run_set.ts";
import { scanSet } from "../../features/common/findings.ts";
import { oneRun } from "../../features/common/runs.ts";
import { suspectsOf } from "../../features/inspect/inspect.ts";
import type { MarkedRun } from "../../features/inspect/view/marks.ts";
import { scanMotif } from "../../features/scan/scan.ts";
import { isKey } from "../../load/identity.ts";
import { stampOf } from "../../load/stamp.ts";
import { digestOf } from "../../model/digest.ts";
import { HindcastError } from "../../model/error.ts";
import type { RunRow } from "../../model/listing.ts";
import type { Hit } from "../../model/motif.ts";
import { count } from "../../model/text.ts";
import { LABELS_FILE } from "../../store/labels.ts";
import type { ProjectOptions } from "../../store/project.ts";
import type { RunRef } from "../../store/run_refs.ts";
import { readSession } from "../../store/sessions.ts";
import { filesBelow } from "../../store/user_files.ts";
import type { Library } from "./library.ts";

export class NotFound extends HindcastError {}

/** Diagnosing more steps than this would be felt as a wait. */
const LONG_RUN = 1500;

type OpenRun = MarkedRun & { version: string; hits: Hit[] };

export function versionOf({ version, suspects }: OpenRun): string {
  return `${version}-${suspects?.length ?? 0}`;
}

/** Names a run in a URL. With the fingerprint it follows a file that moves, and never opens a run that took its place. */
export function addressOf({ key, fingerprint }: Pick<RunRow, "key" | "fingerprint">): string {
  return fingerprint ? `${key}.${fingerprint}` : key;
}

/** The served runs as one request finds them. */
export class ServedRuns {
  #byId?: Map<string, Member>;

  /** `call` are the options to pass to a feature. */
  constructor(readonly library: Library, readonly set: RunSet, readonly call: ProjectOptions) {}

  /** Changes with some runs' files, and with anything in the project that bears on them. */
  version(members: Member[] = this.set.members): string {
    const { store, config, secrets } = this.set.project;
    const motifs = join(store, "motifs");
    const own = [join(store, LABELS_FILE), ...existsSync(motifs) ? filesBelow(motifs) : []].filter(
      existsSync,
    );
    const { stamp, trusted } = stampOf(own);
    const logs = [...new Set(members.map(({ log }) => log))].map(({ origin }) => origin.files?.stamp);
    return digestOf(
      JSON.stringify([
        logs,
        members.length,
        members[0]?.id,
        config,
        secrets,
        own,
        stamp,
        trusted || Math.random(),
      ]),
      16,
    );
  }

  /** How many hits each run has, by its key. */
  hitCounts(): Promise<Map<string, number>> {
    return this.library.remembered("hits", this.version(), async () => {
      const counts = new Map<string, number>();
      const { hits } = await scanSet(this.set, undefined, this.call);
      for (const { key } of hits) counts.set(key, (counts.get(key) ?? 0) + 1);
      return counts;
    });
  }

  withId(id: string): Member | undefined {
    return (this.#byId ??= new Map(this.set.members.map((member) => [member.id, member]))).get(id);
  }

  async locate<Ref extends RunRef>(refs: Ref[]): Promise<Map<Ref, Member>> {
    return (await this.set.finder.locate(refs, this.set.members)).found;
  }

  /** The run at an address. An id will do for as long as only one run has it. */
  async at(address: string): Promise<Member> {
    const [key, fingerprint] = address.split(/\.(.+)/);
    const [member = this.withId(address)] = isKey(key)
      ? (await this.locate([{ id: key, key, fingerprint }])).values()
      : [];
    if (member) return member;
    const why = isKey(key) ? "has changed or gone, or is" : "is";
    throw new NotFound(`Run ${address} ${why} not among those that this server was given.`);
  }

  /** The runs that a name stands for: a run's id or key, a session, or a file or folder. */
  async select(name: string): Promise<RunSet> {
    const { set } = this;
    const path = resolve(this.call.cwd ?? ".", name) + sep;
    const saved = readSession(set.project.store, name)?.runs ?? [];
    const isWithin = new Map<string | undefined, boolean>();
    const choices = [
      set.members.filter(({ id, key }) => id === name || key === name),
      [...new Set((await this.locate(saved)).values())],
      set.members.filter(({ source }) =>
        isWithin.getOrInsertComputed(
          source,
          () => source !== undefined && (resolve(source) + sep).startsWith(path),
        )
      ),
    ];
    const members = choices.find(({ length }) => length > 0);
    if (!members) {
      throw new NotFound(
        `${name} names no run, session or folder among the runs that this server was given.`,
      );
    }
    const reason = `${
      count(saved.length - members.length, "run")
    } of it changed, went or are not served here.`;
    return set.with(
      members,
      members === choices[1] && members.length < saved.length ? [{ source: name, reason }] : [],
    );
  }

  /** A run with its hits, and with its suspects unless it is long. */
  open(member: Member): Promise<OpenRun> {
    const version = this.version([member]);
    return this.library.remembered(member.key, version, async () => {
      const run = await oneRun(this.set.with([member]), this.call);
      const { hits } = await scanMotif(run, undefined, this.call);
      const suspects = run.steps.length > LONG_RUN ? undefined : await suspectsOf(run, this.call);
      return { ...run, version, hits, suspects };
    });
  }

  /** What an open page asks each second. A long run gets its suspects here, so that its page did not have to wait. */
  async versionAt(address: string): Promise<string> {
    const run = await this.open(await this.at(address));
    if (!isBeingRecorded(run.source)) run.suspects ??= await suspectsOf(run, this.call);
    return versionOf(run);
  }
}
