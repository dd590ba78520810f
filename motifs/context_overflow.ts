import type { Motif } from "../lib/model/motif.ts";
import { quote } from "../lib/signals/evidence.ts";
import { anyOf } from "../lib/signals/text.ts";

const OVERFLOW = anyOf(
  "i",
  /context[_ ]?(?:length|window)[_ ]?exceeded|maximum (?:context|prompt) length|(?:prompt|input) is too long/,
  /exceeds? (?:the )?(?:model's )?(?:available |maximum )?context (?:window|length|limit|size)|input token count .{0,30}exceeds/,
);

export const contextOverflow: Motif = {
  name: "context-overflow",
  description: "A request is refused because it no longer fits the model's context",
  severity: "error",
  advice: "Cap the size of tool results, and summarise or drop old turns before the limit is reached.",
  detect({ role, error, stopReason, text }) {
    // Harnesses without a field for errors put the provider's message in the place of a reply or a result.
    const isNotice = role !== "user" && role !== "system" && text.length < 600 &&
      /^\W{0,3}(?:[\w. ]{0,40}Error\b|prompt is too long)/i.test(text);
    if (!isNotice && error === undefined && stopReason === undefined) return false;
    const ofModel = role !== "tool" && error !== undefined ? [error, text] : [stopReason];
    const said = (isNotice ? [text, ...ofModel] : ofModel).find((each) =>
      each && OVERFLOW.test(each.slice(0, 600))
    );
    return said !== undefined && quote(said);
  },
};
