// Sub-agents' logs lie beside their session's (2.0) or in `<session>/subagents/` (2.1).

import { sep } from "node:path";
import { stringIn } from "../beside.ts";
import { prefixOf } from "../folder.ts";
import type { Bundle, Folder } from "../format.ts";
import type { Tree } from "../tree.ts";

const LOG = /\.jsonl(\.gz|\.zst)?$/;
const AGENT_FILE = /^agent-.+\.(jsonl|meta\.json)(\.gz|\.zst)?$/;
const SIDE_CALLS = "calls.jsonl.record";
const SESSION_ID = /^[\da-f]{8}-[\da-f-]{27}$/;
/**
 * What Claude Code keeps in a session's folder. `tool-results` has the whole of outputs that the model saw only
 * the start of, and `workflows` the scripts whose agents are in `subagents`.
 */
const OWN_NAMES = ["subagents", "tool-results", "workflows", "custom-title.json"];

/** A session's first message can follow long lines of bookkeeping. */
const SESSION_PEEK_BYTES = 64 * 1024;

function agentFilesIn(tree: Tree, path: string): string[] {
  const { files, folders } = tree.list(path);
  return [
    ...files.filter((name) => AGENT_FILE.test(name) || name === SIDE_CALLS).map((name) => path + sep + name),
    ...folders.flatMap((name) => agentFilesIn(tree, path + sep + name)),
  ];
}

/** Whether a folder holds nothing but notes, as the one does in which the agent keeps its memory of a project. */
function hasOnlyNotes(tree: Tree, path: string): boolean {
  const { files, folders } = tree.list(path);
  return folders.length === 0 && files.every((name) => name.endsWith(".md"));
}

export function claudeCodeBundles({ path, files, folders }: Folder, tree: Tree): Bundle[] {
  const agents = files.filter((name) => AGENT_FILE.test(name) && LOG.test(name));
  if (agents.length + folders.length === 0) return [];
  const prefix = prefixOf(path);
  const logs = files.filter((name) => LOG.test(name) && !AGENT_FILE.test(name));
  const byStem = new Map(logs.map((name) => [name.replace(LOG, ""), name]));
  let bySession: Map<string | undefined, string> | undefined;
  // A log is named after its session, unless someone has renamed it.
  const logOf = (session: string) =>
    byStem.get(session) ?? (bySession ??= new Map(
      logs.map((name) => [stringIn(tree, prefix + name, "sessionId", SESSION_PEEK_BYTES), name]),
    )).get(session);

  const bundles = new Map<string, Bundle & { covers: string[] }>();
  const bundleOf = (log: string) =>
    bundles.getOrInsertComputed(log, () => ({ main: prefix + log, parts: [], covers: [] }));
  for (const name of agents) {
    const session = stringIn(tree, prefix + name, "sessionId");
    const log = session && logOf(session);
    if (log) bundleOf(log).parts.push(prefix + name);
  }
  for (const name of folders) {
    const log = SESSION_ID.test(name) ? logOf(name) : byStem.get(name);
    if (!log) continue;
    const { files: loose, folders: inner } = tree.list(prefix + name);
    if (inner.includes("subagents")) {
      bundleOf(log).parts.push(...agentFilesIn(tree, `${prefix}${name}${sep}subagents`));
    }
    const own = [...loose, ...inner].filter((entry) => OWN_NAMES.includes(entry));
    const covered = own.length === loose.length + inner.length
      ? [name]
      : own.map((folder) => name + sep + folder);
    if (own.length) bundleOf(log).covers.push(...covered.map((folder) => prefix + folder));
  }
  const session = folders.includes("memory") && logs.find((name) => SESSION_ID.test(name.replace(LOG, "")));
  if (session && hasOnlyNotes(tree, `${prefix}memory`)) bundleOf(session).covers.push(`${prefix}memory`);
  return [...bundles.values()];
}
