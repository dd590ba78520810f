// Names with a colon: URLs, services, the coding agents' own folders, and what Hindcast recorded.

import { join, resolve } from "node:path";
import { HindcastError } from "../../model/error.ts";
import type { Skipped } from "../../model/result.ts";
import { mayRead } from "../../store/places.ts";
import { storeFolder } from "../../store/project.ts";
import { listFolder, statOf } from "../folder.ts";
import type { Bundle } from "../format.ts";
import { lastWritten } from "../since.ts";
import type { Selection, SourceOptions } from "./selection.ts";

/** Names the runs that Hindcast recorded in this project. */
export const RECORDED = "recorded:";

const CLOCK_TICK_MS = 20;

/** The names of coding agents' logs. `agents` stands for them all. */
export const AGENT_SCHEME =
  /^(agents|claude|codex|gemini|opencode|copilot|cursor|cline|qwen|goose|pi|aider)$/i;

/** For a moment after it closes, a run has both a plain and a gzipped file. */
export function recordedBundles(options: SourceOptions): Bundle[] {
  const [folder, started] = [join(storeFolder(options), "runs"), Date.now()];
  const before = statOf(folder);
  const listed = before ? listFolder(folder).files : [];
  // A listing can miss both names of a run that closes meanwhile, but a second one then has its gzip.
  const isChanging = before && (statOf(folder)?.mtime?.getTime() ?? 0) > started - CLOCK_TICK_MS;
  const files = new Set(isChanging ? listed.concat(listFolder(folder).files).sort() : listed);
  return [...files].filter((name) => /\.jsonl(\.gz)?$/.test(name) && !files.has(`${name}.gz`))
    .map((name) => ({ main: join(folder, name), parts: [] }));
}

/** All of some logs, newest first; or `last`; or one by the start of its id. */
function amongLogs(name: string, logs: Bundle[], which: string): Selection {
  const times = new Map(logs.map((bundle) => [bundle, lastWritten(bundle) ?? 0]));
  const bundles = logs.toSorted((a, b) => times.get(b)! - times.get(a)! || (a.main < b.main ? 1 : -1));
  return {
    name,
    bundles,
    named: false,
    ...which === "last" ? { newest: true } : { pick: which || undefined },
  };
}

export function resolveRecorded(which: string, options: SourceOptions): Selection {
  const bundles = recordedBundles(options);
  if (bundles.length || !which) return amongLogs(RECORDED, bundles, which);
  throw new HindcastError(
    `No run has been recorded here. Record one with "hindcast run -- <command>", or name a log: a path, or claude:last.`,
  );
}

async function resolveToolLogs(
  scheme: string,
  which: string,
  options: SourceOptions,
  skipped: Skipped[],
): Promise<Selection> {
  const { toolLogs } = await import("./tool_logs.ts");
  const { findToolLogs } = await import("./find_tool_logs.ts");
  const cwd = resolve(options.cwd ?? ".");
  const tool = toolLogs[scheme];
  const tools = tool ? [tool] : Object.values(toolLogs);
  const bundles = tools.flatMap((each) => {
    try {
      return findToolLogs(each, cwd);
    } catch (error) {
      // One agent's damaged store must not hide the logs of the others.
      if (tool || !(error instanceof HindcastError)) throw error;
      skipped.push({ source: `${each.title}'s logs`, reason: error.message, format: "sqlite" });
      return [];
    }
  });
  if (bundles.length) return amongLogs(`${scheme}:`, bundles, which);
  if (!tool) {
    const titles = tools.map(({ title }) => title).join(", ");
    throw new HindcastError(`No coding agent has logs of ${cwd}. Looked for those of ${titles}.`);
  }
  const roots = tool.roots(cwd);
  const root = roots.find((root) => mayRead(root) && statOf(root)) ?? roots[0];
  const advice = root === cwd ? "" : ` For those of all projects, name the folder ${root}.`;
  throw new HindcastError(`${tool.title} has no logs of ${cwd}.${advice}`);
}

export async function resolveScheme(
  name: string,
  options: SourceOptions,
  skipped: Skipped[] = [],
): Promise<Selection | undefined> {
  const [, scheme = "", rest] = name.match(/^([a-z]+):(.*)$/is) ?? [];
  switch (scheme.toLowerCase()) {
    case "http":
    case "https":
      return (await import("./download.ts")).resolveUrl(name);
    case "langsmith": {
      const { fetchLangSmith } = await import("../remote/langsmith.ts");
      return { name, reopens: true, inputs: () => fetchLangSmith(rest, options) };
    }
    case "langfuse": {
      const { fetchLangfuse } = await import("../remote/langfuse.ts");
      return { name, reopens: true, inputs: () => fetchLangfuse(rest, options) };
    }
    case "recorded":
      return resolveRecorded(rest, options);
  }
  if (AGENT_SCHEME.test(scheme)) return resolveToolLogs(scheme.toLowerCase(), rest, options, skipped);
}
