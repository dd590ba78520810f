// What is known of S3 without loading its client.

import { HindcastError } from "../model/error.ts";

/** An object as a listing shows it. */
export interface ObjectState {
  etag: string;
  size: number;
  /** In milliseconds since the Unix epoch. */
  modified: number;
}

/** The store cannot be used. It stops the command, since to go on would give an answer about some of the runs. */
export class StoreFault extends HindcastError {}

/** The store works, but one object or prefix is missing, forbidden or archived. */
export class Refusal extends HindcastError {
  constructor(address: string, reason: string, readonly isMissing: boolean) {
    super(`${address}: ${reason}`);
  }
}

/** Spark's users write `s3a://`. */
export function isS3(name: string): boolean {
  return /^s3a?:\/\//i.test(name);
}

/** As in AWS's own tools, a key is taken as it is typed, with no percent signs decoded. */
export function parseAddress(address: string): { bucket: string; key: string } {
  const [, bucket, key = ""] = /^s3a?:\/\/([\w.-]+)(?:\/(.*))?$/is.exec(address) ?? [];
  if (!bucket) throw new HindcastError(`${address}: write s3://bucket/prefix, with a plain bucket name.`);
  return { bucket, key };
}

export function addressOf(bucket: string, key: string): string {
  return `s3://${bucket}/${key}`;
}
