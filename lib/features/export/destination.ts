// The folder that an export writes to, on a disk or in a bucket. Names within it have forward slashes.

import {
  chmodSync,
  copyFileSync,
  createReadStream,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { addressOf, isS3, parseAddress, Refusal } from "../../s3/address.ts";
import type { OpenStore } from "../../s3/open_store.ts";
import { namesInFolder, writeAtomically, writing } from "../../store/files.ts";

/** Whatever is written appears only when it is whole. */
export interface Destination {
  /** The names of the files in one of its folders. */
  list(folder: string): Promise<string[]>;
  read(name: string): Promise<Uint8Array | undefined>;
  write(name: string, text: string): Promise<void>;
  copyIn(name: string, file: string): Promise<void>;
  remove(name: string): Promise<void>;
}

export function pathWithin(folder: string, name: string): string {
  if (!isS3(folder)) return join(folder, name);
  const { bucket, key } = parseAddress(folder);
  return addressOf(bucket, key.replace(/[^/]$/, "$&/") + name);
}

function onDisk(root: string): Destination {
  const at = (name: string) => join(root, name);
  const create = (name: string, write: (path: string) => void) =>
    Promise.try(() =>
      writing(at(name), () => {
        mkdirSync(dirname(at(name)), { recursive: true });
        write(at(name));
      })
    );
  return {
    list: (folder) => Promise.try(() => namesInFolder(at(folder))),
    read: (name) => Promise.try(() => existsSync(at(name)) ? readFileSync(at(name)) : undefined),
    write: (name, text) => create(name, (path) => writeAtomically(path, text)),
    copyIn: (name, file) =>
      create(name, (path) => {
        // Readers of Parquet pass over names that start with a dot.
        const temporary = join(dirname(path), `.${basename(path)}.${crypto.randomUUID().slice(0, 8)}.tmp`);
        copyFileSync(file, temporary);
        chmodSync(temporary, 0o600);
        renameSync(temporary, path);
      }),
    remove: (name) => Promise.try(() => rmSync(at(name), { force: true })),
  };
}

function inBucket(root: string, store: OpenStore): Destination {
  const at = (name: string) => pathWithin(root, name);
  return {
    async list(folder) {
      const pages = await Array.fromAsync((await store()).list(at(`${folder}/`), { shallow: true }));
      return pages.flatMap(({ objects }) => objects.map(([key]) => key.slice(key.lastIndexOf("/") + 1)));
    },
    async read(name) {
      try {
        return (await (await store()).read(at(name))).bytes;
      } catch (error) {
        if (!(error instanceof Refusal && error.isMissing)) throw error;
      }
    },
    write: async (name, text) => (await store()).write(at(name), text),
    copyIn: async (name, file) => (await store()).write(at(name), createReadStream(file)),
    remove: async (name) => (await store()).remove(at(name)),
  };
}

export function destinationAt(root: string, store: OpenStore): Destination {
  return isS3(root) ? inBucket(root, store) : onDisk(root);
}
