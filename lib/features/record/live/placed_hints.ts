// The agent never sees a hint, and so leaves it out of its next request. Each is put back where it was, or the
// provider's cache would break there, and thinking that was signed over the hint would be refused.

import { withBody } from "../../../wire/edit.ts";
import { type EditableRequest, modelOf, type ModelRequest } from "../../../wire/request.ts";
import { findMark, type Mark } from "./marks.ts";

export interface PlacedHint extends Mark {
  name: string;
  text: string;
}

/** The hints whose places the request still holds, at their present positions. */
export function stillPlaced(request: ModelRequest, hints: PlacedHint[]): PlacedHint[] {
  return hints.flatMap((hint) => {
    const position = findMark(request, hint, Infinity);
    return position === undefined ? [] : { ...hint, position };
  }).sort((a, b) => a.position - b.position);
}

/** `hints` are in order, and `shift` is how many entries a fix has put in front of the conversation. */
export function withPlacedHints(request: EditableRequest, hints: PlacedHint[], shift = 0): EditableRequest {
  if (hints.length === 0) return request;
  const { dialect, body } = request;
  const items = dialect.items(body);
  const stretches: unknown[][] = [];
  let from = 0;
  for (const [position, here] of Map.groupBy(hints, ({ position }) => position + shift)) {
    const stretch = items.slice(from, from = position);
    stretches.push(
      here.reduce((stretch, { text }) => dialect.addHint(stretch, text, modelOf(request)), stretch),
    );
  }
  return withBody(request, dialect.withItems(body, [...stretches.flat(), ...items.slice(from)]));
}
