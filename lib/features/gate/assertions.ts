import { HindcastError } from "../../model/error.ts";
import type { Runs } from "../load/load.ts";
import type { MotifSource } from "../../motif/open_motifs.ts";
import { scanMotif, type ScanOptions } from "../scan/scan.ts";
import { projectRedactor } from "../../load/project_redactor.ts";
import type { GatedResult, GateOptions } from "./ci.ts";
import { diffDecisions, type DiffOptions } from "../diff/diff.ts";
import { trace, type TraceOptions } from "../trace/trace.ts";

async function assertPasses(result: GatedResult, options: GateOptions): Promise<void> {
  const [{ reportOf }, { failureText }, { AssertionError }] = await Promise.all([
    import("./report.ts"),
    import("./text.ts"),
    import("node:assert"),
  ]);
  const report = reportOf(result, options);
  if (report.status === "passed") return;
  const message = failureText(report, { redact: await projectRedactor(options) });
  throw report.status === "error" ? new HindcastError(message) : new AssertionError({ message });
}

/**
 * Fails, with the evidence, if a motif of severity `error` fires in any of the runs. Motifs that are passed
 * in fail at any severity. It is the gate of `scan --fail`.
 *
 * @example
 * ```ts
 * import { assertNoMistakes } from "@hindcast/toolkit";
 *
 * await assertNoMistakes([{ role: "user", content: "Hi." }, { role: "assistant", content: "Hello." }]);
 * ```
 */
export async function assertNoMistakes(
  runs: Runs,
  motifs?: MotifSource | readonly MotifSource[],
  options: ScanOptions & Pick<GateOptions, "failOn"> = {},
): Promise<void> {
  const failOn = options.failOn ?? (motifs ? "note" : "error");
  await assertPasses(await scanMotif(runs, motifs, options), { ...options, failOn });
}

/**
 * Fails, with the evidence, on a loop, an oscillation, low confidence or a steep fall of confidence. It is the
 * gate of `trace --fail`.
 *
 * @example
 * ```ts
 * import { assertHealthyDecisions } from "@hindcast/toolkit";
 *
 * await assertHealthyDecisions([{ role: "user", content: "Hi." }, { role: "assistant", content: "Hello." }]);
 * ```
 */
export async function assertHealthyDecisions(
  runs: Runs,
  options: Omit<TraceOptions, "analyze" | "maxNodes"> = {},
): Promise<void> {
  await assertPasses(await trace(runs, { ...options, maxNodes: 0 }), options);
}

/**
 * Fails, with the evidence, on a regression, or on a material change between two traces of recorded
 * decisions. It is the gate of `trace diff --fail`. `before` can be a baseline.
 *
 * @example
 * ```ts
 * import { assertNoRegression } from "@hindcast/toolkit";
 *
 * const chat = [{ role: "user", content: "Hi." }, { role: "assistant", content: "Hello." }];
 * await assertNoRegression(chat, chat);
 * ```
 */
export async function assertNoRegression(
  before: Runs,
  after: Runs,
  options: DiffOptions = {},
): Promise<void> {
  await assertPasses(await diffDecisions(before, after, options), options);
}

/**
 * Fails, with the evidence, on any material change. It is the gate of `trace diff --strict`.
 *
 * @example
 * ```ts
 * import { assertSameDecisions } from "@hindcast/toolkit";
 *
 * const chat = [{ role: "user", content: "Hi." }, { role: "assistant", content: "Hello." }];
 * await assertSameDecisions(chat, chat);
 * ```
 */
export async function assertSameDecisions(
  before: Runs,
  after: Runs,
  options: DiffOptions = {},
): Promise<void> {
  await assertPasses(await diffDecisions(before, after, options), { ...options, strict: true });
}
