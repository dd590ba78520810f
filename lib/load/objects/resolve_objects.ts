// From an `s3://` name to bundles, which are those that the same files would form on a disk.

import { dirname, matchesGlob, sep } from "node:path";
import pMap from "p-map";
import { addressOf, parseAddress } from "../../s3/address.ts";
import { storeOnDemand } from "../../s3/open_store.ts";
import { findInFolder, findWithParts } from "../find.ts";
import { isPassedOver } from "../folder.ts";
import type { Bundle } from "../format.ts";
import type { Selection, SourceOptions } from "../sources/selection.ts";
import { ObjectTree, PARALLEL_REQUESTS, pathOfKey, unlessRefused } from "./object_tree.ts";

async function treeOf(
  bucket: string,
  { buckets = storeOnDemand(), notes }: SourceOptions,
): Promise<ObjectTree> {
  return new ObjectTree(await buckets(), bucket, notes);
}

async function namedIn(tree: ObjectTree, keys: string[]): Promise<Bundle[]> {
  const stateOf = (key: string) => unlessRefused(tree.store.stateOf(addressOf(tree.bucket, key)));
  const states = await pMap(keys, stateOf, { concurrency: PARALLEL_REQUESTS });
  for (const [place, state] of states.entries()) if (state) tree.add(keys[place], state);
  const [paths, strays] = [tree.paths, [...tree.strays]];
  return (await tree.search(() => findWithParts(paths, tree))).concat(strays);
}

async function below(tree: ObjectTree, key: string): Promise<Bundle[]> {
  await tree.listBelow(key && key.replace(/\/?$/, "/"));
  const strays = [...tree.strays];
  return (await tree.search(() => findInFolder(pathOfKey(key), [], tree))).concat(strays);
}

/** A pattern that matches a folder stands for all that is in it. */
async function matching(tree: ObjectTree, pattern: string, literal: string): Promise<Bundle[]> {
  await tree.listBelow(literal);
  const glob = pathOfKey(pattern);
  const isMeant = (path: string): boolean =>
    path !== sep &&
    (matchesGlob(path, glob) || (!isPassedOver(path.split(sep).at(-1)!) && isMeant(dirname(path))));
  const paths = tree.paths.filter(isMeant);
  return await tree.search(() => findWithParts(paths, tree));
}

/** An object, else a folder, else a pattern. */
export async function resolveObjects(name: string, options: SourceOptions): Promise<Selection | undefined> {
  const { bucket, key } = parseAddress(name);
  const tree = await treeOf(bucket, options);
  const named = key && !key.endsWith("/") ? await namedIn(tree, [key]) : [];
  const wildcard = key.search(/[*?[{]/);
  let bundles = named.length ? named : await below(tree, key);
  if (bundles.length === 0 && wildcard >= 0) bundles = await matching(tree, key, key.slice(0, wildcard));
  return bundles.length ? { name, bundles, named: named.length > 0, hasParts: true } : undefined;
}

/** Those of some objects that still exist, each with its parts. */
export async function bundlesOfObjects(addresses: string[], options: SourceOptions): Promise<Bundle[]> {
  const bundles: Bundle[][] = [];
  for (const [bucket, places] of Map.groupBy(addresses.map(parseAddress), ({ bucket }) => bucket)) {
    bundles.push(await namedIn(await treeOf(bucket, options), places.map(({ key }) => key)));
  }
  return bundles.flat();
}
