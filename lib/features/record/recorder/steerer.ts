import { Buffer } from "node:buffer";
import { messageOf } from "../../../model/error.ts";
import type { RecorderHints } from "../live/recorder_hints.ts";
import type { Steering } from "../proxy/proxied_request.ts";
import type { SentRequest } from "../exchange.ts";
import type { RecorderOptions } from "./types.ts";

export interface Steerer {
  /** Never rejects: where steering fails, the call goes as it is. */
  steer(sent: SentRequest & { body: string | Uint8Array }): Promise<Steering>;
  close(): Promise<void>;
}

/** Nothing unless there are hints or fixes, whose support only then loads. */
export function steererFor(options: RecorderOptions, tell: (message: string) => void): Steerer | undefined {
  if ([options.hints ?? [], options.fixes ?? []].flat().length === 0) return undefined;
  const giveUp = (error: unknown) =>
    void tell(`No hint is applied, and the agent goes on: ${messageOf(error)}`);
  let opening: Promise<RecorderHints | undefined> | undefined;
  return {
    async steer({ method, url, headers, body, agent }) {
      opening ??= import("../live/recorder_hints.ts")
        .then(({ openRecorderHints }) => openRecorderHints(options, tell)).catch(giveUp);
      const held = {
        method,
        url,
        headers,
        body: () => typeof body === "string" ? Buffer.from(body) : body,
        labels: { agent },
      };
      return await (await opening)?.steer(held).catch(giveUp) ?? {};
    },
    async close() {
      const opened = opening;
      opening = Promise.resolve(undefined);
      await (await opened)?.close();
    },
  };
}
