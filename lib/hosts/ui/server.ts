import { randomBytes } from "node:crypto";
import process from "node:process";
import type { LoadOptions, Runs } from "../../features/common/load_options.ts";
import { HindcastError } from "../../model/error.ts";
import { appOf } from "./app.ts";
import { Library } from "./library/library.ts";
import { sourceOf } from "./library/source.ts";
import { warmUp } from "./warm_up.ts";

const USUAL_PORT = 4747;

export interface Ui extends AsyncDisposable {
  /** With the token in it. */
  url: string;
  token: string;
  runs: number;
}

function listen(port: number | undefined, handler: Deno.ServeHandler): Deno.HttpServer<Deno.NetAddr> {
  try {
    return Deno.serve({ hostname: "127.0.0.1", port: port ?? USUAL_PORT, onListen() {} }, handler);
  } catch (error) {
    if (!(error instanceof Deno.errors.AddrInUse)) throw error;
    if (port === undefined) return listen(0, handler);
    throw new HindcastError(`Port ${port} is in use. Choose another, or leave out --port.`);
  }
}

/** Serves the given runs on loopback. With no `port` it takes the usual one, or any if that is taken. */
export async function serveUi(
  runs: Runs,
  { port, ...options }: LoadOptions & { port?: number },
): Promise<Ui> {
  await using stack = new AsyncDisposableStack();
  const library = stack.use(
    await Library.open(await sourceOf(runs, options), { onProgress: options.onProgress }),
  );
  await warmUp(library);
  const token = process.env.HINDCAST_UI_TOKEN || randomBytes(24).toString("hex");
  const closing = new AbortController();
  const app = appOf(library, token, closing.signal);
  const server = stack.use(listen(port, (request) => app.fetch(request)));
  stack.defer(() => closing.abort());
  const held = stack.move();
  return {
    url: `http://127.0.0.1:${server.addr.port}/?token=${encodeURIComponent(token)}`,
    token,
    runs: library.latest.set.members.length,
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}
