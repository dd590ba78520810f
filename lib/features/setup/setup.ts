import { dirname } from "node:path";
import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { approveJudge, consentTo } from "../../send/judge/consent.ts";
import { judgeTarget } from "../../send/judge/open.ts";
import { openSender } from "../../send/sender.ts";
import { UnapprovedAddress } from "../../store/approvals.ts";
import { configOf } from "../../store/config.ts";
import { ensureFolder, type ProjectOptions, storeFolder } from "../../store/project.ts";
import { auth } from "../auth/auth.ts";
import { displayable } from "../common/display.ts";
import { findJupyter, INSTALL_JUPYTER, INSTALL_KERNEL } from "../notebook/jupyter.ts";
import { agentsNamed, type CodingAgent, codingAgents, likelyAgents } from "./agents.ts";
import { configPiece, type Settings } from "./config_file.ts";
import { credentialFindings, fileFindings } from "./findings.ts";
import { mcpPieces } from "./mcp_entry.ts";
import { carryOut, type FileChange, type Piece, planAdding, planRemoving } from "./piece.ts";
import type { SetupCheck, SetupFinding, SetupResult } from "./results.ts";
import { skillPieces } from "./skills.ts";
import { planDeleting, type StoredData, tidyStore } from "./stored_data.ts";

const views = () => import("./view.ts");

type Changing = ProjectOptions & { dryRun?: boolean };

/** All that `init` puts in a project. */
function piecesOf(agents: readonly CodingAgent[], settings: Settings): Piece[] {
  return [configPiece(settings), ...agents.flatMap((agent) => [...skillPieces(agent), ...mcpPieces(agent)])];
}

function resultOf(
  action: SetupResult["action"],
  project: string,
  plan: FileChange[],
  options: Changing,
  note?: string,
): SetupResult {
  const files = plan.map(({ path, change }) => ({ path, change }));
  const remarks = withoutUndefined({ dryRun: options.dryRun, note });
  return displayable({ kind: "setup", action, project, files, ...remarks }, options, views);
}

/**
 * Writes the config, and installs the skills and the MCP entry for some coding agents. It can be repeated, and
 * keeps the user's own entries and edits. Naming a `judge` here approves it for this project.
 */
export function init(options: Changing & Settings & { agents?: string[] }): SetupResult {
  const { agents, dryRun, cwd: _cwd, ...settings } = options;
  const store = storeFolder(options);
  const project = dirname(store);
  const chosen = agents ? agentsNamed(agents) : likelyAgents(project);
  const plan = planAdding(project, piecesOf(chosen, withoutUndefined(settings)));
  if (dryRun) return resultOf("init", project, plan, options);
  carryOut(project, plan);
  ensureFolder(store);
  return resultOf(
    "init",
    project,
    plan,
    options,
    settings.judge && approveJudge(settings.judge.trim(), options),
  );
}

/**
 * Removes what `init` added, unless it has been edited. Runs, motifs and annotations stay, unless `remove`
 * names them.
 */
export function uninstall(options: Changing & { remove?: StoredData[] }): SetupResult {
  const project = dirname(storeFolder(options));
  const plan = [
    ...planRemoving(project, piecesOf(codingAgents, {})),
    ...planDeleting(project, options.remove ?? []),
  ];
  if (!options.dryRun) {
    carryOut(project, plan);
    tidyStore(project);
  }
  return resultOf("uninstall", project, plan, options);
}

/** Whether the model and the judge that the config names could be called. */
async function modelFindings(options: ProjectOptions): Promise<SetupFinding[]> {
  const { model, judge } = await configOf(options);
  const sender = await openSender(options, 0);
  const named = Object.entries({ model, judge }).filter(([, value]) => value && value !== "offline");
  return Promise.all(named.map(async ([name, value = ""]): Promise<SetupFinding> => {
    try {
      if (name === "model") sender.targets.chat(value);
      else {
        judgeTarget(value, sender.targets);
        const consent = await consentTo(value, { cwd: options.cwd });
        if ("refusal" in consent) return { name, status: "optional", detail: consent.refusal };
      }
      return { name, status: "ok", detail: value };
    } catch (error) {
      if (!(error instanceof HindcastError)) throw error;
      return {
        name,
        status: error instanceof UnapprovedAddress ? "optional" : "broken",
        detail: error.message,
      };
    }
  }));
}

async function kernelFinding(): Promise<SetupFinding> {
  const { jupyter, kernel } = await findJupyter();
  const name = "Jupyter kernel";
  if (kernel) return { name, status: "ok", detail: "installed" };
  return jupyter
    ? { name, status: "optional", detail: "Jupyter lacks Deno's kernel", mend: INSTALL_KERNEL }
    : {
      name,
      status: "optional",
      detail: "Jupyter is not on the PATH",
      mend: `${INSTALL_JUPYTER} && ${INSTALL_KERNEL}`,
    };
}

/**
 * Says whether the config is valid, the skills are current, and the kernel and credentials are in place, with
 * the command that mends each. It sends nothing.
 */
export async function checkSetup(options: ProjectOptions = {}): Promise<SetupCheck> {
  const [config, ...agents] = fileFindings(dirname(storeFolder(options)));
  const findings = [
    config,
    ...config.status === "broken" ? [] : await modelFindings(options),
    ...agents,
    await kernelFinding(),
    ...credentialFindings((await auth(undefined, { cwd: options.cwd })).endpoints),
  ];
  const ok = findings.every(({ status }) => status !== "broken");
  return displayable({ kind: "check", ok, findings }, options, views);
}
