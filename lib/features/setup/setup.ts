import { dirname } from "node:path";
import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import {
  aBoolean,
  anObject,
  aNumber,
  aString,
  checkedOptions,
  type OptionTypes,
} from "../../model/option_check.ts";
import { approveJudge, consentTo } from "../../send/judge/consent.ts";
import { judgeTarget } from "../../send/judge/open.ts";
import { openSender } from "../../send/sender.ts";
import { agentsNamed, codingAgents, likelyAgents } from "./agents.ts";
import type { Settings } from "./config_file.ts";
import { carryOut, type FileChange, planAdding, planRemoving } from "./piece.ts";
import type { SetupCheck, SetupFinding, SetupResult } from "./results.ts";
import { planDeleting, type StoredData, tidyStore } from "./stored_data.ts";
import { readConfig } from "../../store/config.ts";
import { ensureFolder, type ProjectOptions, storeFolder } from "../../store/project.ts";
import { findJupyter, INSTALL_JUPYTER, INSTALL_KERNEL } from "../notebook/jupyter.ts";
import { auth } from "../auth/auth.ts";
import { displayable } from "../common/display.ts";
import { PROJECT, strings } from "../common/option_types.ts";

export type { Settings } from "./config_file.ts";
export type { FileChange } from "./piece.ts";
export type { SetupCheck, SetupFinding, SetupResult } from "./results.ts";
export type { StoredData } from "./stored_data.ts";
export type { Config } from "../../store/config.ts";

/** Options of {@link init}. */
export interface InitOptions extends ProjectOptions, Settings {
  /**
   * The coding agents to set up: `claude`, `codex`, `cursor`, `vscode`, `cline`, `goose`, `opencode` or `all`.
   * Defaults to those that are set up already, else those that the project uses.
   */
  agents?: string[];
  /** Says what would change, and changes nothing. */
  dryRun?: boolean;
}

const INIT: OptionTypes<InitOptions> = {
  ...PROJECT,
  model: aString,
  judge: aString,
  maxCalls: aNumber,
  endpoints: strings,
  disabledMotifs: strings,
  thresholds: anObject,
  secretPatterns: strings,
  agents: strings,
  dryRun: aBoolean,
};

/** Options of {@link uninstall}. */
export interface UninstallOptions extends ProjectOptions {
  /** What else to delete, for good. */
  remove?: StoredData[];
  /** Says what would go, and removes nothing. */
  dryRun?: boolean;
}

function resultOf(
  action: SetupResult["action"],
  project: string,
  plan: FileChange[],
  options: InitOptions | UninstallOptions,
  note?: string,
): SetupResult {
  const files = plan.map(({ path, change }) => ({ path, change }));
  return displayable(
    { kind: "setup", action, project, ...options.dryRun && { dryRun: true }, files, ...note && { note } },
    options,
  );
}

/**
 * Writes the config, and installs the skills and the MCP entry for some coding agents. It can be repeated, and
 * keeps the user's own entries and edits. Naming a `judge` here approves it for this project.
 *
 * @example
 * ```ts
 * import { init } from "@hindcast/toolkit";
 *
 * const { files } = await init({ agents: ["claude"], maxCalls: 50, cwd: await Deno.makeTempDir() });
 * console.log(files);
 * ```
 */
export async function init(options: InitOptions = {}): Promise<SetupResult> {
  options = checkedOptions(options, INIT);
  const { agents, model, judge, maxCalls, endpoints, disabledMotifs, thresholds, secretPatterns } = options;
  const settings = { model, judge, maxCalls, endpoints, disabledMotifs, thresholds, secretPatterns };
  const { piecesOf } = await import("./pieces.ts");
  const store = storeFolder(options);
  const project = dirname(store);
  const chosen = agents ? agentsNamed(agents) : likelyAgents(project);
  const plan = planAdding(project, piecesOf(chosen, withoutUndefined(settings)));
  if (options.dryRun) return resultOf("init", project, plan, options);
  carryOut(project, plan);
  ensureFolder(store);
  return resultOf("init", project, plan, options, judge && approveJudge(judge.trim(), options));
}

/**
 * Removes what {@link init} added, unless it has been edited. Runs, motifs and annotations stay, unless `remove`
 * names them.
 *
 * @example
 * ```ts
 * import { init, uninstall } from "@hindcast/toolkit";
 *
 * const cwd = await Deno.makeTempDir();
 * await init({ agents: ["cursor"], cwd });
 * await uninstall({ cwd });
 * ```
 */
export async function uninstall(options: UninstallOptions = {}): Promise<SetupResult> {
  options = checkedOptions(options, { ...PROJECT, remove: strings, dryRun: aBoolean });
  const { piecesOf } = await import("./pieces.ts");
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
  const { model, judge } = await readConfig(storeFolder(options));
  const sender = await openSender(options, 0);
  const named = Object.entries({ model, judge }).filter(([, value]) => value && value !== "offline");
  return Promise.all(named.map(async ([name, value = ""]): Promise<SetupFinding> => {
    try {
      if (name === "model") sender.chatTarget(value);
      else {
        judgeTarget(value, sender);
        const consent = await consentTo(value, { cwd: options.cwd });
        if ("refusal" in consent) return { name, status: "optional", detail: consent.refusal };
      }
      return { name, status: "ok", detail: value };
    } catch (error) {
      if (!(error instanceof HindcastError)) throw error;
      return { name, status: "broken", detail: error.message };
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
 *
 * @example
 * ```ts
 * import { checkSetup } from "@hindcast/toolkit";
 *
 * for (const { name, status } of (await checkSetup()).findings) console.log(name, status);
 * ```
 */
export async function checkSetup(options: ProjectOptions = {}): Promise<SetupCheck> {
  options = checkedOptions(options, PROJECT);
  const { credentialFindings, fileFindings } = await import("./findings.ts");
  const [config, ...agents] = fileFindings(dirname(storeFolder(options)));
  const findings = [
    config,
    ...config.status === "broken" ? [] : await modelFindings(options),
    ...agents,
    await kernelFinding(),
    ...credentialFindings((await auth(undefined, options)).endpoints),
  ];
  return displayable(
    { kind: "check", ok: findings.every(({ status }) => status !== "broken"), findings },
    options,
  );
}
