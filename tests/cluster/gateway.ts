import { once } from "node:events";
import { createServer, request } from "node:http";

/**
 * Stands before a store, and notes which objects are read. Its `before(key, response)` may delay a read, or answer it
 * and give true.
 */
export async function startGateway(store) {
  const gateway = { reads: [], before: undefined };
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const key = method === "GET" && !url.includes("list-type=") &&
      decodeURIComponent(url.split("?")[0]).slice("/traces/".length);
    if (key) gateway.reads.push(key);
    if (key && await gateway.before?.(key, response)) return;
    const { hostname, port } = new URL(store);
    const onward = request({ hostname, port, path: url, method, headers }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    incoming.pipe(onward.on("error", () => response.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(gateway, {
    endpoint: `http://127.0.0.1:${server.address().port}`,
    [Symbol.dispose]() {
      server.closeAllConnections();
      server.close();
    },
  });
}

export function answerWithFault(response, status, code) {
  response.writeHead(status).end(`<Error><Code>${code}</Code><Message>As the test asked.</Message></Error>`);
  return true;
}
