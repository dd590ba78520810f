// The Spark application: `spark-submit` with the launcher, which is spoken to in lines on a loopback socket.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { codeOf, HindcastError } from "../model/error.ts";
import script from "./launcher.embedded.json" with { type: "json" };

const KEPT_OUTPUT = 8000;
const SHOWN_LINES = 6;

export interface Launcher {
  send(line: string): Promise<void>;
  /** Rejects if Spark has ended. */
  receive(): Promise<string>;
}

/** Java's stack frames and Spark's chatter would hide the cause. */
export function causeIn(output: string): string {
  const lines = output.split("\n").filter((line) =>
    /^\S/.test(line) && !/ (INFO|WARN) |^(WARNING|Traceback|Using Spark|Setting default|To adjust)/.test(line)
  );
  return [...new Set(lines)].slice(-SHOWN_LINES).join("\n");
}

/** Spark stops when `signal` aborts, or when this process ends. `onEnd` is called once it has. */
export async function launch(
  master: string,
  folder: string,
  signal: AbortSignal,
  onEnd: () => void,
): Promise<Launcher> {
  const path = join(folder, "hindcast_launcher.py");
  writeFileSync(path, script.join("\n"));
  const token = crypto.randomUUID();
  const connected = Promise.withResolvers<[Socket, AsyncIterator<string>]>();
  const server = createServer(async (socket) => {
    const lines = createInterface({ input: socket }).on("error", () => {})[Symbol.asyncIterator]();
    // Any user of this machine can connect, and tasks hold credentials.
    if ((await lines.next().catch(() => {}))?.value === token) connected.resolve([socket, lines]);
    else socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const { SPARK_HOME } = process.env;
  const name = process.platform === "win32" ? "spark-submit.cmd" : "spark-submit";
  const child = spawn(SPARK_HOME ? join(SPARK_HOME, "bin", name) : name, [
    ...["--master", master, "--deploy-mode", "client", "--name", "hindcast"],
    // The limit is on the sum of all answers, which are not kept.
    ...["--conf", "spark.driver.maxResultSize=0"],
    path,
    String((server.address() as AddressInfo).port),
  ], { env: { ...process.env, HINDCAST_LAUNCHER_TOKEN: token }, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => output = (output + text).slice(-KEPT_OUTPUT));
  }
  const ending = once(child, "close").then(
    () => new HindcastError(`Spark ended before the work was done:\n${causeIn(output)}`),
    (error) =>
      new HindcastError(
        codeOf(error) === "ENOENT"
          ? `--spark needs ${name}, on the PATH or in $SPARK_HOME/bin. "pip install pyspark" has it, and needs Java.`
          : `${name} did not start: ${error.message}`,
      ),
  ).finally(onEnd);
  ending.then(connected.reject);

  const [socket, lines] = await connected.promise.finally(() => server.close());
  if (signal.aborted) socket.destroy();
  signal.addEventListener("abort", () => socket.destroy());
  return {
    send: (line) => new Promise((resolve) => socket.write(`${line}\n`, () => resolve())),
    async receive() {
      const line = await lines.next().catch(() => {});
      if (line?.done === false) return line.value;
      throw await ending;
    },
  };
}
