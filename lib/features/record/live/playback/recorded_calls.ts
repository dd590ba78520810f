// The calls of a recorded run, indexed to be found by what they asked.

import { hash } from "node:crypto";
import { type Exchange, exchangeAt } from "../../../../load/formats/hindcast/exchange.ts";
import { HindcastError } from "../../../../model/error.ts";
import { asObject, parseIfJson } from "../../../../model/json.ts";
import type { Step, Trajectory } from "../../../../model/trajectory.ts";
import { isSecretName } from "../../../../redact/variables.ts";
import type { WireRequest } from "../../../../wire/dialect.ts";
import { pathOf, recognise } from "../../../../wire/dialects.ts";
import { isResponsesSocket } from "../../routes.ts";

/** A request, as playback compares it. */
export interface ComparedRequest {
  /** Its API, without the host or the gateway's own prefix, which playback has no need of. */
  endpoint: string;
  /** Only requests of one shape can match. */
  shape: string;
  digest: string;
  /** Its JSON, or else its text. */
  body: unknown;
  isModelCall: boolean;
  isStoredConversation: boolean;
}

export interface RecordedCall extends Omit<ComparedRequest, "body"> {
  step: Step;
  exchange: Exchange;
  /** As the agent sent it. */
  request(): WireRequest;
}

export function isSocketTurn({ exchange }: RecordedCall): boolean {
  return exchange.method === "WS";
}

/** A client draws a new boundary for each upload. */
function withoutBoundary(text: string): string {
  const boundary = /^(--[^\r\n]{1,70})\r\ncontent-/i.exec(text)?.[1];
  return boundary ? text.replaceAll(boundary, "--") : text;
}

/** What two requests are compared by: the JSON, or else the text. */
export function comparedBody({ body }: WireRequest): unknown {
  return parseIfJson(withoutBoundary(body));
}

export function comparedRequest(
  method: string,
  request: WireRequest,
  body = comparedBody(request),
): ComparedRequest {
  const { url, body: text } = request;
  const json = asObject(body);
  const dialect = recognise(url, json);
  const path = pathOf(url);
  const query = new URL(url).search.slice(1).split("&").filter((field) =>
    field && !isSecretName(field.split("=")[0])
  );
  const endpoint = dialect
    ? [dialect.name, dialect.modelInUrl?.exec(url)?.[0], path.split(/[/:]/).at(-1)].filter(Boolean).join(" ")
    : [method, path.replace(/^.*\/v\d\w*(?=\/)/, ""), ...query].join(" ");
  return {
    endpoint,
    shape: `${endpoint} ${dialect?.items(json).length}`,
    digest: hash("sha1", text),
    body,
    isModelCall: dialect !== undefined,
    isStoredConversation: dialect?.stored?.(json).conversation !== undefined,
  };
}

/** Requests are not kept, since together they grow with the square of a run's length. */
export function recordedCallsOf(run: Trajectory): RecordedCall[] {
  const recordedCalls = run.steps.filter(({ call }) => call).map((step) => {
    const exchange = exchangeAt(run, step.index);
    if (exchange.method === "WS" && !isResponsesSocket(exchange.call.url)) {
      throw new HindcastError(
        `Run ${run.id} used a WebSocket of an API other than OpenAI's Responses, which cannot be played back. ` +
          "Record it again with --max-calls, which keeps an agent on HTTP.",
      );
    }
    const request = exchange.original ?? (() => ({ url: exchange.call.url, body: exchange.requestBody() }));
    const { body: _unkept, ...asked } = comparedRequest(exchange.method, request());
    return { ...asked, step, exchange, request };
  });
  if (recordedCalls.length > 0) return recordedCalls;
  const what = run.format === "hindcast" ? "It holds no calls" : `It is a ${run.format} log`;
  throw new HindcastError(`Run ${run.id} cannot be played back. ${what}; record one with "hindcast run".`);
}
