import { projectRedactor } from "../../load/project.ts";
import { HindcastError } from "../../model/error.ts";
import type { MotifSource } from "../../motif/open_motifs.ts";
import { cleanLine } from "../../render/clean.ts";
import type { ProjectOptions } from "../../store/project.ts";
import type { Runs } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import { diffDecisions, type DiffOptions } from "../diff/diff.ts";
import { diffReport } from "../diff/gate.ts";
import type { Baseline } from "../diff/side.ts";
import { type CiReport, firstLines } from "../gate/report.ts";
import { allow, failOn, scanReport } from "../scan/gate.ts";
import { scanMotif, type ScanOptions, scanOptions } from "../scan/scan.ts";
import { traceReport } from "../trace/gate.ts";
import { trace, type TraceOptions, traceOptions } from "../trace/trace.ts";
import type { GateOptions } from "./ci.ts";

const MOST_EVIDENCE = 10;

async function assertPasses({ status, verdict, cases }: CiReport, options: ProjectOptions): Promise<void> {
  if (status === "passed") return;
  const lines = cases.filter(({ status }) => status === "failed").flatMap(({ name, message, evidence }) => [
    `  ${name}: ${message}`,
    ...firstLines(evidence, MOST_EVIDENCE).map((line) => `    ${line}`),
  ]);
  const [{ AssertionError }, redact] = await Promise.all([import("node:assert"), projectRedactor(options)]);
  const message = [verdict, ...lines].map((line) => cleanLine(line, { redact })).join("\n");
  throw status === "error" ? new HindcastError(message) : new AssertionError({ message });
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
  options: ScanOptions & Pick<GateOptions, "failOn" | "allow"> = {},
): Promise<void> {
  const { failOn: floor, allow: share, ...scanning } = checkOptions(
    options,
    scanOptions.extend({ failOn, allow }),
  );
  const scan = await scanMotif(runs, motifs, scanning);
  await assertPasses(scanReport(scan, floor ?? (motifs ? "note" : "error"), share), scanning);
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
  options = checkOptions(options, traceOptions.omit({ analyze: true, maxNodes: true }));
  await assertPasses(traceReport(await trace(runs, { ...options, maxNodes: 0 })), options);
}

/**
 * Fails, with the evidence, on a regression, or on a material change between two traces of recorded
 * decisions. It is the gate of `diff --fail`. `before` can be a baseline.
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
  before: Runs | Baseline,
  after: Runs,
  options: DiffOptions = {},
): Promise<void> {
  await assertPasses(diffReport(await diffDecisions(before, after, options)), { ...options });
}

/**
 * Fails, with the evidence, on any material change. It is the gate of `diff --strict`.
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
  before: Runs | Baseline,
  after: Runs,
  options: DiffOptions = {},
): Promise<void> {
  await assertPasses(diffReport(await diffDecisions(before, after, options), true), { ...options });
}
