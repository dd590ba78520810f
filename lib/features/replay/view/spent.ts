import { totalTokens } from "../../../model/summary.ts";
import { count } from "../../../model/text.ts";
import type { Estimate, Spent } from "../types.ts";
import { type Block, quoted, toned } from "../../../render/blocks.ts";
import { dollars, tokens } from "../../../render/format.ts";

export function estimateCallout({ calls, usage, cost }: Estimate, bound = "At most"): Block {
  const price = cost === undefined ? "the model's price is not known" : `about ${dollars(cost)}`;
  const size = `${count(calls, "call")} and about ${tokens(totalTokens(usage))} tokens`;
  return { type: "callout", tone: "strong", text: `Dry run, nothing was sent. ${bound} ${size}: ${price}.` };
}

/** What the work took, why it ended early, and its notes. */
export function spentBlocks({ calls, usage, cost, stopped, saved, notes }: Spent): Block[] {
  const blocks: Block[] = [];
  if (stopped) {
    const why = stopped === "cap"
      ? `Stopped at the cap of ${count(calls, "call")}; raise it with --max-calls.`
      : "Interrupted.";
    blocks.push({ type: "text", text: toned("warn", why) });
  }
  if (notes.length) blocks.push({ type: "list", items: notes.map((note) => quoted(note, "muted")) });
  if (!calls) return blocks;
  const spent = [
    count(calls, "call"),
    usage && `${tokens(totalTokens(usage))} tokens`,
    cost !== undefined && dollars(cost),
  ];
  const place = saved ? ` Samples are in ${saved.slice(Math.max(0, saved.lastIndexOf(".hindcast")))}` : "";
  return [...blocks, { type: "text", text: toned("muted", `${spent.filter(Boolean).join(", ")}.${place}`) }];
}
