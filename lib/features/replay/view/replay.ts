import { canonicalJson } from "../../../model/json.ts";
import { count } from "../../../model/text.ts";
import type { Step } from "../../../model/trajectory.ts";
import type { Replay } from "../types.ts";
import type { Block } from "../../../render/blocks.ts";
import { stepLink } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { stepBody } from "../../inspect/view/step.ts";
import { estimateCallout, spentBlocks } from "./spent.ts";

const COLUMNS = 2;

/** A reply without its time, tokens and address, which would crowd a comparison. */
export function replyBody({ index, thread, role, text, reasoning, toolCalls, error }: Step): Block[] {
  return stepBody({ index, thread, role, text, reasoning, toolCalls, error });
}

function actionOf({ toolCalls, text }: Step): string {
  return toolCalls.length ? canonicalJson(toolCalls.map(({ name, input }) => [name, input])) : text.trim();
}

function summary({ original, samples }: Replay): Block {
  const answered = samples.filter(({ error }) => !error);
  const failed = samples.length - answered.length;
  if (!answered.length) return block.callout("bad", failed ? "Every call failed." : "No reply was received.");
  const same = answered.filter((sample) => actionOf(sample) === actionOf(original)).length;
  const repeated = original.toolCalls.length ? "made the same tool calls as" : "said the same as";
  const failures = failed ? ` ${count(failed, "call")} failed.` : "";
  const replies = count(answered.length, "fresh reply", "fresh replies");
  return block.callout("strong", `${same} of ${replies} ${repeated} the original.${failures}`);
}

export function replayView(replay: Replay): Block[] {
  const { original, samples, fix, estimate, trajectory } = replay;
  const withFix = fix ? ` with ${fix}` : "";
  const heading = block.heading(["Replay of ", stepLink(replay), ` of ${trajectory}`, withFix]);
  if (estimate) return [heading, estimateCallout(estimate), ...spentBlocks(replay)];
  const alike = Map.groupBy(samples, (sample) => [sample.error, sample.text, actionOf(sample)].join("\0"));
  const fresh = [...alike.values()].sort((a, b) => b.length - a.length).map((group) => ({
    title: `Fresh, ${group.length} of ${samples.length}`,
    blocks: replyBody(group[0]),
  }));
  const columns = [{ title: "Original", blocks: replyBody(original) }, ...fresh];
  const rows = Array.from({ length: Math.ceil(columns.length / COLUMNS) }, (_, row): Block => ({
    type: "columns",
    columns: columns.slice(row * COLUMNS, (row + 1) * COLUMNS),
  }));
  return [heading, summary(replay), ...rows, ...spentBlocks(replay)];
}
