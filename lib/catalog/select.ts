// From what one name stands for to its runs.

import { basename, dirname, sep } from "node:path";
import { findInFolder } from "../load/find.ts";
import { isPipe, statOf } from "../load/folder.ts";
import type { Bundle } from "../load/format.ts";
import { openingOf } from "../load/identity.ts";
import { MB } from "../load/limits.ts";
import { UnreadableInput } from "../load/read.ts";
import { isWrittenSince, lastWritten } from "../load/since.ts";
import { existing } from "../load/sources/paths.ts";
import { recordedBundles, resolveScheme } from "../load/sources/schemes.ts";
import type { FileSelection, InputSelection, Selection, SourceOptions } from "../load/sources/selection.ts";
import { stampOfBundle } from "../load/stamp.ts";
import { HindcastError } from "../model/error.ts";
import type { Skipped } from "../model/result.ts";
import { ownId, runName } from "../model/run_name.ts";
import { count } from "../model/text.ts";
import { isS3 } from "../s3/address.ts";
import { mayRead } from "../store/places.ts";
import { isRemote, type RunRef } from "../store/run_refs.ts";
import { readSessions } from "../store/sessions.ts";
import type { RunFinder } from "./finder.ts";
import type { Job } from "./jobs/job.ts";
import type { Listing } from "./lister.ts";
import type { Member } from "./member.ts";

/** Up to this much is held in memory when whole runs are wanted, which spares reading it twice. */
const HELD_WORK = 32 * MB;
/** A shell names a pipe for each `<(command)`, and there are never many. */
const MOST_PIPES = 8;

/** What the runs are wanted for, which decides how they are best read. */
export interface Purpose {
  /** A shared job whose values are worked out in the same pass. */
  job?: Job<unknown>;
  /** Whether the runs themselves are wanted: only if there is just one, one at a time, or all together. */
  whole?: "lone" | "each" | "all";
  /** No more files are read once this many runs are known. */
  enough?: number;
}

export class Selector {
  constructor(
    readonly finder: RunFinder,
    readonly options: SourceOptions,
    readonly purpose: Purpose,
    readonly skipped: Skipped[],
  ) {}

  async membersOf(selection: Selection): Promise<Member[]> {
    const members = "refs" in selection
      ? await this.#referredTo(selection.refs)
      : "inputs" in selection
      ? await this.#ofInputs(selection)
      : await (selection.newest ? this.#newest(selection.bundles) : this.#ofFiles(selection));
    const isNameless = "refs" in selection && selection.mustExist && members.length === 0;
    if (isNameless) throw new UnreadableInput(this.skipped.at(-1)!);
    return selection.pick === undefined ? members : picked(members, selection.name, selection.pick);
  }

  async #ofInputs({ inputs, reopens }: InputSelection): Promise<Member[]> {
    const members: Member[][] = [];
    for await (const input of inputs()) {
      const log = await this.finder.lister.readInput(input, reopens ? input.name : undefined);
      members.push(this.#accept([{ log }]));
    }
    return members.flat();
  }

  async #ofFiles({ bundles, named, pick }: Selection & FileSelection): Promise<Member[]> {
    const isPicked = pick !== undefined;
    const files = isPicked ? bundles : bundles.filter((bundle) => isWrittenSince(bundle, this.options.since));
    const { enough = Infinity } = isPicked ? {} : this.purpose;
    let members: Member[] = [];
    for (let done = 0, size = enough; done < files.length; done += size, size *= 2) {
      if (done && new Set(members.map(({ key }) => key)).size >= enough) break;
      members = members.concat(await this.#membersIn(files.slice(done, done + size), isPicked, named));
    }
    return members;
  }

  /** The newest log that has a reply; a session that was only opened and closed is not what `last` means. */
  async #newest(bundles: Bundle[]): Promise<Member[]> {
    const before = this.skipped.length;
    let newest: Member | undefined;
    let answeredAt = -Infinity;
    for (const bundle of bundles) {
      const written = lastWritten(bundle) ?? 0;
      if (written <= answeredAt) break;
      const members = await this.#membersIn([bundle]);
      newest ??= members[0];
      for (const member of members) {
        if (member.own("format") !== "hindcast" && member.own("replies") === 0) continue;
        // A file of many runs may have been written for another.
        const isAlone = members.length === 1 && !bundle.only;
        const time = isAlone ? written : (member.own("start") ?? 0) + (member.own("duration") ?? 0);
        if (time > answeredAt) [newest, answeredAt] = [member, time];
      }
    }
    const damaged = this.skipped.slice(before).find(({ format }) => format);
    const empty = { source: bundles[0].main, reason: "it holds no run of this project." };
    if (damaged || !newest) throw new UnreadableInput(damaged ?? this.skipped[before] ?? empty);
    return [newest];
  }

