import { dirname } from "node:path";
import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { count } from "../../model/text.ts";
import type { Endpoint } from "../../send/endpoints.ts";
import { consentTo } from "../../send/judge/consent.ts";
import { configRefusal } from "../../send/judge/names.ts";
import { judgeTarget } from "../../send/judge/open.ts";
import { openSender } from "../../send/sender.ts";
import { UnapprovedAddress } from "../../store/approvals.ts";
import { configOf } from "../../store/config.ts";
import { type ProjectOptions, storeFolder } from "../../store/project.ts";
import { auth } from "../auth/auth.ts";
import { displayable } from "../common/display.ts";
import { findJupyter, INSTALL_JUPYTER, INSTALL_KERNEL } from "../notebook/jupyter.ts";
import { type CodingAgent, codingAgents } from "./agents.ts";
import { configPiece } from "./config_file.ts";
import { mcpPieces } from "./mcp_entry.ts";
import { type Piece, readPiece } from "./piece.ts";
import type { SetupCheck, SetupFinding } from "./results.ts";
import { skillPieces } from "./skills.ts";

function optional(name: string, detail: string, mend?: string): SetupFinding {
  return withoutUndefined({ name, status: "optional", detail, mend });
}

function findingOf(name: string, project: string, pieces: Piece[], mend: string): SetupFinding {
  try {
    const states = pieces.map((piece) => piece.state(readPiece(project, piece)));
    const having = (state: string) => states.filter((each) => each === state).length;
    if (having("missing") === states.length) return optional(name, "not installed", mend);
    const faults = ["missing", "outdated"].filter(having).map((state) =>
      `${count(having(state), "file")} ${state}`
    );
    if (faults.length) return { name, status: "broken", detail: faults.join(", "), mend };
    return { name, status: "ok", detail: having("edited") ? "in place, with your edits" : "current" };
  } catch (error) {
    if (!(error instanceof HindcastError)) throw error;
    return { name, status: "broken", detail: error.message };
  }
}

function agentFindings(project: string, agent: CodingAgent): SetupFinding[] {
  const mend = `hindcast init --agent ${agent.name}`;
  const findings = [
    findingOf(`${agent.title} skills`, project, skillPieces(agent), mend),
    ...mcpPieces(agent).map((piece) => findingOf(`${agent.title} MCP entry`, project, [piece], mend)),
  ];
  return findings.every(({ status }) => status === "optional") ? [] : findings;
}

function credentialFindings(endpoints: Endpoint[]): SetupFinding[] {
  const name = "credentials";
  const mend = "hindcast auth set openai --env OPENAI_API_KEY";
  if (!endpoints.length) return [optional(name, "none; only replays and judges need one", mend)];
  return endpoints.map((each) => ({ name, status: "ok", detail: `${each.origin}: ${each.credential}` }));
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
        if (!configRefusal(value)) judgeTarget(value, sender.targets);
        const consent = await consentTo(value, { cwd: options.cwd });
        if ("refusal" in consent) return optional(name, consent.refusal);
      }
      return { name, status: "ok", detail: value };
    } catch (error) {
      if (!(error instanceof HindcastError)) throw error;
      if (error instanceof UnapprovedAddress) return optional(name, error.message);
      return { name, status: "broken", detail: error.message };
    }
  }));
}

async function kernelFinding(): Promise<SetupFinding> {
  const { jupyter, kernel } = await findJupyter();
  const name = "Jupyter kernel";
  if (kernel) return { name, status: "ok", detail: "installed" };
  if (jupyter) return optional(name, "Jupyter lacks Deno's kernel", INSTALL_KERNEL);
  return optional(name, "Jupyter is not on the PATH", `${INSTALL_JUPYTER} && ${INSTALL_KERNEL}`);
}

/**
 * Says whether the config is valid, the skills are current, and the kernel and credentials are in place, with
 * the command that mends each. It sends nothing.
 */
export async function checkSetup(options: ProjectOptions = {}): Promise<SetupCheck> {
  const project = dirname(storeFolder(options));
  const config = findingOf("config", project, [configPiece({})], "hindcast init");
  const agents = codingAgents.flatMap((agent) => agentFindings(project, agent));
  const findings = [
    config,
    ...config.status === "broken" ? [] : await modelFindings(options),
    ...agents.length ? agents : [optional("skills", "not installed", "hindcast init --agent claude")],
    await kernelFinding(),
    ...credentialFindings((await auth(undefined, { cwd: options.cwd })).endpoints),
  ];
  const ok = findings.every(({ status }) => status !== "broken");
  return displayable({ kind: "check", ok, findings }, options, () => import("./view.ts"));
}
