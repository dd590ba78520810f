import { totalTokens } from "../../../model/summary.ts";
import { count } from "../../../model/text.ts";
import type { Block } from "../../../render/blocks.ts";
import { quoted } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { dollars, tokens } from "../../../render/format.ts";
import type { Estimate, Spent } from "../types.ts";

export function estimateCallout({ calls, usage, cost }: Estimate, bound = "At most"): Block {
  const price = cost === undefined ? "the model's price is not known" : `about ${dollars(cost)}`;
  const size = `${count(calls, "call")} and about ${tokens(totalTokens(usage))} tokens`;
  return block.callout("strong", `Dry run, nothing was sent. ${bound} ${size}: ${price}.`);
}

/** What the work took, why it ended early, and its notes. */
export function spentBlocks({ calls, usage, cost, stopped, saved, notes }: Spent): Block[] {
  const cap = `Stopped at the cap, after ${count(calls, "call")}; raise it with --max-calls.`;
  const spent = [
    count(calls, "call"),
    usage && `${tokens(totalTokens(usage))} tokens`,
    cost !== undefined && dollars(cost),
  ];
  const place = saved ? ` Samples are in ${saved.slice(Math.max(0, saved.lastIndexOf(".hindcast")))}` : "";
  return block.all(
    stopped &&
      block.remark({ cap, cost: "Stopped by the cap in dollars.", aborted: "Interrupted." }[stopped], "warn"),
    block.list(notes.map((note) => quoted(note, "muted"))),
    calls && block.remark(`${spent.filter(Boolean).join(", ")}.${place}`),
  );
}
