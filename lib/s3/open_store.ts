import type { ObjectStore, StoreAccess } from "./object_store.ts";

export type OpenStore = () => Promise<ObjectStore>;

/** AWS's client is slow to load, so it is loaded when a bucket is first used. */
export function storeOnDemand(access?: StoreAccess): OpenStore {
  let store: Promise<ObjectStore> | undefined;
  return () => store ??= import("./object_store.ts").then(({ ObjectStore }) => ObjectStore.open(access));
}
