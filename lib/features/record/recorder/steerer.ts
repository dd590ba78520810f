import { Buffer } from "node:buffer";
import process from "node:process";
import { messageOf } from "../../../model/error.ts";
import type { SentRequest } from "../exchange.ts";
import type { Steering } from "../proxy/proxied_request.ts";
import type { RecorderOptions } from "./types.ts";

/** Applies hints and fixes to a recorder's calls. */
export interface Steerer {
  /** Never rejects: where steering fails, the call goes as it is. */
  steer(sent: SentRequest & { body: string | Uint8Array }): Promise<Steering>;
  close(): Promise<void>;
}

async function openFixes(options: RecorderOptions, onNote: (message: string) => void) {
  const { closeFixes, openLiveFixes } = await import("../live/open_fixes.ts");
  const { RequestRewriter } = await import("../live/request_rewriter.ts");
  const fixes = await openLiveFixes(options, onNote);
  const { steer } = new RequestRewriter({ fixes, variables: process.env, onNote });
  return { steer, close: () => closeFixes(fixes) };
}

/** Nothing unless there are hints or fixes, whose support only then loads. */
export function steererFor(options: RecorderOptions, tell: (message: string) => void): Steerer | undefined {
  if ([options.hints ?? [], options.fixes ?? []].flat().length === 0) return undefined;
  const giveUp = (error: unknown) =>
    void tell(`No hint is applied, and the agent goes on: ${messageOf(error)}`);
  let opening: Promise<Awaited<ReturnType<typeof openFixes>> | undefined> | undefined;
  return {
    async steer({ method, url, headers, body, agent }) {
      opening ??= openFixes(options, tell).catch(giveUp);
      const held = { method, url, headers, body: () => Buffer.from(body), labels: { agent } };
      return await (await opening)?.steer(held).catch(giveUp) ?? {};
    },
    async close() {
      const opened = opening;
      opening = Promise.resolve(undefined);
      await (await opened)?.close();
    },
  };
}
