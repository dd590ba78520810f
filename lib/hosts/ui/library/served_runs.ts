import { existsSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import type { Member } from "../../../catalog/member.ts";
import type { RunSet } from "../../../catalog/run_set.ts";
import { isKey } from "../../../load/identity.ts";
import { stampOf } from "../../../load/stamp.ts";
import { digestOf } from "../../../model/digest.ts";
import { HindcastError } from "../../../model/error.ts";
import { count } from "../../../model/text.ts";
import { ANNOTATIONS_FILE } from "../../../store/annotations.ts";
import { LABELS_FILE } from "../../../store/labels.ts";
import type { ProjectOptions } from "../../../store/project.ts";
import type { RunRef } from "../../../store/run_refs.ts";
import { readSession } from "../../../store/sessions.ts";
import { filesBelow } from "../../../store/user_files.ts";

export class NotFound extends HindcastError {}

/** Names all the served runs, where a page would otherwise choose some. */
export const ALL_RUNS = "*";

/** Work on more steps than this would be felt as a wait. */
const MANY_STEPS = 20_000;

/** Names a run in a URL. With the fingerprint it follows a file that moves, and never opens a run that took its place. */
export function addressOf({ key, fingerprint }: { key: string; fingerprint?: string }): string {
  return fingerprint ? `${key}.${fingerprint}` : key;
}

/** The served runs in one state of their files and of the project. */
export class ServedRuns {
  /** Changes with the runs' files, and with anything in the project that bears on them. */
  readonly version: string;
  readonly isLarge: boolean;
  readonly #project: string;
  readonly #kept = new Map<string, unknown>();

  /** `call` are the options to pass to a feature. */
  constructor(readonly set: RunSet, readonly call: ProjectOptions) {
    const { members, project: { store, config, secrets }, skipped } = set;
    const motifs = join(store, "motifs");
    const code = existsSync(motifs)
      ? filesBelow(motifs).filter((path) => !path.endsWith(ANNOTATIONS_FILE))
      : [];
    const { stamp, trusted } = stampOf(code);
    this.#project = JSON.stringify([config, secrets, code, stamp, trusted || Math.random()]);
    const logs = [...new Set(members.map(({ log }) => log))].map(({ origin }) => origin.files?.stamp);
    const labels = stampOf([join(store, LABELS_FILE)]).stamp;
    this.version = digestOf(JSON.stringify([logs, members.length, skipped, labels, this.#project]), 16);
    let steps = 0;
    this.isLarge = members.some((member) => (steps += member.own("length")) > MANY_STEPS);
  }

  /** The same for one run. */
  versionOf({ id, label, log }: Member): string {
    return digestOf(JSON.stringify([id, label, log.origin.files?.stamp, this.#project]), 16);
  }

  /** Works something out once for this state. */
  kept<Value>(name: string, work: () => Value): Value {
    return this.#kept.getOrInsertComputed(name, work) as Value;
  }

  withId(id: string): Member | undefined {
    return this.#by("id").get(id);
  }

  withKey(key: string): Member | undefined {
    return this.#by("key").get(key);
  }

  /** Whether rates leave some runs out, as they do with forks and playbacks beside originals. */
  get mixesReplays(): boolean {
    return this.kept("mixes", () => new Set(this.set.members.map((run) => !run.own("replayed"))).size > 1);
  }

  async locate<Ref extends RunRef>(refs: Ref[]): Promise<Map<Ref, Member>> {
    const found = new Map<Ref, Member>();
    const doubtful = refs.filter((ref) => {
      const member = this.withKey(ref.key ?? "");
      return !(member && member.fingerprint === ref.fingerprint && found.set(ref, member));
    });
    if (doubtful.length === 0) return found;
    return new Map([...found, ...(await this.set.finder.locate(doubtful, this.set.members)).found]);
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

  /**
   * The runs that a name stands for: a run's id or key, a session, one start of a suite, or a file or folder. No name
   * stands for all. If a session is here only in part, the set's `skipped` says so.
   */
  async select(name: string): Promise<RunSet> {
    const { set } = this;
    if (!name || name === ALL_RUNS) return set;
    const run = this.withId(name) ?? this.withKey(name);
    if (run) return set.with([run]);
    const saved = readSession(set.project.store, name)?.runs ?? [];
    const served = [...new Set((await this.locate(saved)).values())];
    if (served.length) {
      const reason = `${saved.length - served.length} of its ${
        count(saved.length, "run")
      } changed, went or are not served here.`;
      return set.with(served, served.length < saved.length ? [{ source: name, reason }] : []);
    }
    const path = resolve(this.call.cwd ?? ".", name) + sep;
    const isWithin = new Map<string, boolean>();
    const members = set.members.filter((member) =>
      member.own("metadata")?.eval === name || member.source !== undefined &&
        isWithin.getOrInsertComputed(member.source, (source) => (resolve(source) + sep).startsWith(path))
    );
    if (members.length) return set.with(members);
    throw new NotFound(`${name} names no run, session or folder among the runs that this server was given.`);
  }

  #by(field: "id" | "key"): Map<string, Member> {
    return this.kept(field, () => {
      const index = new Map<string, Member>();
      for (const member of this.set.members) index.set(member[field], member);
      return index;
    });
  }
}
