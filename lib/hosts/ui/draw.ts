// Views as markup, with their steps and counts as links.

import type { Block } from "../../render/blocks.ts";
import type { RunsLink, StepLink } from "../../render/spans.ts";
import type { Markup } from "../../render/html/markup.ts";
import { type HtmlOptions, renderHtml } from "../../render/html/render.ts";
import { addressOf, type ServedRuns } from "./library/served_runs.ts";

/** Query parameters. An empty one is left out. */
export type Params = Record<string, string | number | false | undefined>;

/** Starts the name of a parameter that asks for one value of a field. */
export const FIELD = "is.";

const SHOWN = { failed: "failed", passed: "passed", known: "with an outcome", none: "no outcome" };

export function pathOf(...segments: (string | number)[]): string {
  return segments.map((segment) => `/${encodeURIComponent(String(segment).toWellFormed())}`).join("");
}

export function addressWith(path: string, params: Params): string {
  const given = Object.entries(params).filter(([, value]) => value || value === 0);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return query.size ? `${path}?${query}` : path;
}

export function runPath(runs: ServedRuns, { trajectory, key = "" }: Omit<StepLink, "step">): string {
  const member = runs.withKey(key) ?? runs.withId(trajectory);
  return pathOf("runs", member ? addressOf(member) : trajectory);
}

export function stepPath(runs: ServedRuns, link: StepLink): string {
  return `${runPath(runs, link)}/steps/${link.step}`;
}

/** The list of the runs behind a count. A cause and a motif have pages of their own, which show the evidence too. */
export function runsPath(runs: ServedRuns, link: RunsLink, scope: Params): string {
  const { outcome, hit, motif, cause, agent, showing, fields } = link;
  const { redact } = runs.set.project;
  if (!outcome && !fields && !agent) {
    if (cause && !motif) return addressWith(pathOf("causes", cause), { in: scope.in });
    if (motif && !cause) return addressWith(pathOf("motifs", motif), { in: scope.in });
  }
  const values = Object.entries(fields ?? {}).map(([name, value]) => [FIELD + name, redact(value)]);
  return addressWith("/runs", {
    ...scope,
    show: outcome ? SHOWN[outcome] : hit && "with hits",
    motif,
    cause,
    agent: agent && redact(agent),
    showing,
    ...Object.fromEntries(values),
  });
}

/** `scope` chooses the runs that the blocks are about. */
export function drawBlocks(
  runs: ServedRuns,
  blocks: Block[],
  scope: Params,
  options: Partial<HtmlOptions> = {},
): Markup {
  return renderHtml(blocks, {
    redact: runs.set.project.redact,
    href: (link) => stepPath(runs, link),
    runsHref: (link) => runsPath(runs, link, scope),
    ...options,
  });
}

/** Leaves out the folds that hold every hit or run, where counts lead to pages that have them in parts. */
export function withoutLongLists(blocks: Block[]): Block[] {
  return blocks.filter((block) => block.type !== "fold" || !block.hint);
}
