// Follows stored references to their runs: after a file has moved, its lines have shifted, or a run has grown.

import { findWithParts } from "../load/find.ts";
import { statOf } from "../load/folder.ts";
import { openingOf } from "../load/identity.ts";
import { existing } from "../load/sources/paths.ts";
import type { Trajectory } from "../model/trajectory.ts";
import { mayRead } from "../store/places.ts";
import { isRemote, placeName, refTo, type RunRef, UpgradedRefs } from "../store/run_refs.ts";
import type { Job } from "./jobs/job.ts";
import type { Lister, Listing } from "./lister.ts";
import type { Log, Member } from "./member.ts";
import { fitsOldRef, hasGrown, idsAgree, type Index, indexOf, isUnchanged, movedRuns } from "./same_run.ts";

export interface Located<Ref> {
  found: Map<Ref, Member>;
  /** Those that name one of the runs' files, which no longer holds their run. */
  lost: Ref[];
}

export class RunFinder {
  readonly #logs: Log[] = [];
  readonly #homes = new Map<string, Index | undefined>();
  readonly upgrades: UpgradedRefs;
  #opened?: { log: Log; runs: Trajectory[] };

  constructor(readonly lister: Lister) {
    this.upgrades = new UpgradedRefs(lister.project.store);
  }

  /** Remembers a log that is already listed, so that its file is not listed again. */
  know(log: Log): void {
    this.#logs.push(log);
  }

  /** The reference as this release would have saved it, where that is known. */
  upgraded(ref: RunRef): RunRef {
    return ref.key ? ref : this.upgrades.get(ref) ?? ref;
  }

  /** Lists the files that still exist. A cloned project may name any URL, so nothing is fetched. */
  async list(sources: Iterable<string>, job?: Job<unknown>): Promise<Listing[]> {
    const paths = [...sources].flatMap((source) =>
      !isRemote(source) && mayRead(source) && existing(source) || []
    );
    const listings = await this.lister.list(findWithParts(paths.filter((path) => statOf(path)?.isFile)), job);
    for (const { log } of listings) this.know(log);
    return listings;
  }

  /** Finds the runs of some references among `members`. */
  async locate<Ref extends RunRef>(refs: readonly Ref[], members: readonly Member[]): Promise<Located<Ref>> {
    const located: Located<Ref> = { found: new Map(), lost: [] };
    const among = indexOf(members);
    let places: Set<string | undefined> | undefined;
    const isHere = ({ source }: RunRef) =>
      (places ??= new Set(
        [...new Set(members.map(({ source }) => source))].map((each) => each && placeName(each)),
      ))
        .has(source && placeName(source));
    const doubtful = refs.filter((saved) => {
      const ref = this.upgraded(saved);
      const member = among("key", ref.key).find((member) => isUnchanged(ref, member));
      if (member) return void located.found.set(saved, member);
      if (isHere(ref) || among("key", ref.key).length > 0) return true;
      return (ref.key ? movedRuns(ref, among) : among("id", ref.id)).length > 0;
    });
    const bySource = Map.groupBy(doubtful, ({ source }) => source);
    await this.list(
      bySource.keys().filter((source) => source !== undefined).filter((source) => !this.#home(source)),
    );
    for (const saved of [...bySource.values()].flat()) {
      const ref = this.upgraded(saved);
      const run = await this.#follow(ref, among);
      if (run && !ref.key && ref.source) {
        this.upgrades.set(saved, { ...refTo(run), formerSteps: run.own("formerSteps") });
      }
      // A run that was passed in loaded may be older than what its file holds now.
      const member = run && among("key", run.key).find(({ fingerprint }) => fingerprint === run.fingerprint);
      if (member) located.found.set(saved, member);
      else if (!run && saved.source && isHere(saved)) located.lost.push(saved);
    }
    this.upgrades.save();
    return located;
  }

  #home(source: string): Index | undefined {
    for (const { origin, members } of this.#logs.splice(0)) {
      if (origin.source !== undefined) this.#homes.set(placeName(origin.source), indexOf(members));
    }
    return this.#homes.get(placeName(source));
  }

  async #follow(ref: RunRef, among: Index): Promise<Member | undefined> {
    const home = ref.source === undefined ? undefined : this.#home(ref.source);
    if (!ref.key) {
      return [...(home ?? among)("id", ref.id), ...home?.("formerId", ref.id) ?? []].find((member) =>
        fitsOldRef(ref, member, Boolean(home))
      );
    }
    if (!ref.fingerprint) return home?.("key", ref.key)[0];
    const opening = openingOf(ref.key);
    const inPlace = home ? [...home("key", ref.key), ...home("id", ref.id)] : among("key", ref.key);
    const shifted = home?.("opening", opening) ?? [];
    const [stayed] = await this.#withContent(ref, [
      ...inPlace.filter(({ fingerprint }) => fingerprint === ref.fingerprint),
      ...home?.("fingerprint", ref.fingerprint) ?? [],
      ...inPlace,
      ...shifted.length === 1 ? shifted : [],
    ]);
    if (stayed) return stayed;
    const moved = await this.#withContent(ref, movedRuns(ref, among));
    return moved.every(({ source }) => source === moved[0].source) ? moved[0] : undefined;
  }

  /** Those with just the reference's content, or if there is none, those that have grown from it. */
  async #withContent(ref: RunRef, candidates: Member[]): Promise<Member[]> {
    const possible = [...new Set(candidates)].filter((member) => idsAgree(ref, member));
    const found = possible.filter(({ fingerprint }) => fingerprint === ref.fingerprint);
    for (const member of found.length ? [] : possible) {
      if (await hasGrown(ref, member, this.#open)) found.push(member);
    }
    return found;
  }

  /** References come file by file, so keeping the last file's runs reads each file once. */
  readonly #open = async ({ log, place }: Member): Promise<Trajectory | undefined> => {
    const { runs, files } = log.origin;
    if (runs) return runs[place];
    if (this.#opened?.log !== log) {
      this.#opened = { log, runs: (await this.lister.hold(files!))?.log.origin.runs ?? [] };
    }
    return this.#opened.runs[place];
  };
}
