import type { TraceResult } from "../trace/traced_run.ts";
import type { Diff } from "../diff/types.ts";
import type { Severity } from "../../model/motif.ts";
import { checkedOptions } from "../../model/option_check.ts";
import type { ScanResult } from "../../motif/summary.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { GATE } from "../common/option_types.ts";
import { projectRedactor } from "../../load/project_redactor.ts";

/** A result that can gate a build. */
export type GatedResult = ScanResult | TraceResult | Diff;

/** What counts as a failure. */
export interface GateOptions extends ProjectOptions {
  /** For a scan, the least severity that fails. Defaults to `error`. */
  failOn?: Severity;
  /** For a diff, whether any material change fails. */
  strict?: boolean;
}

/**
 * A scan, a trace or a diff as JUnit XML, with a test case for each motif or measure. Secrets are removed.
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
  options = checkedOptions(options, GATE);
  const [{ reportOf }, { junitOf }] = await Promise.all([
    import("./report.ts"),
    import("./junit.ts"),
  ]);
  return junitOf(reportOf(result, options), { redact: await projectRedactor(options) });
}

/**
 * A scan, a trace or a diff as a Markdown summary for a pull request. A run's text stays text in it, and
 * secrets are removed.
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
  options = checkedOptions(options, GATE);
  const [{ reportOf }, { markdownOf }] = await Promise.all([
    import("./report.ts"),
    import("./markdown.ts"),
  ]);
  return markdownOf(reportOf(result, options), { redact: await projectRedactor(options) });
}
