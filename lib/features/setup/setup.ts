import { dirname } from "node:path";
import { withoutUndefined } from "../../model/json.ts";
import { approveJudge } from "../../send/judge/consent.ts";
import { ensureFolder, type ProjectOptions, storeFolder } from "../../store/project.ts";
import { displayable } from "../common/display.ts";
import { agentsNamed, type CodingAgent, codingAgents, likelyAgents } from "./agents.ts";
import { configPiece, type Settings } from "./config_file.ts";
import { mcpPieces } from "./mcp_entry.ts";
import { carryOut, type Piece, planAdding, planRemoving } from "./piece.ts";
import type { SetupResult } from "./results.ts";
import { skillPieces } from "./skills.ts";
import { planDeleting, type StoredData, tidyStore } from "./stored_data.ts";

const views = () => import("./view.ts");

type SetupOptions = ProjectOptions & { dryRun?: boolean };

/** All that `init` puts in a project. */
function piecesOf(agents: readonly CodingAgent[], settings: Settings): Piece[] {
  return [configPiece(settings), ...agents.flatMap((agent) => [...skillPieces(agent), ...mcpPieces(agent)])];
}

function resultOf(done: Omit<SetupResult, "kind">, options: ProjectOptions): SetupResult {
  const files = done.files.map(({ path, change }) => ({ path, change }));
  return displayable(withoutUndefined({ kind: "setup", ...done, files }), options, views);
}

/**
 * Writes the config, and installs the skills and the MCP entry for some coding agents. It can be repeated, and
 * keeps the user's own entries and edits. Naming a `judge` here approves it for this project.
 */
export function init(options: SetupOptions & Settings & { agents?: string[] }): SetupResult {
  const { agents, dryRun, cwd: _cwd, ...settings } = options;
  const store = storeFolder(options);
  const project = dirname(store);
  const chosen = agents ? agentsNamed(agents) : likelyAgents(project);
  const plan = planAdding(project, piecesOf(chosen, withoutUndefined(settings)));
  const done = { action: "init", project, files: plan, dryRun } as const;
  if (dryRun) return resultOf(done, options);
  carryOut(project, plan);
  ensureFolder(store);
  return resultOf({ ...done, note: settings.judge && approveJudge(settings.judge.trim(), options) }, options);
}

/**
 * Removes what `init` added, unless it has been edited. Runs, motifs and annotations stay, unless `remove`
 * names them.
 */
export function uninstall(options: SetupOptions & { remove?: StoredData[] }): SetupResult {
  const project = dirname(storeFolder(options));
  const plan = [
    ...planRemoving(project, piecesOf(codingAgents, {})),
    ...planDeleting(project, options.remove ?? []),
  ];
  if (!options.dryRun) {
    carryOut(project, plan);
    tidyStore(project);
  }
  return resultOf({ action: "uninstall", project, files: plan, dryRun: options.dryRun }, options);
}
