/**
 * The signals that the bundled motifs are built from: what a call does, whether it failed, and what a reply
 * claims. They work across formats and tool names. A motif, hint or fix file can import them too.
 *
 * @example
 * ```ts
 * import { scanMotif } from "@hindcast/toolkit";
 * import { actionOf } from "@hindcast/toolkit/signals";
 *
 * const call = { id: "1", function: { name: "bash", arguments: '{"command": "echo A=1 > .env"}' } };
 * const { hits } = await scanMotif([{ role: "assistant", tool_calls: [call] }], {
 *   name: "writes-env",
 *   description: "Writes the .env file",
 *   detect: (step) => step.toolCalls.some((call) => actionOf(call).writes.includes(".env")),
 * });
 * console.log(hits.length); // 1
 * ```
 *
 * @module
 */

export type * from "./lib/model/motif.ts";
export type * from "./lib/model/trajectory.ts";
export * from "./lib/signals/mod.ts";
