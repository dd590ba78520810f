import { createHmac } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { HindcastError } from "../../model/error.ts";
import { asObject, type JsonObject } from "../../model/json.ts";
import { openSocket } from "./socket.ts";

/** Something that the kernel said about a request. */
export interface KernelMessage {
  request: string;
  type: string;
  content: JsonObject;
}

export interface Kernel extends AsyncDisposable {
  /** Runs code under a request id, and gives the kernel's reply once its outputs have arrived. */
  execute(request: string, code: string, signal: AbortSignal): Promise<JsonObject>;
}

const DELIMITER = "<IDS|MSG>";
const POLL_MS = 20;
/** The kernel can report that it is idle before it sends a result, so a cell ends only after a silence. */
const SILENCE_MS = 100;
const PORTS = ["shell", "iopub", "stdin", "control", "hb"];

function freePorts(): Record<string, number> {
  const listeners = PORTS.map(() => Deno.listen({ hostname: "127.0.0.1", port: 0 }));
  const ports = listeners.map(({ addr }, at) => [`${PORTS[at]}_port`, addr.port]);
  for (const listener of listeners) listener.close();
  return Object.fromEntries(ports);
}

function encoded(key: string, request: string, type: string, content: JsonObject): string[] {
  const date = new Date().toISOString();
  const header = { msg_id: request, msg_type: type, session: "hindcast", username: "", date, version: "5.3" };
  const parts = [header, {}, {}, content].map((part) => JSON.stringify(part));
  return [DELIMITER, createHmac("sha256", key).update(parts.join("")).digest("hex"), ...parts];
}

function decoded(frames: Uint8Array[]): KernelMessage {
  const texts = frames.map(String);
  const start = texts.indexOf(DELIMITER) + 2;
  const [header, parent, , content] = texts.slice(start, start + 4).map((text) => asObject(JSON.parse(text)));
  return { request: String(parent.msg_id), type: String(header.msg_type), content };
}

/** Starts Deno's own kernel in `cwd`, and passes on all that it publishes. Jupyter itself is not needed. */
export async function startKernel(cwd: string, onMessage: (message: KernelMessage) => void): Promise<Kernel> {
  await using cleanup = new AsyncDisposableStack();
  const folder = cleanup.adopt(await Deno.makeTempDir(), (path) => Deno.remove(path, { recursive: true }));
  const [key, ports, file] = [crypto.randomUUID(), freePorts(), join(folder, "kernel.json")];
  const connection = { ...ports, key, ip: "127.0.0.1", transport: "tcp", signature_scheme: "hmac-sha256" };
  await Deno.writeTextFile(file, JSON.stringify(connection));
  const args = ["jupyter", "--quiet", "--kernel", "--conn", file];
  const env = { NO_COLOR: "1" };
  const child = new Deno.Command(Deno.execPath(), {
    args,
    cwd,
    env,
    stdin: "null",
    stdout: "null",
    stderr: "piped",
  }).spawn();
  let complaint: string | undefined;
  const stderr = child.stderr.text();
  const exited = child.status.then(async ({ code }) =>
    complaint = (await stderr).trim() || `exit status ${code}`
  );
  cleanup.defer(async () => {
    if (complaint === undefined) child.kill("SIGKILL");
    await exited;
  });

  /** Polls until `attempt` gives a value, or the kernel stops. */
  const until = async <Value>(attempt: () => Value | undefined | Promise<Value | undefined>) => {
    for (;; await sleep(POLL_MS)) {
      const value = await attempt();
      if (value) return value;
      if (complaint !== undefined) throw new HindcastError(`The kernel stopped: ${complaint}`);
    }
  };
  const listen = async (port: number, type: "DEALER" | "SUB", hear: (message: KernelMessage) => void) => {
    const socket = await until(() => openSocket(port, type).catch(() => undefined));
    cleanup.defer(socket.close);
    // A connection ends only with the kernel, and `until` says why that stopped.
    Array.fromAsync(socket.messages, (frames) => hear(decoded(frames))).catch(() => {});
    return socket;
  };

  const replies = new Map<string, KernelMessage>();
  const idle = new Set<string>();
  let lastHeard = 0;
  await listen(ports.iopub_port, "SUB", (message) => {
    lastHeard = performance.now();
    if (message.content.execution_state === "idle") idle.add(message.request);
    onMessage(message);
  });
  const shell = await listen(ports.shell_port, "DEALER", (reply) => replies.set(reply.request, reply));
  // What is published before the subscription takes hold is lost, so ask until an answer is heard.
  await until(() => {
    shell.send(encoded(key, crypto.randomUUID(), "kernel_info_request", {}));
    return lastHeard;
  });

  const running = cleanup.move();
  return {
    async execute(request, code, signal) {
      const options = { silent: false, store_history: true, user_expressions: {}, allow_stdin: false };
      shell.send(encoded(key, request, "execute_request", { code, ...options }));
      const reply = await until(() => {
        signal.throwIfAborted();
        return idle.has(request) ? replies.get(request) : undefined;
      });
      const finished = performance.now();
      await until(() =>
        performance.now() - lastHeard > SILENCE_MS || performance.now() - finished > 10 * SILENCE_MS
      );
      return reply.content;
    },
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}
