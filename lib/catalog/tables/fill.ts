import { Catalog } from "../catalog.ts";
import { isCatalogFault } from "../database.ts";
import type { Member } from "../member.ts";
import type { RunSet } from "../run_set.ts";
import { cleanedFor, fillJob, PartWriter } from "./fill_job.ts";

/** A catalog that holds some parts for every run of a set. */
export interface FilledCatalog {
  catalog: Catalog;
  /** A run's `entry` and `key` in the table `numbers`. */
  entryOf(member: Member): number;
  keyOf(member: Member): string;
  /** Gives `true`, unless another process has replaced some of the rows. Ask it in the transaction that reads them. */
  check: string;
}

async function fillShared(set: RunSet, names: string[]): Promise<FilledCatalog | undefined> {
  const { catalog } = set.finder.lister;
  const { path } = catalog;
  const logs = [...new Set(set.members.map(({ log }) => log))];
  if (!path || logs.some(({ origin }) => origin.runs)) return undefined;
  if (names.length) await set.workOut(fillJob(new PartWriter(catalog.database, names), path));
  const entries = logs.map(({ origin }) => origin.files?.entry ?? 0);
  const marks = `select count(*) from results where entry in (${entries}) and job in ('${
    names.join("','")
  }')`;
  return {
    catalog,
    entryOf: ({ log }) => log.origin.files?.entry ?? 0,
    keyOf: (member) => member.own("key"),
    check: `select (${marks}) = ${new Set(entries).size * names.length} as whole`,
  };
}

/**
 * Fills some parts for a set's runs, and lets `use` read them. Where the shared catalog cannot hold them, or `use`
 * gives nothing because its check failed, one in memory is filled instead.
 */
export async function withParts<Result>(
  set: RunSet,
  names: string[],
  use: (filled: FilledCatalog) => Result | undefined | Promise<Result | undefined>,
): Promise<Result> {
  const { lister } = set.finder;
  try {
    const shared = await fillShared(set, names);
    const result = shared && await use(shared);
    if (result !== undefined) return result;
  } catch (error) {
    if (!isCatalogFault(error)) throw error;
    lister.catalog.abandon(error);
  }
  using catalog = new Catalog(set.project.store, true);
  const writer = new PartWriter(catalog.database, names);
  for await (const [, run] of set.runs(names.length ? set.members : [])) {
    writer.add(cleanedFor(names, run, set.project.redact), 0);
  }
  writer.flush();
  return (await use({ catalog, entryOf: () => 0, keyOf: ({ key }) => key, check: "select true as whole" }))!;
}
