// S3 and what is compatible with it. AWS's client finds the credentials, the region and the endpoint, and retries.

import {
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  paginateListObjectsV2,
  S3Client,
  S3ServiceException,
} from "@aws-sdk/client-s3";
import { Buffer } from "node:buffer";
import { createWriteStream } from "node:fs";
import process from "node:process";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { codeOf, messageOf } from "../model/error.ts";
import { type ObjectState, parseAddress, Refusal, StoreFault } from "./address.ts";

/** Unless `AWS_MAX_ATTEMPTS` says otherwise. */
const ATTEMPTS = 6;
/** The client does not retry a download that breaks off after its headers. */
const BODY_ATTEMPTS = 4;
const MISSING = ["NoSuchKey", "NotFound"];
const REFUSED = [...MISSING, "AccessDenied", "InvalidObjectState"];

/** How another machine reaches the same store. */
export interface StoreAccess {
  region: string;
  endpoint?: string;
  credentials?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
}

/** Up to a thousand entries of a listing. */
export interface Page {
  objects: [key: string, state: ObjectState][];
  prefixes: string[];
}

function stateOf(etag = "", size = 0, modified?: Date): ObjectState {
  return { etag, size, modified: Number(modified) };
}

function locationOf(address: string): { Bucket: string; Key: string } {
  const { bucket, key } = parseAddress(address);
  return { Bucket: bucket, Key: key };
}

function explained(address: string, error: unknown): Error {
  if (error instanceof S3ServiceException) {
    const { name, message, $metadata: { httpStatusCode } } = error;
    const reason = `the store answered ${httpStatusCode} ${name} (${message.replace(/\.$/, "")}).`;
    // The answer to a HEAD has no body that would name its fault.
    const isRefusal = REFUSED.includes(name) || (httpStatusCode === 403 && name.startsWith("Unknown"));
    return isRefusal
      ? new Refusal(address, reason, MISSING.includes(name))
      : new StoreFault(`${address}: ${reason}`);
  }
  return new StoreFault(
    error instanceof Error && error.name === "CredentialsProviderError"
      ? `${address}: found no AWS credentials (${error.message}). ` +
        "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or give this machine a role."
      : `${address}: the transfer failed (${messageOf(error).split("\n")[0] || codeOf(error)}).`,
    { cause: error },
  );
}

async function configured(): Promise<StoreAccess> {
  const { config } = new S3Client();
  // Stores other than AWS have no regions, and AWS redirects to the bucket's own.
  const region = await config.region().catch(() => "us-east-1");
  return { region, endpoint: await config.serviceConfiguredEndpoint?.() };
}

export class ObjectStore {
  readonly #client: S3Client;

  private constructor(private readonly access: StoreAccess) {
    this.#client = new S3Client({
      ...access,
      // Few other stores have a host name for each bucket, or the checksums that AWS added last.
      forcePathStyle: access.endpoint !== undefined,
      requestChecksumCalculation: "WHEN_REQUIRED",
      responseChecksumValidation: "WHEN_REQUIRED",
      followRegionRedirects: true,
      maxAttempts: Number(process.env.AWS_MAX_ATTEMPTS) || ATTEMPTS,
      requestHandler: { connectionTimeout: 20_000, socketTimeout: 60_000 },
    });
  }

  static async open(access?: StoreAccess): Promise<ObjectStore> {
    return new ObjectStore(access ?? await configured());
  }

  /** Credentials that expire stay here: they come from a role or a login, and a long job would outlast them. */
  async accessForOthers(): Promise<StoreAccess> {
    const { accessKeyId, secretAccessKey, sessionToken, expiration } = await this.#client.config
      .credentials();
    return expiration
      ? this.access
      : { ...this.access, credentials: { accessKeyId, secretAccessKey, sessionToken } };
  }

  /** All that starts with an address. A `shallow` listing stops at the next slash. */
  async *list(address: string, { shallow = false } = {}): AsyncGenerator<Page> {
    const { Bucket, Key: Prefix } = locationOf(address);
    const pages = paginateListObjectsV2({ client: this.#client }, {
      Bucket,
      Prefix,
      Delimiter: shallow ? "/" : undefined,
    });
    try {
      for await (const { Contents = [], CommonPrefixes = [] } of pages) {
        yield {
          objects: Contents.map((
            { Key, ETag, Size, LastModified },
          ) => [Key!, stateOf(ETag, Size, LastModified)]),
          prefixes: CommonPrefixes.map(({ Prefix }) => Prefix!),
        };
      }
    } catch (error) {
      throw explained(address, error);
    }
  }

  stateOf(address: string): Promise<ObjectState> {
    return this.#ask(address, async () => {
      const { ETag, ContentLength, LastModified } = await this.#client.send(
        new HeadObjectCommand(locationOf(address)),
      );
      return stateOf(ETag, ContentLength, LastModified);
    });
  }

  /** An object, or its first `length` bytes. */
  async read(address: string, length?: number): Promise<{ bytes: Buffer; etag?: string }> {
    let chunks: Buffer[] = [];
    const etag = await this.#get(address, length, async (body) => {
      chunks = [];
      for await (const chunk of body) chunks.push(chunk);
    });
    return { bytes: Buffer.concat(chunks), etag };
  }

  /** Writes an object to a file, and gives its ETag. */
  download(address: string, path: string): Promise<string | undefined> {
    return this.#get(address, undefined, (body) => pipeline(body, createWriteStream(path, { mode: 0o600 })));
  }

  /** A large body goes in parts. The object appears only when it is whole. */
  async write(address: string, body: string | Readable): Promise<void> {
    const { Upload } = await import("@aws-sdk/lib-storage");
    const params = { ...locationOf(address), Body: body };
    await this.#ask(
      address,
      () => new Upload({ client: this.#client, params, partSize: 16 * 2 ** 20 }).done(),
    );
  }

  async remove(address: string): Promise<void> {
    await this.#ask(address, () => this.#client.send(new DeleteObjectCommand(locationOf(address))));
  }

  #get(address: string, length: number | undefined, take: (body: Readable) => Promise<void>) {
    const Range = length === undefined ? undefined : `bytes=0-${length - 1}`;
    return this.#ask(address, async () => {
      for (let attempt = 1;; attempt++) {
        const { Body, ETag } = await this.#client.send(
          new GetObjectCommand({ ...locationOf(address), Range }),
        );
        try {
          await take(Body as Readable);
          return ETag;
        } catch (error) {
          if (attempt === BODY_ATTEMPTS) throw error;
        }
      }
    });
  }

  async #ask<Answer>(address: string, request: () => Promise<Answer>): Promise<Answer> {
    try {
      return await request();
    } catch (error) {
      throw explained(address, error);
    }
  }
}
