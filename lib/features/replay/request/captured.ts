// A captured step is replayed from its own request, made to stand alone.

import { type Exchange, exchangeAt } from "../../../load/formats/hindcast/exchange.ts";
import type { JsonObject } from "../../../model/json.ts";
import type { Step } from "../../../model/trajectory.ts";
import { withBody } from "../../../wire/edit.ts";
import { decodeBody } from "../../../wire/events.ts";
import { type EditableRequest, parseRequest } from "../../../wire/request.ts";
import { NotReplayable, type Site, type StepRequest } from "./replayable.ts";

type Recorded = { exchange: Exchange; request: EditableRequest };

function recordedAt(site: Site, step: Step): Recorded {
  const exchange = exchangeAt(site.run, step.index);
  const url = exchange.call.url.replace(/^ws/, "http");
  const request = parseRequest({ url, body: exchange.requestBody() });
  if (request) return { exchange, request };
  throw new NotReplayable(site, `the request of step ${step.index} is in no dialect that Hindcast reads`);
}

/** A reply's items, to be sent back without the provider's copy of them. */
function outputOf({ exchange, request }: Recorded): JsonObject[] {
  const decoded = decodeBody(exchange.response()?.body ?? "");
  const reply = "document" in decoded ? decoded.document : request.dialect.assemble(decoded.events);
  return request.dialect.replyItems?.(reply) ?? [];
}

/** Stored responses expire, and a call that names a stored conversation would add to it. */
function withWholeInput(site: Site, recorded: Recorded, notes: string[]): EditableRequest {
  const { dialect, body } = recorded.request;
  const { previous, conversation } = dialect.stored?.(body) ?? {};
  if (!dialect.unstored || (!previous && !conversation && !body.thread)) return recorded.request;
  const parts = [dialect.items(body)];
  const earlier: JsonObject[] = [];
  let first = recorded;
  while (first.exchange.continues) {
    first = recordedAt(site, first.exchange.continues);
    earlier.unshift(first.request.body);
    parts.push(outputOf(first), dialect.items(first.request.body));
  }
  const outside = dialect.stored?.(first.request.body).previous;
  if (outside) {
    throw new NotReplayable(site, `it continues the stored response ${outside}, which was not recorded`);
  }
  if (conversation) {
    notes.push(
      "The stored conversation was rebuilt from the recording, so that replays do not add to it. " +
        "Anything that it held before the recording began is missing.",
    );
  } else if (previous) {
    const field = body.thread ? "previous_message_id" : "previous_response_id";
    notes.push(`The input was rebuilt from the recorded chain of responses, in place of ${field}.`);
  }
  return withBody(
    recorded.request,
    dialect.unstored(dialect.withItems(body, parts.reverse().flat()), earlier),
  );
}

export function capturedRequest(site: Site): StepRequest {
  const recorded = recordedAt(site, site.step);
  const notes: string[] = [];
  let request = withWholeInput(site, recorded, notes);
  // A background response comes back queued, with nothing to read.
  if (request.body.background) request = withBody(request, { ...request.body, background: undefined });
  if (recorded.exchange.method !== "WS") return { request, headers: recorded.exchange.headers, notes };
  const overHttp = withBody(request, { ...request.body, type: undefined, generate: undefined, stream: true });
  return { request: overHttp, headers: {}, notes };
}
