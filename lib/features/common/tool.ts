// How a feature declares an MCP tool. `lib/hosts/mcp` serves it.

import * as z from "zod";
import { RECORDED } from "../../load/sources/schemes.ts";
import { HindcastError } from "../../model/error.ts";
import type { Skipped } from "../../model/result.ts";
import type { Redactor } from "../../redact/redact.ts";
import type { SendingOptions } from "../../send/sender.ts";
import { agentNamed, batchNamed } from "../../send/judge/names.ts";

/** About 4,000 tokens. */
export const PAGE_CHARACTERS = 16_000;
const SKIPPED_SHOWN = 10;

/** What paid work must be sent with, so that the server can count its calls. */
export type Metered = Required<Pick<SendingOptions, "maxCalls" | "fetch">>;

export interface ToolContext {
  redact: Redactor;
  signal: AbortSignal;
  /** The paid calls that the server may still make. */
  allowance: {
    left: number;
    spend<Result>(most: number | undefined, work: (metered: Metered) => Promise<Result>): Promise<Result>;
  };
  /** Turns a name that the agent gave into one that is safe to load. */
  source(name: string): Promise<string>;
}

export interface McpTool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  description: string;
  /** `spend` tools are offered only under a budget. */
  effect: "read" | "write" | "spend";
  /** Options of the function that it calls, picked from that function's schema, and its own arguments. */
  input: Input;
  /** Fields of the answer that it does not name are dropped, which keeps answers short. */
  output: Output;
  run(input: z.output<Input>, context: ToolContext): Promise<z.input<Output>>;
}

/** Only infers the types of `run` from the schemas beside it. */
export function tool<Input extends z.ZodObject, Output extends z.ZodObject>(
  declared: McpTool<Input, Output>,
): McpTool {
  return declared;
}

export const runInput = z.string().describe(
  "A path, path#id, a recorded run's id, last, or agents:last, claude:last, codex:last and so on, which never mean the conversation that is asking",
);
export const runsInput = z.string().describe(
  "A file, folder, glob or session; recorded: for the runs recorded here; agents: for every coding agent's logs of this project, or claude:, codex:, opencode: and so on for one's",
);
export const runsOrRecorded = runsInput.default(RECORDED);
export const offset = z.int().nonnegative().default(0).describe("The nextOffset of the page before");

export const intervalOutput = z.object({ value: z.number(), low: z.number(), high: z.number() });
export const paging = { total: z.int(), nextOffset: z.int().optional().describe("Absent on the last page") };
export const skippedOutput = z.array(z.string()).describe("The inputs that were left out, and why");

export function skippedLines(skipped: Skipped[]): string[] {
  const lines = skipped.slice(0, SKIPPED_SHOWN).map(({ source, reason }) => `${source}: ${reason}`);
  return skipped.length > SKIPPED_SHOWN ? [...lines, `and ${skipped.length - SKIPPED_SHOWN} more`] : lines;
}

/** As many rows from `offset` on as fit a page, and always one. */
export function page<Item, Row>(
  items: readonly Item[],
  offset: number,
  rowOf: (item: Item) => Row,
): [rows: Row[], paging: { total: number; nextOffset?: number }] {
  if (offset > items.length) {
    throw new HindcastError(`The offset ${offset} is past the end: there are ${items.length} rows.`);
  }
  const rows: Row[] = [];
  let next = offset;
  for (let size = 0; next < items.length && size < PAGE_CHARACTERS; next++) {
    rows.push(rowOf(items[next]));
    size += JSON.stringify(rows.at(-1)).length;
  }
  return [rows, { total: items.length, nextOffset: next < items.length ? next : undefined }];
}

/** A server's budget counts requests as they leave, so a client may name no judge that sends none. */
export const judgeInput = z.string().refine(
  (name) => !agentNamed(name.trim()) && !batchNamed(name.trim()),
  "only the user can name a coding agent or a batch as the judge, on the command line",
).default("offline").describe("offline, or a paid provider:model if the server has a budget");
