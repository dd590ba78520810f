import { exchangeAt } from "../../load/formats/hindcast/exchange.ts";
import type { Trajectory } from "../../model/trajectory.ts";

/** A request as the agent sent it. */
export interface RecordedRequest {
  /** Where it went. */
  url: string;
  /** Its exact text, but for secrets, which are placeholders. */
  body: string;
}

/**
 * The request that a captured reply answers.
 *
 * @example
 * ```ts
 * import { loadTrajectory, openRecorder, requestAt } from "@hindcast/toolkit";
 *
 * const scripted = () => Response.json({ choices: [{ message: { content: "Hello." } }] });
 * const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, scripted);
 * const recorder = await openRecorder();
 * const body = JSON.stringify({ model: "scripted", messages: [{ role: "user", content: "Hi" }] });
 * const url = `http://127.0.0.1:${server.addr.port}/v1/chat/completions`;
 * await (await recorder.fetch(url, { method: "POST", body })).text();
 * await recorder.close();
 * await server.shutdown();
 *
 * console.log(requestAt(await loadTrajectory("last"), 1).body === body); // true
 * ```
 */
export function requestAt(run: Trajectory, step: number): RecordedRequest {
  const { call, requestBody } = exchangeAt(run, step);
  return { url: call.url, body: requestBody() };
}
