import { argumentsText } from "../../../model/arguments.ts";
import { isObject } from "../../../model/json.ts";
import { focusedSteps } from "../../../model/steps.ts";
import { excerpt } from "../../../model/text.ts";
import type { Step, Trajectory } from "../../../model/trajectory.ts";
import type { AlignedBlock, Block, TranscriptEntry } from "../../../render/blocks.ts";
import { named, quoted, stepLink, type Tone, toned } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { isSameTask, type PairedTurn, pairTurns, type TurnChange } from "../beside.ts";
import type { MarkedRun } from "./marks.ts";
import { entriesOf } from "./transcript.ts";

/** A run aligned with another, as `inspect --beside` gives it. */
export interface BesideInspection {
  /** Always `beside`. */
  kind: "beside";
  /** The run that is read, then the one beside it. */
  runs: [Trajectory, Trajectory];
  /** Their turns, in order. */
  turns: PairedTurn[];
}

const CHANGES: Record<TurnChange, [label: string, tone: Tone]> = {
  "only here": ["only left", "warn"],
  "only there": ["only right", "warn"],
  action: ["other action", "bad"],
  arguments: ["other arguments", "bad"],
  result: ["other result", "warn"],
  wording: ["other words", "muted"],
};

function titleOf({ id, outcome }: Trajectory) {
  const verdict = outcome ? outcome.success ? toned("good", "passed ") : toned("bad", "failed ") : "";
  return [verdict, toned("strong", named(id))];
}

/** Arguments by name, since their order is no difference. */
function callsText({ toolCalls }: Step): string {
  const sorted = (input: unknown) =>
    isObject(input) ? Object.fromEntries(Object.entries(input).sort(([a], [b]) => a < b ? -1 : 1)) : input;
  return toolCalls.map(({ name, input }) => `${name}\n${argumentsText({ input: sorted(input) })}`).join("\n");
}

function parting(runs: MarkedRun[], turns: PairedTurn[]): Block {
  const acts = (run: Trajectory, at?: number) =>
    at !== undefined && (run.steps[at].toolCalls.length > 0 || run.steps[at].decision !== undefined);
  const first = turns.find(({ step, beside, change }) =>
    change && change !== "wording" && change !== "result" && (acts(runs[0], step) || acts(runs[1], beside))
  );
  if (!first) {
    const rest = turns.some(({ change }) => change) ? ", and differ only in what is said or returned" : "";
    return block.callout("muted", `The two runs make the same calls${rest}.`);
  }
  const places = [first.step, first.beside].flatMap((step, side) => {
    const { id: trajectory, key } = runs[side];
    return step === undefined
      ? []
      : [[stepLink({ trajectory, key, step }), side ? " on the right" : " on the left"]];
  });
  const where = places.flatMap((place, at) => at ? [" and ", ...place] : place);
  return block.callout("accent", ["Their calls first differ at ", ...where, "."]);
}

/** Two runs side by side, turn by turn. */
export function besideView(
  run: MarkedRun,
  other: MarkedRun,
  turns: PairedTurn[] = pairTurns(run, other),
): Block[] {
  const [own, theirs] = [run, other].map((each) =>
    new Map<number | undefined, TranscriptEntry>(
      entriesOf(each, focusedSteps(each)).map((entry) => [entry.step.step, entry]),
    )
  );
  const rows = turns.map(({ step, beside, change }): AlignedBlock["rows"][number] => {
    const blocks = (): Block[] => [
      block.remark("The left call (+) against the right one (-)"),
      { type: "edit", before: callsText(other.steps[beside!]), after: callsText(run.steps[step!]) },
    ];
    return {
      sides: [own.get(step), theirs.get(beside)],
      change: change &&
        {
          label: CHANGES[change][0],
          tone: CHANGES[change][1],
          blocks: change === "arguments" ? blocks : undefined,
        },
    };
  });
  return block.all(
    block.heading(["Run ", named(run.id), " beside ", named(other.id)]),
    run.task && block.text(quoted(excerpt(run.task, 320))),
    run.outcome?.reason && block.text(quoted(`The check says: ${excerpt(run.outcome.reason, 320)}`, "muted")),
    !isSameTask(run, other) && block.remark("They were given different tasks.", "warn"),
    parting([run, other], turns),
    { type: "aligned", titles: [titleOf(run), titleOf(other)], rows },
  );
}
