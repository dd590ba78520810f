// The judges that are no address: a folder of batch files, and the user's coding agents.

export const CODING_AGENTS = ["claude-code", "codex", "gemini-cli"] as const;

export type CodingAgentName = typeof CODING_AGENTS[number];

/** The folder and model of `batch:<folder>` or `batch:<folder>#<model>`. */
export function batchNamed(name: string): { folder: string; model?: string } | undefined {
  const [, folder, model] = /^batch(?::|$)(.*?)(?:#([^#]+))?$/is.exec(name) ?? [];
  return folder === undefined ? undefined : { folder, model };
}

/** The agent and model of a name such as `codex` or `claude-code:sonnet`. */
export function agentNamed(name: string): { agent: CodingAgentName; model?: string } | undefined {
  const [, first, model] = /^([^:]*)(?::(.+))?$/s.exec(name) ?? [];
  const agent = CODING_AGENTS.find((each) => each === first?.toLowerCase());
  return agent && { agent, model };
}

/** Why a config may not name this judge. A config can come with a clone, and no approval changes that. */
export function configRefusal(name: string): string | undefined {
  const act = agentNamed(name) ? "start a program" : batchNamed(name) && "choose where runs are written";
  return act &&
    `A project's config can never ${act}, so its judge ${name} is not used. Name it with --judge.`;
}
