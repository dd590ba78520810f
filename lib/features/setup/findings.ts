import { HindcastError } from "../../model/error.ts";
import { count } from "../../model/text.ts";
import type { Endpoint } from "../../send/endpoints.ts";
import { type CodingAgent, codingAgents } from "./agents.ts";
import { configPiece } from "./config_file.ts";
import { mcpPieces } from "./mcp_entry.ts";
import { type Piece, readPiece } from "./piece.ts";
import type { SetupFinding } from "./results.ts";
import { skillPieces } from "./skills.ts";

function findingOf(name: string, project: string, pieces: Piece[], mend: string): SetupFinding {
  try {
    const states = pieces.map((piece) => piece.state(readPiece(project, piece)));
    const having = (state: string) => states.filter((each) => each === state).length;
    if (having("missing") === states.length) {
      return { name, status: "optional", detail: "not installed", mend };
    }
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

export function fileFindings(project: string): SetupFinding[] {
  const agents = codingAgents.flatMap((agent) => agentFindings(project, agent));
  const none: SetupFinding = {
    name: "skills",
    status: "optional",
    detail: "not installed",
    mend: "hindcast init --agent claude",
  };
  return [
    findingOf("config", project, [configPiece({})], "hindcast init"),
    ...agents.length ? agents : [none],
  ];
}

export function credentialFindings(endpoints: Endpoint[]): SetupFinding[] {
  const name = "credentials";
  const mend = "hindcast auth set openai --env OPENAI_API_KEY";
  if (!endpoints.length) {
    return [{ name, status: "optional", detail: "none; only replays and judges need one", mend }];
  }
  return endpoints.map(({ origin, credential }) => ({
    name,
    status: "ok",
    detail: `${origin}: ${credential}`,
  }));
}
