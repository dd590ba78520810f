import type { Interval } from "../../../model/result.ts";
import { count } from "../../../model/text.ts";
import type { Block } from "../../../render/blocks.ts";
import { quoted, stepLink, type Tone, toned } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { interval, percent, pointsChange } from "../../../render/format.ts";
import type { Spent, Verdict } from "../../replay/types.ts";
import { bestFix } from "../../replay/best.ts";
import { estimateCallout, spentBlocks } from "../../replay/view/spent.ts";
import { noneWorked, VERDICT_TONES } from "../../replay/view/verdicts.ts";
import type { ForkArm, ForkTest, SuspectTest } from "./types.ts";

type ShownArm = ForkArm & { verdict?: Verdict };

function effectFacts(label: string, effect: Interval, moreCalls?: number): Block {
  const toSettle = moreCalls && `about ${count(moreCalls, "more call")}`;
  return block.facts({ [label]: pointsChange(effect), "to settle it": toSettle });
}

function armBlocks(arms: ShownArm[]): Block[] {
  const rows = arms.filter(({ tries }) => tries).map(({ name, success, passed, tries, verdict }) => ({
    ...success,
    label: name,
    tone: verdict && VERDICT_TONES[verdict],
    note: `${passed} of ${tries}`,
  }));
  const items = arms.filter(({ spoiled }) => spoiled).map(({ name, spoiled, errors }) => [
    `${name}: ${count(spoiled, "try", "tries")} left out. `,
    quoted(errors.join(" "), "bad"),
  ]);
  return block.all(
    { type: "intervals", title: "Tries that passed the check", format: "percent", rows },
    block.list(items),
  );
}

function framed(title: string, result: (ForkTest | SuspectTest) & Spent, body: () => Block[]): Block[] {
  return [
    block.heading([`${title} `, stepLink(result), ` of ${result.trajectory}`]),
    ...result.estimate ? [estimateCallout(result.estimate, "Expect")] : body(),
    ...spentBlocks(result),
  ];
}

function forksHeadline({ control, fixes }: ForkTest): [Tone, string] {
  if ([control, ...fixes].every(({ tries }) => tries === 0)) return ["bad", "No try could be judged."];
  if (fixes.length === 0) {
    return ["strong", `From here the task succeeds in ${interval(control.success, "percent")} of tries.`];
  }
  const best = bestFix(fixes);
  if (!best) return noneWorked(fixes);
  const change = `${percent(control.success.value)} to ${percent(best.success.value)}`;
  return ["good", `${best.name} works on this task: success went from ${change}.`];
}

function forksView(result: ForkTest): Block[] {
  return framed("Forks at", result, () => [
    block.callout(...forksHeadline(result)),
    ...result.fixes.filter(({ pairs }) => pairs).flatMap((
      { name, verdict, reason, effect, moreCalls },
    ): Block[] => [
      block.text([toned("strong", `${name}: `), toned(VERDICT_TONES[verdict], verdict), `. ${reason}`]),
      effectFacts("task success", effect, moreCalls),
    ]),
    ...armBlocks([result.control, ...result.fixes]),
  ]);
}

function suspectView(result: SuspectTest): Block[] {
  const { step, verdict, reason, before, after, effect, moreCalls } = result;
  const headlines: Record<typeof verdict, [Tone, string]> = {
    confirmed: ["bad", `Confirmed: the run was lost at step ${step}.`],
    cleared: ["good", `Cleared: asking for step ${step} afresh does not save the run.`],
    inconclusive: ["warn", `Inconclusive: step ${step} is neither confirmed nor cleared.`],
  };
  return framed("Forks around", result, () => [
    block.callout(...headlines[verdict]),
    block.text(reason),
    ...before.tries && after.tries ? [effectFacts("the step costs", effect, moreCalls)] : [],
    ...armBlocks([{ ...before, name: "asked afresh" }, { ...after, name: "kept" }]),
  ]);
}

export const views = { forks: forksView, suspect: suspectView };
