// The paths that the proxy answers itself, such as `/outcomes`.

import type { Buffer } from "node:buffer";
import type { IncomingMessage, ServerResponse } from "node:http";
import { clearTimeout, setTimeout } from "node:timers";
import { codeOf, messageOf } from "../../../model/error.ts";
import { BodyCopy } from "../body_copy.ts";
import type { Answer } from "./proxied_request.ts";

const MB = 2 ** 20;
/** What all the bodies that are still arriving may hold together. */
const MAX_ARRIVING_BYTES = 64 * MB;
const UPLOAD_MS = 60_000;
const RETRY_AFTER_SECONDS = "1";

/** A request that is turned down. With 503 the sender should try again. */
export class Refused extends Error {
  constructor(readonly status: number, message: string) {
    super(message);
  }
}

/** Takes POST requests. */
export interface Endpoint {
  /** The most that a body may be, packed or unpacked. */
  maxBytes: number;
  /** `type` is the body's media type. Anything thrown but a `Refused` is a fault of the disk, and so a 503. */
  answer(body: Buffer, type: string): Answer | Promise<Answer>;
  /** Words a refusal as the sender expects it. */
  refusal(status: number, message: string, type: string): Answer;
}

export class Endpoints {
  #arriving = 0;

  constructor(readonly byPath: ReadonlyMap<string, Endpoint>) {}

  /** Never rejects. */
  async serve(endpoint: Endpoint, request: IncomingMessage, response: ServerResponse, denied?: Refused) {
    const type = (request.headers["content-type"] ?? "").split(";")[0].trim().toLowerCase();
    let answer: Answer;
    try {
      if (denied) throw denied;
      if (request.method !== "POST") throw new Refused(405, "This path takes only POST.");
      answer = await endpoint.answer(await this.#bodyOf(request, endpoint.maxBytes), type);
    } catch (error) {
      const status = error instanceof Refused ? error.status : 503;
      answer = endpoint.refusal(status, messageOf(error), type);
      if (status === 503) answer.headers["retry-after"] = RETRY_AFTER_SECONDS;
      if (status === 405) answer.headers.allow = "POST";
    }
    response.writeHead(answer.status, answer.headers).end(answer.body);
  }

  async #bodyOf(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
    const tooLarge = () => new Refused(413, `The body is over the limit of ${maxBytes / MB} MB.`);
    const copy = await this.#received(request, maxBytes, tooLarge);
    try {
      return copy.decoded(request.headers["content-encoding"], maxBytes);
    } catch (error) {
      if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") throw tooLarge();
      throw new Refused(400, `The body cannot be unpacked: ${messageOf(error)}.`);
    }
  }

  /** A body that is refused is still read to its end, unkept: most clients hear no answer before they have sent all. */
  #received(request: IncomingMessage, maxBytes: number, tooLarge: () => Refused): Promise<BodyCopy> {
    const { promise, resolve, reject } = Promise.withResolvers<BodyCopy>();
    let [copy, length] = [new BodyCopy(), 0];
    let isDropped = false;
    const release = () => {
      this.#arriving -= copy.length;
      copy = new BodyCopy();
    };
    const timer = setTimeout(() => request.destroy(), UPLOAD_MS);
    request.on("data", (chunk: Buffer) => {
      isDropped ||= (length += chunk.length) > maxBytes || this.#arriving + chunk.length > MAX_ARRIVING_BYTES;
      if (isDropped) return release();
      copy.add(chunk);
      this.#arriving += chunk.length;
    });
    request.on("end", () => {
      if (!isDropped) resolve(copy);
      else reject(length > maxBytes ? tooLarge() : new Refused(503, "Too much is arriving at once."));
    });
    for (const event of ["close", "error"]) {
      request.on(event, () => request.readableEnded || reject(new Refused(400, "It was cut short.")));
    }
    return promise.finally(() => (clearTimeout(timer), release()));
  }
}