  async #membersIn(bundles: Bundle[], isPicked = false, mustLoad = false): Promise<Member[]> {
    const members = this.#accept(await this.#list(bundles, isPicked), mustLoad);
    const meant = new Map(bundles.flatMap(({ main, only }) => only ? [[main, only]] : []));
    return meant.size
      ? members.filter((member) => meant.get(member.source!)?.has(member.own("id")) ?? true)
      : members;
  }

  async #list(bundles: Bundle[], isPicked = false): Promise<Listing[]> {
    const { lister } = this.finder;
    const { whole, job } = this.purpose;
    const hasPipe = bundles.length <= MOST_PIPES &&
      bundles.some(isPipe);
    const holdsAll = hasPipe || (whole === "all" && !isPicked) ||
      (whole !== undefined && whole !== "lone" && isSmall(bundles));
    const held: (Listing | undefined)[] = [];
    const toHold = holdsAll || (whole && bundles.length === 1) ? bundles : [];
    for (const bundle of lister.reader.downloads.ahead(toHold, (bundle) => bundle)) {
      lister.report(held.push(await lister.hold(bundle, holdsAll ? Infinity : 1)), bundles.length);
    }
    return held[0] ? held as Listing[] : lister.list(bundles, isPicked ? undefined : job);
  }

  #accept(listings: Listing[], mustLoad = false): Member[] {
    for (const { log, skipped } of listings) {
      if (skipped && mustLoad) throw new UnreadableInput(skipped);
      if (skipped) this.skipped.push(skipped);
      this.finder.know(log);
    }
    return listings.flatMap(({ log }) => log.members);
  }

  async #referredTo(refs: RunRef[]): Promise<Member[]> {
    const { finder, options, skipped } = this;
    const sources = new Set(refs.flatMap(({ source }) => source ?? []));
    const listings = await finder.list(sources, this.purpose.job);
    let members = this.#accept(listings);
    const { objects, others = [] } = Object.groupBy(
      [...sources].filter(isRemote),
      (source) => isS3(source) ? "objects" : "others",
    );
    if (objects) {
      const { bundlesOfObjects } = await import("../load/objects/resolve_objects.ts");
      const bundles = await bundlesOfObjects(objects, options);
      members = members.concat(this.#accept(await finder.lister.list(bundles, this.purpose.job)));
    }
    for (const source of others) {
      members = members.concat(await this.#ofInputs(await resolveScheme(source, options) as InputSelection));
    }
    const { found } = await finder.locate(refs, members);
    const missing = refs.filter((ref) => !found.has(ref));
    if (missing.length === 0) return [...new Set(refs.map((ref) => found.get(ref)!))];
    const elsewhere = await finder.list(this.#placesToLook(missing.map((ref) => finder.upgraded(ref))));
    const moved = await finder.locate(missing, elsewhere.flatMap(({ log }) => log.members));
    const lost = missing.filter((ref) => !moved.found.has(ref)).map(whyLost);
    for (const row of lost.sort((a, b) => a.reason.localeCompare(b.reason))) skipped.push(row);
    return [...new Set(refs.flatMap((ref) => found.get(ref) ?? moved.found.get(ref) ?? []))];
  }

  /** The files that may hold runs which are not where they were, or of which only a key is known. */
  #placesToLook(missing: RunRef[]): Set<string> {
    const { catalog, project } = this.finder.lister;
    const top = dirname(project.store);
    const sources = missing.flatMap(({ source }) => source && !isRemote(source) ? source : []);
    const folders = new Set(sources.map((source) => dirname(source)));
    const names = new Set<unknown>([
      ...sources.map((source) => basename(source)),
      ...missing.flatMap(({ inode }) => inode ?? []),
    ]);
    const roots = new Set([...folders].map((folder) => (folder + sep).startsWith(top + sep) ? top : folder));
    const near = [...roots].filter(mayRead).flatMap((root) => findInFolder(root, [])).map(({ main }) => main)
      .filter((path) =>
        folders.has(dirname(path)) || names.has(basename(path)) || names.has(statOf(path)?.ino)
      );
    const keys = new Set(missing.flatMap(({ key }) => key ? openingOf(key) ?? key : []));
    const stored = missing.some(({ source }) => source === undefined)
      ? recordedBundles(project).map(({ main }) => main).concat(
        readSessions(project.store, []).flatMap(({ runs }) => runs).flatMap(({ source }) => source ?? []),
      )
      : [];
    return new Set([...near, ...catalog.pathsWith((key) => keys.has(openingOf(key) ?? key)), ...stored]);
  }
}

function whyLost({ id, source }: RunRef): Skipped {
  if (source === undefined) {
    return { source: id, reason: "no known file holds this run. Name its file, or pass the run itself." };
  }
  return isRemote(source) || existing(source)
    ? { source, reason: `it no longer holds the run ${id}, which has changed or gone.` }
    : { source, reason: `it held the run ${id}, but no longer exists.` };
}

function isSmall(bundles: Bundle[]): boolean {
  let work = 0;
  return bundles.every((bundle) => (work += stampOfBundle(bundle).work) < HELD_WORK);
}

/** A name may stand for several runs. An id must be of one, or a label or a link could go to the wrong run. */
function picked(members: Member[], name: string, pick: string): Member[] {
  const exact = members.filter((member) => member.id === pick || member.key === pick);
  const named = exact.length ? [] : members.filter((member) => member.own("name") === pick);
  if (named.length) return named;
  const matches = exact.length ? exact : members.filter(({ id }) => id.startsWith(pick));
  const different = [...new Map(matches.map((member) => [member.key, member])).values()];
  if (different.length === 1) return matches;
  if (different.length === 0) {
    throw new HindcastError(
      `${name} has no run whose id starts with "${pick}"; "hindcast ls" lists its runs.`,
    );
  }
  const nameOf = new Set(different.map(ownId)).size < different.length ? runName : ownId;
  const some = `${different.slice(0, 5).map(nameOf).join(", ")}${different.length > 5 ? ", …" : ""}`;
  throw new HindcastError(
    `${name} has ${count(different.length, "run")} whose id starts with "${pick}": ${some}`,
  );
}
