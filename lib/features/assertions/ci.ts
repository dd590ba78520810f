import * as z from "zod";
import { projectRedactor } from "../../load/project.ts";
import { HindcastError } from "../../model/error.ts";
import type { Severity } from "../../model/motif.ts";
import type { ScanResult } from "../../motif/summary.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { projectOptions } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import { diffReport } from "../diff/gate.ts";
import type { Diff } from "../diff/types.ts";
import { junitOf } from "../gate/junit.ts";
import { markdownOf } from "../gate/markdown.ts";
import type { CiReport } from "../gate/report.ts";
import { allow, failOn, scanReport } from "../scan/gate.ts";
import { suiteReport } from "../suite/gate.ts";
import type { SuiteResult } from "../suite/result.ts";
import { traceReport } from "../trace/gate.ts";
import type { TraceResult } from "../trace/traced_run.ts";

/** A result that can gate a build. */
export type GatedResult = ScanResult | TraceResult | Diff | SuiteResult;

/** What counts as a failure. */
export interface GateOptions extends ProjectOptions {
  /** For a scan, the least severity that fails. Defaults to `error`. */
  failOn?: Severity;
  /** For a scan, the share of runs that may have such a hit, from 0 to 1. Defaults to none. */
  allow?: number;
  /** For a diff, whether any material change fails. */
  strict?: boolean;
}

const gateOptions = projectOptions.extend({ failOn, allow, strict: z.boolean().optional() });

function reportOf(result: GatedResult, options: GateOptions): CiReport {
  if (result?.kind === "scan") return scanReport(result, options.failOn, options.allow);
  if (result?.kind === "trace") return traceReport(result);
  if (result?.kind === "run-diff" || result?.kind === "set-diff") return diffReport(result, options.strict);
  if (result?.kind === "suite") return suiteReport(result);
  throw new HindcastError("Only a scan, a trace, a diff or a suite's result can gate a build.");
}

/**
 * A scan, a trace, a diff or a suite's result as JUnit XML, with a test case for each motif, measure or task.
 * Secrets are removed.
 *
 * @example
 * ```ts
 * import { scanMotif, toJunit } from "@hindcast/toolkit";
 *
 * const scan = await scanMotif([{ role: "user", content: "Hi." }, { role: "assistant", content: "Hello." }]);
 * await Deno.writeTextFile("hindcast.xml", await toJunit(scan));
 * ```
 */
export async function toJunit(result: GatedResult, options: GateOptions = {}): Promise<string> {
  options = checkOptions(options, gateOptions);
  return junitOf(reportOf(result, options), { redact: await projectRedactor(options) });
}

/**
 * A scan, a trace, a diff or a suite's result as a Markdown summary for a pull request. A run's text stays text
 * in it, and secrets are removed.
 *
 * @example
 * ```ts
 * import { scanMotif, toMarkdown } from "@hindcast/toolkit";
 *
 * const scan = await scanMotif([{ role: "user", content: "Hi." }, { role: "assistant", content: "Hello." }]);
 * console.log(await toMarkdown(scan));
 * ```
 */
export async function toMarkdown(result: GatedResult, options: GateOptions = {}): Promise<string> {
  options = checkOptions(options, gateOptions);
  return markdownOf(reportOf(result, options), { redact: await projectRedactor(options) });
}
