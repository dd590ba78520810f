import type { Block } from "./blocks.ts";
import type { StepLink } from "./spans.ts";

/** The steps that some blocks link to or hold, in order. Those in a closed fold count only with `folded`. */
export function citationsIn(blocks: Block[], { folded = false } = {}): StepLink[] {
  const links: StepLink[] = [];
  const visit = (part: unknown): void => {
    if (typeof part !== "object" || part === null) return;
    if ("trajectory" in part && "step" in part) links.push(part as StepLink);
    else if (folded || (part as Block).type !== "fold" || ("open" in part && part.open)) {
      Object.values(part).forEach(visit);
    }
  };
  visit(blocks);
  return links;
}
