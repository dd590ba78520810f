import { isDeepStrictEqual } from "node:util";
import { confidenceText } from "../../../motifs/decisions/confidence.ts";
import type { Hit } from "../../model/motif.ts";
import { count, excerpt } from "../../model/text.ts";
import type { MotifInfo } from "../../motif/scan_run.ts";
import type { Block, TreeNode } from "../../render/blocks.ts";
import { named, quoted, type Span, stepNumber, toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { duration, firstNames } from "../../render/format.ts";
import { hitTable, problemBlocks, severityTones } from "../scan/view.ts";
import type { RunDecision } from "./decisions.ts";
import { traceVerdict } from "./gate.ts";
import type { TracedRun, TraceResult } from "./traced_run.ts";
import type { TraceNode } from "./tree.ts";

const MOST_TREES = 5;
const MOST_DEPTH = 40;
const MOST_OPTIONS = 8;
const MOST_HITS = 20;

function decisionText(decision: RunDecision, offered?: string[]): (string | Span)[] {
  const { name, chosen, options, confidence, recorded } = decision;
  return [
    recorded ? `${name} → ` : "",
    toned("code", chosen),
    toned("muted", isDeepStrictEqual(options, offered) ? "" : ` of [${firstNames(options, MOST_OPTIONS)}]`),
    confidence === undefined ? "" : `  confidence ${confidenceText(confidence)}`,
  ];
}

function nodeText(node: TraceNode, trajectory: string, hits: Hit[], offered?: string[]): (string | Span)[] {
  const { step, type, name, decision, error } = node;
  if (type === "thread") return [toned("strong", name)];
  const what = decision ? decisionText(decision, offered) : [name];
  const text = [stepNumber({ trajectory, step }), "  ", ...what];
  if (node.agent && node.agent !== name) text.push("  ", toned("strong", `(${node.agent})`));
  if (node.duration !== undefined) text.push(toned("muted", `  ${duration(node.duration)}`));
  if (node.unfinished) text.push(toned("warn", "  unfinished"));
  if (error !== undefined) text.push(toned("bad", "  failed "), quoted(excerpt(error, 60), "muted"));
  const flags = hits.filter(({ severity }) => severity !== "note");
  flags.forEach(({ motif, severity }, at) =>
    text.push(toned(severityTones[severity], `${at ? "," : "  ▲"} ${motif}`))
  );
  return text;
}

function treeOf({ id, nodes, rest = Infinity }: TracedRun, hits: Hit[], offered?: string[]): TreeNode[] {
  const hitsAt = Map.groupBy(hits.filter(({ step }) => step < rest), ({ step }) => step);
  const levels: TreeNode[][] = [[]];
  for (const node of nodes) {
    const depth = Math.min(node.depth, MOST_DEPTH);
    levels[depth].push({
      text: nodeText(node, id, hitsAt.get(node.step) ?? [], offered),
      children: levels[depth + 1] = [],
    });
  }
  return levels[0];
}

function runBlocks(run: TracedRun, hits: Hit[]): Block[] {
  const { id, nodes, outcome, rest } = run;
  const ending = outcome ? [" ", outcome.success ? toned("good", "succeeded") : toned("bad", "failed")] : [];
  // A model has the same options at most of its replies, so they stand once.
  const offered = nodes.find(({ decision }) => decision?.recorded === false)?.decision?.options;
  return block.all(
    block.heading([`Run ${id}`, ...ending]),
    offered && block.remark(`The model's options: ${offered.join(", ")}`),
    { type: "tree", nodes: treeOf(run, hits, offered) },
    rest !== undefined && block.remark(`… The tree goes on: draw more with --from ${rest} or --lines.`),
  );
}

function runTable(runs: TracedRun[], hitsOf: Map<string, Hit[]>): Block {
  return block.tableOf(runs, [
    { title: "run", cell: ({ id }) => named(id) },
    { title: "decisions", align: "right", cell: ({ decisions }) => String(decisions) },
    { title: "findings", cell: ({ id }) => [...new Set(hitsOf.get(id)?.map((hit) => hit.motif))].join(", ") },
  ]);
}

function findingBlocks(check: MotifInfo, hits: Hit[], several: boolean): Block[] {
  const { name, severity, description, advice } = check;
  const more = hits.length - MOST_HITS;
  return block.all(
    block.heading([name, " ", toned(severityTones[severity], severity)]),
    block.text(`${description}. Recommendation: ${advice}`),
    hitTable(hits.slice(0, MOST_HITS), several),
    more > 0 && block.remark(`… and ${count(more, "more place")}, in --json.`),
  );
}

function checkedBlocks(passed: MotifInfo[], runs: TracedRun[]): Block[] {
  const hasConfidence = runs.some(({ withConfidence }) => withConfidence > 0);
  const items = passed.filter(({ name }) => hasConfidence || name.startsWith("decision-"))
    .map(({ name, description }) => [toned("good", `${name}:`), toned("muted", ` ${description}`)]);
  return block.all(
    items.length && [block.text("Checked, and not found:"), block.list(items)],
    items.length < passed.length && block.remark("Confidence was not checked: no decision has one."),
  );
}

function traceView(result: TraceResult): Block[] {
  const { runs, checks, hits, healthy } = result;
  const byRun = Map.groupBy(hits, (hit) => hit.trajectory);
  const byCheck = Map.groupBy(hits, (hit) => hit.motif);
  const isChecked = checks.length > 0 && runs.some(({ decisions }) => decisions > 0);
  const fired = checks.filter(({ name }) => byCheck.has(name));
  return block.all(
    block.callout(!healthy ? "bad" : isChecked ? "good" : "muted", traceVerdict(result)),
    runs.length > MOST_TREES
      ? runTable(runs, byRun)
      : runs.map((run) => runBlocks(run, byRun.get(run.id) ?? [])),
    fired.map((check) => findingBlocks(check, byCheck.get(check.name)!, runs.length > 1)),
    isChecked && checkedBlocks(checks.filter(({ name }) => !byCheck.has(name)), runs),
    problemBlocks(result, runs),
  );
}

export const views = { trace: traceView };
