import type { LoadOptions, Runs } from "../../features/common/load_options.ts";
import { HindcastError } from "../../model/error.ts";
import { inCall } from "../../store/project.ts";
import { Library } from "./library.ts";
import { handle } from "./routes.ts";
import { ServedRuns } from "./served_runs.ts";

const USUAL_PORT = 4747;

export interface Ui extends AsyncDisposable {
  url: string;
  runs: number;
}

/** Serves the given runs on loopback. With no `port` it takes the usual one, or any if that is taken. */
export async function serveUi(
  source: Runs,
  { port, onProgress, ...options }: LoadOptions & { port?: number },
): Promise<Ui> {
  const library = await Library.of(source, { ...options, onProgress });
  const call = inCall({ cwd: options.cwd });
  using set = await library.open({ ...call, onProgress });
  await new ServedRuns(library, set, call).hitCounts();
  const listen = (port: number) =>
    Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, (request) => handle(request, library));
  let server: Deno.HttpServer<Deno.NetAddr>;
  try {
    server = listen(port ?? USUAL_PORT);
  } catch (error) {
    if (!(error instanceof Deno.errors.AddrInUse)) throw error;
    if (port !== undefined) {
      throw new HindcastError(`Port ${port} is in use. Choose another, or leave out --port.`);
    }
    server = listen(0);
  }
  return {
    url: `http://127.0.0.1:${server.addr.port}/`,
    runs: set.members.length,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}
