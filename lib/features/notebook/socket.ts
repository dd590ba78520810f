// The client's half of ZMTP 3.0 (rfc.zeromq.org/spec/23), which is all that talking to a kernel takes.
// The `zeromq` package would bring a native addon with it.

import { Buffer } from "node:buffer";
import { once } from "node:events";
import { connect, type Socket } from "node:net";

const GREETING_SIZE = 64;
const MORE = 1;
const LONG = 2;
const COMMAND = 4;

function frame(body: Buffer, flags: number): Buffer {
  const head = Buffer.alloc(9);
  head[0] = flags | LONG;
  head.writeBigUInt64BE(BigInt(body.length), 1);
  return Buffer.concat([head, body]);
}

async function* messagesOf(socket: Socket): AsyncGenerator<Buffer[]> {
  const chunks: AsyncIterator<Buffer> = socket[Symbol.asyncIterator]();
  let rest: Buffer = Buffer.alloc(0);
  const take = async (size: number) => {
    const pieces = [rest];
    for (let length = rest.length; length < size; length += pieces[pieces.length - 1].length) {
      const { done, value } = await chunks.next();
      if (done) throw new Error("The kernel closed its connection.");
      pieces.push(value);
    }
    const all = pieces.length === 1 ? rest : Buffer.concat(pieces);
    rest = all.subarray(size);
    return all.subarray(0, size);
  };
  await take(GREETING_SIZE);
  for (let parts: Buffer[] = [];;) {
    const [flags] = await take(1);
    const body = await take(flags & LONG ? Number((await take(8)).readBigUInt64BE()) : (await take(1))[0]);
    if (flags & COMMAND) continue;
    parts.push(body);
    if (flags & MORE) continue;
    yield parts;
    parts = [];
  }
}

export async function openSocket(port: number, type: "DEALER" | "SUB") {
  const socket = connect({ host: "127.0.0.1", port, noDelay: true });
  await once(socket, "connect");
  // Reading reports a broken connection; this only keeps one that is not being read from ending the process.
  socket.on("error", () => {});
  const greeting = Buffer.alloc(GREETING_SIZE);
  greeting.write("\xff\0\0\0\0\0\0\0\0\x7f\x03\0NULL", "latin1");
  const ready = Buffer.from(`\x05READY\x0bSocket-Type\0\0\0${String.fromCharCode(type.length)}${type}`);
  socket.write(Buffer.concat([greeting, frame(ready, COMMAND)]));
  const send = (parts: (string | Buffer)[]) => {
    const frames = parts.map((part, at) => frame(Buffer.from(part), at < parts.length - 1 ? MORE : 0));
    socket.write(Buffer.concat(frames));
  };
  // Subscribes to every topic.
  if (type === "SUB") send(["\x01"]);
  return { send, messages: messagesOf(socket), close: () => void socket.destroy() };
}
