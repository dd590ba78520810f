import type { Metadata, Step } from "../../model/trajectory.ts";
import type { Ending } from "../declarative/types.ts";

const OUT_OF_TIME = /time(?:d)?[ _-]?out|time[ _-]?limit|deadline/i;
const AT_LIMIT = /limit|max[ _-]?(?:steps|turns|iterations)|too[ _-]many/i;
const CRASHED = /error|exception|crash|killed/i;

/** Where and why a run was ended by something other than its agent, if it was. */
export function abruptEnding(
  steps: readonly Step[],
  metadata: Readonly<Metadata> | undefined,
): { ending: Ending; step: number; note: string } | undefined {
  const last = steps.at(-1);
  if (!last) return undefined;
  const reply = steps.findLast(({ role }) => role === "assistant");
  if (reply?.error !== undefined) {
    return {
      ending: OUT_OF_TIME.test(reply.error) ? "time-out" : "provider-error",
      step: reply.index,
      note: reply.error,
    };
  }
  const note = last.role === "span" && last.error !== undefined ? last.error : String(metadata?.ended ?? "");
  const ending = OUT_OF_TIME.test(note) ? "time-out" : AT_LIMIT.test(note) ? "limit" : "crash";
  if (ending === "crash" && !CRASHED.test(note) && note !== last.error) return undefined;
  return { ending, step: last.index, note };
}
