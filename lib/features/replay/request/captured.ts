// A captured step is replayed from its own request, made to stand alone.

import { type Exchange, exchangeAt } from "../../../load/formats/hindcast/exchange.ts";
import { asObjects, type JsonObject } from "../../../model/json.ts";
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
  const items = asObjects(reply.output);
  if (items.every((item) => item.type !== "reasoning" || item.encrypted_content)) return items;
  // Reasoning without its content is a reference that expires too, and an item's id would ask for it.
  const kept = items.filter((item) => item.type === "message" || item.call_id);
  return kept.map((item) => ({ ...item, id: undefined }));
}

/** Stored responses expire, and a call that names a stored conversation would add to it. */
function withWholeInput(site: Site, recorded: Recorded, notes: string[]): EditableRequest {
  const { dialect, body } = recorded.request;
  const { previous, conversation } = dialect.stored?.(body) ?? {};
  if (!previous && !conversation) return recorded.request;
  const parts = [dialect.items(body)];
  let first = recorded;
  while (first.exchange.continues) {
    first = recordedAt(site, first.exchange.continues);
    parts.push(outputOf(first), dialect.items(first.request.body));
  }
  const outside = dialect.stored?.(first.request.body).previous;
  if (outside) {
    throw new NotReplayable(site, `it continues the stored response ${outside}, which was not recorded`);
  }
  notes.push(
    conversation
      ? "The stored conversation was rebuilt from the recording, so that replays do not add to it. " +
        "Anything that it held before the recording began is missing."
      : "The input was rebuilt from the recorded chain of responses, in place of previous_response_id.",
  );
  const whole = dialect.withItems(body, parts.reverse().flat());
  return withBody(recorded.request, { ...whole, previous_response_id: undefined, conversation: undefined });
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
