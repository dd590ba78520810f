// Agents resend their history, so each request is cut into pieces and stored as its difference from the
// earlier request that shares the most of them. Memory holds each distinct piece once, up to a bound.

import {
  differenceFrom,
  lengthOf,
  locate,
  type Piece,
  type Request,
  slicesOf,
  takeOverPieces,
} from "./pieces.ts";
import type { Patch } from "./records.ts";

const MAX_REQUESTS = 1024;
/** In characters; each mention of a piece counts as a few. */
const MAX_WEIGHT = 48_000_000;
const MENTION_WEIGHT = 8;
/** A request replaces the last one in memory if it loses no more characters than this by doing so. */
const NEGLIGIBLE = 256;

export class Patcher {
  #known = new Map<string, Piece>();
  #requests = new Set<Request>();
  #weight = 0;
  /** The latest request. The `index` and `offset` of its pieces are always up to date. */
  #last: Request = { id: -1, length: 0, pieces: [] };

  /** The patch for the request of call `id`: the first `kept` characters of the last request, then `tail`. */
  patch(id: number, tail: string, kept = 0): Patch {
    const last = this.#last;
    let { length: offset, pieces: { length: index } } = last;
    while (offset > kept) offset -= last.pieces[--index].length;
    const text = offset < kept ? last.pieces[index].text.slice(0, kept - offset) + tail : tail;
    const added = Array.from(slicesOf(text), (slice) => this.#known.get(slice) ?? this.#learn(slice));

    const stays = new Set(added);
    const dropped = last.pieces.slice(index).filter((piece) => !stays.has(piece));
    const foreign = added.filter(({ holder }) => holder && holder !== last);
    const patch = offset > 0 && lengthOf(dropped) + lengthOf(foreign) <= NEGLIGIBLE
      ? this.#extendLast(id, index, offset, added, dropped)
      : this.#add({ id, length: offset + text.length, pieces: last.pieces.slice(0, index).concat(added) });
    this.#forgetOldest();
    return patch;
  }

  get lastId(): number {
    return this.#last.id;
  }

  /** The first characters of the last request. */
  lastText(length: number): string {
    return this.#last.pieces.map(({ text }) => text).join("").slice(0, length);
  }

  /** The usual case. Its cost depends on the length of the new text, not of the history. */
  #extendLast(id: number, index: number, offset: number, added: Piece[], dropped: Piece[]): Patch {
    const last = this.#last;
    const patch = differenceFrom(last, added, index, offset);
    this.#weight += (index + added.length - last.pieces.length) * MENTION_WEIGHT;
    this.#forget(dropped.filter((piece) => piece.index >= index), last);
    last.pieces.length = index;
    for (const piece of added) {
      piece.holder = last;
      last.pieces.push(piece);
    }
    last.id = id;
    last.length = offset + lengthOf(added);
    locate(last, index, offset);
    return patch;
  }

  #add(request: Request): Patch {
    const base = takeOverPieces(request);
    if (base && base !== this.#last) locate(base);
    const patch = base
      ? differenceFrom(base, request.pieces)
      : { parts: [request.pieces.map(({ text }) => text).join("")] };
    locate(this.#last = request);
    this.#requests.add(request);
    this.#weight += request.pieces.length * MENTION_WEIGHT;
    return patch;
  }

  #learn(slice: string): Piece {
    // A slice would keep its whole request in memory; slicing a joined string copies it first.
    const text = ` ${slice}`.slice(1);
    const piece = { text, length: text.length, holder: undefined, index: 0, offset: 0 };
    this.#known.set(text, piece);
    this.#weight += slice.length;
    return piece;
  }

  #forget(pieces: Piece[], request: Request): void {
    for (const { holder, text } of pieces) {
      if (holder === request && this.#known.delete(text)) this.#weight -= text.length;
    }
  }

  #forgetOldest(): void {
    for (const request of this.#requests) {
      const { size } = this.#requests;
      if (size === 1 || (size <= MAX_REQUESTS && this.#weight <= MAX_WEIGHT)) return;
      this.#requests.delete(request);
      this.#weight -= request.pieces.length * MENTION_WEIGHT;
      this.#forget(request.pieces, request);
    }
  }
}
