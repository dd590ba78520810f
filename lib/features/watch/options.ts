import * as z from "zod";
import { HindcastError } from "../../model/error.ts";
import type { MotifOptions, MotifSource } from "../../motif/open_motifs.ts";
import { type Runs, someRuns } from "../common/load_options.ts";
import { judgeOptions, motifs } from "../common/motif_options.ts";
import { callback, flag, grouped, oneOrMany, repeated, toggle } from "../common/options.ts";
import { retentionFlags, type RetentionOptions } from "../prune/limits.ts";
import { type CaptureOptions, captureOptions } from "../record/options.ts";
import type { Alert } from "./types.ts";

/** Options of {@link watch}. `split` defaults to `thread`. */
export interface WatchOptions
  extends
    CaptureOptions,
    RetentionOptions,
    Pick<MotifOptions, "judge" | "baseUrl" | "apiKey" | "maxCalls" | "maxCost" | "approveAddress"> {
  /** The motifs to look for. Defaults to those of the project, which include its saved causes. */
  motifs?: MotifSource | readonly MotifSource[];
  /** Where each alert is posted, as JSON that Slack's incoming webhooks accept. */
  webhook?: string;
  /** The names of motifs whose every hit is an alert. */
  alertOn?: string | readonly string[];
  /** Lets alerts quote runs: a hit's evidence, and an outcome's reason. */
  alertText?: boolean;
  /** Runs that show what is usual. By default that is learned from the runs as they come. */
  baseline?: Runs;
  /** The usual share of runs, from 0 to 1, for `failures`, `errors` or by a motif's name. */
  rates?: Record<string, number>;
  /** Forgets the baseline and the incidents that an earlier start has left. */
  reset?: boolean;
  /** Hears each alert. The default gives its text to `onNote`. */
  onAlert?: (alert: Alert) => void;
}

function parseRate(text: string, earlier?: Record<string, number>): Record<string, number> {
  const [, name, amount, percent] = /^([^=]+)= *(\d*\.?\d+) *(%?)$/.exec(text.trim()) ?? [];
  const rate = Number(amount) / (percent ? 100 : 1);
  if (!(rate <= 1)) {
    throw new HindcastError("Write it as <name>=<share>, such as failures=2% or failures=0.02.");
  }
  return { ...earlier, [name.trim()]: rate };
}

const judging = judgeOptions.pick({
  judge: true,
  baseUrl: true,
  apiKey: true,
  maxCalls: true,
  maxCost: true,
  approveAddress: true,
});

export const watchOptions = captureOptions.extend({
  motifs,
  ...grouped("Alerts", {
    webhook: flag(
      { usage: "<url>", env: "HINDCAST_WEBHOOK" },
      "post each alert here, in a form that Slack accepts",
    ),
    alertOn: repeated("<motif>", "also alert on every hit of this motif", oneOrMany(z.string())),
    alertText: toggle("let alerts quote the evidence from runs"),
    baseline: flag("<runs>", "runs that show what is usual (default: learn it as runs come)", someRuns),
    rates: flag(
      { usage: "--rate <name=share>", parse: parseRate, repeats: true },
      "the usual rate of failures, errors or a motif, such as failures=2%",
      z.record(z.string(), z.number().min(0).max(1)),
    ),
    reset: toggle("forget the baseline and the incidents of earlier starts"),
  }),
  ...retentionFlags,
  ...judging.shape,
  onAlert: callback<(alert: Alert) => void>(),
});
