import { HindcastError } from "../../../model/error.ts";
import { stepAt } from "../../../model/steps.ts";
import type { CapturedCall, Step, Trajectory } from "../../../model/trajectory.ts";
import { responseOf, type StoredCall, type StoredEnd } from "../../../store/run_file/reader.ts";
import { restoreText } from "../../../store/run_file/restore.ts";
import type { WireResponse } from "../../../wire/reply.ts";

/** A recorded call, from a run file or a tensile log. The latter may lack its times. */
export interface WholeCall extends Omit<StoredCall, "kind" | "start" | "close"> {
  start?: number;
  close?: Partial<StoredEnd>;
}

/**
 * An entry of `Trajectory.exchanges`: plain JSON, so that it survives any copy of its run. Requests stay patches, each
 * against the step `base`, since whole ones would grow with the square of a run's length.
 */
export interface PackedExchange extends Omit<WholeCall, "id" | "url"> {
  continues?: number;
}

/** What crossed the wire for a captured step. */
export interface Exchange extends Pick<StoredCall, "method" | "headers" | "via" | "hints"> {
  call: CapturedCall;
  requestBody(): string;
  /** The request as the agent sent it, where a live fix changed it. */
  original?(): { url: string; body: string };
  /** Nothing while the call is unfinished. */
  response(): (WireResponse & { headers: Record<string, string> }) | undefined;
  /** The reply that the request continues by id alone, so that the provider holds what came before. */
  continues?: Step;
}

function whyNoExchange(run: Trajectory, { index, thread, role, call }: Step): string {
  if (call) return "this copy of the run was saved without its requests; load it again from its run file";
  const next = run.steps.find((later) => later.index > index && later.thread === thread && later.call);
  return next
    ? `it is no captured reply, but the next one is step ${next.index}`
    : `only the replies of a captured run have one, and this is a ${role} step of a ${run.format} log`;
}

/** The exchange of a step, or an error that says why it has none. */
export function exchangeAt(run: Trajectory, index: number): Exchange {
  const step = stepAt(run, index);
  const { call } = step;
  const exchanges = (run.exchanges ?? {}) as Record<number, PackedExchange>;
  if (!call || !exchanges[index]) {
    throw new HindcastError(
      `Step ${index} of run ${run.id} has no recorded request: ${whyNoExchange(run, step)}.`,
    );
  }
  const { original, originalUrl = call.url, close, continues, ...sent } = exchanges[index];
  const textOf = (side: "request" | "original") => {
    const patch = exchanges[index][side];
    if (patch) return restoreText(patch, (base) => exchanges[base][side]!);
    throw new HindcastError(`Run ${run.id}: this request is lost with a damaged line.`);
  };
  return {
    ...sent,
    call,
    requestBody: () => textOf("request"),
    original: original && (() => ({ url: originalUrl, body: textOf("original") })),
    response: () => close && responseOf(close),
    continues: continues === undefined ? undefined : run.steps[continues],
  };
}
