// Whether a user's message agrees to what the agent proposed.

import { anyOf } from "../../signals/text.ts";

const AGREES = anyOf(
  "iu",
  /(?<!\p{L})(?:y|yes|yeah|yep|yup|sure|ok|okay|confirm(?:ed)?|correct|proceed|approved?|agreed?|absolutely)(?!\p{L})/u,
  /go ahead|go for it|please do|do it|do that|(?:sounds|looks) (?:good|great|right|fine)|that(?:'s| is) (?:fine|right)|that works|let's/,
  /(?<!\p{L})(?:sí|sim|oui|ja|да|d'accord|adelante)(?!\p{L})|はい|是的|好的|确认|可以|네/u,
);
const DECLINES =
  /^\W*(?:(?:actually|oh|hmm|wait|sorry)\W+)?(?:no|nope|non|nein|não|нет|don't|do not|not yet|never ?mind|stop)(?!\p{L})(?! problem| worries)|^(?:いいえ|不)/iu;

export function agrees(message: string): boolean {
  const opening = message.slice(0, 600).replaceAll("’", "'");
  return AGREES.test(opening) && !DECLINES.test(opening);
}

export function asksSomething(reply: string): boolean {
  return /[?？]|please (?:confirm|provide|tell|specify|let me know)/i.test(reply.slice(-600));
}
