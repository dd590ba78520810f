import { Buffer } from "node:buffer";
import process from "node:process";
import { HindcastError, messageOf } from "../../../model/error.ts";
import { MAX_VALUE_BYTES, tooLarge } from "../../limits.ts";
import { unzstd } from "../../zstd.ts";

// ZIP libraries for JavaScript do not read zstd members, which Inspect writes.

const LOCAL_HEADER = 0x04034b50;
const DIRECTORY_ENTRY = 0x02014b50;
const DIRECTORY_END = "PK\x05\x06";
const DIRECTORY_END_64 = 0x06064b50;
const [STORED, DEFLATE, ZSTD] = [0, 8, 93];

interface Member {
  name: string;
  method: number;
  packed: Buffer;
  size: number;
}

/** The members of an archive by name, each unpacked when its function is called. If a name repeats, the last wins. */
export function openZip(bytes: Uint8Array, warn: (message: string) => void): Map<string, () => Buffer> {
  const zip = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const members = membersInDirectory(zip);
  if (!members) warn("the archive breaks off; read what is whole of it");
  return new Map((members ?? membersByHeaders(zip)).map((member) => [member.name, () => unpack(member)]));
}

function membersInDirectory(zip: Buffer): Member[] | undefined {
  const end = zip.lastIndexOf(DIRECTORY_END);
  if (end < 0 || end + 22 > zip.length) return;
  const end64 = end >= 76 && zip.readUInt32LE(end - 76) === DIRECTORY_END_64;
  let at = end64 ? Number(zip.readBigUInt64LE(end - 28)) : zip.readUInt32LE(end + 16);
  const members: Member[] = [];
  while (at + 46 <= zip.length && zip.readUInt32LE(at) === DIRECTORY_ENTRY) {
    const nameEnd = at + 46 + zip.readUInt16LE(at + 28);
    const header = zip.readUInt32LE(at + 42);
    if (header + 30 > zip.length) return;
    const extraEnd = nameEnd + zip.readUInt16LE(at + 30);
    members.push(memberAt(zip, header, sizesAt(zip, at + 20, zip.subarray(nameEnd, extraEnd))));
    at = extraEnd + zip.readUInt16LE(at + 32);
  }
  return members.length > 0 ? members : undefined;
}

/** An archive that is still being written has no directory, but each member has a header of its own. */
function membersByHeaders(zip: Buffer): Member[] {
  const members: Member[] = [];
  for (let at = 0; at + 30 <= zip.length && zip.readUInt32LE(at) === LOCAL_HEADER;) {
    const start = dataStart(zip, at);
    const extra = zip.subarray(at + 30 + zip.readUInt16LE(at + 26), start);
    const [size, packedSize] = sizesAt(zip, at + 18, extra);
    if (packedSize === 0 || start + packedSize > zip.length) break;
    members.push(memberAt(zip, at, [size, packedSize]));
    at = start + packedSize;
  }
  return members;
}

function memberAt(zip: Buffer, header: number, [size, packedSize]: [number, number]): Member {
  const name = zip.toString("utf8", header + 30, header + 30 + zip.readUInt16LE(header + 26));
  const start = dataStart(zip, header);
  const method = zip.readUInt16LE(header + 8);
  return { name, method, packed: zip.subarray(start, start + packedSize), size };
}

function dataStart(zip: Buffer, header: number): number {
  return header + 30 + zip.readUInt16LE(header + 26) + zip.readUInt16LE(header + 28);
}

/** The unpacked and the packed size. ZIP64 moves both to the extra field, which streaming writers do for any member. */
function sizesAt(zip: Buffer, at: number, extra: Buffer): [number, number] {
  const isWide = zip.readUInt32LE(at) === 0xffffffff && extra.length >= 20 && extra.readUInt16LE(0) === 1;
  return isWide
    ? [Number(extra.readBigUInt64LE(4)), Number(extra.readBigUInt64LE(12))]
    : [zip.readUInt32LE(at + 4), zip.readUInt32LE(at)];
}

function unpack({ method, packed, size }: Member): Buffer {
  if (size > MAX_VALUE_BYTES) throw tooLarge("its unpacked size", MAX_VALUE_BYTES);
  if (method === STORED) return packed;
  if (method !== DEFLATE && method !== ZSTD) {
    throw new HindcastError(`packed by the unknown method ${method}`);
  }
  try {
    if (method === ZSTD) return unzstd(packed, size);
    return process.getBuiltinModule("node:zlib").inflateRawSync(packed, { maxOutputLength: size || 1 });
  } catch (error) {
    throw new HindcastError(`damaged (${messageOf(error)})`);
  }
}
