import { statSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { parseDuration } from "../../load/since.ts";
import { HindcastError } from "../../model/error.ts";
import { credentialsInCommand, redactUrl } from "../../redact/credentials.ts";
import { createRedactor, type Redactor } from "../../redact/redact.ts";
import { secretsOfVariables } from "../../redact/variables.ts";
import { readConfig } from "../../store/config.ts";
import { readEnvFile } from "../../store/dotenv.ts";
import { storeFolder } from "../../store/project.ts";
import { currentSecrets } from "./current_secrets.ts";
import { dotenvFilesOf, withDotenv } from "./environment.ts";
import { knownAgentOf } from "./known_agents.ts";
import type { Live } from "./live/open_live.ts";
import type { CaptureOptions, RecordOptions } from "./options.ts";
import { planRoutes, type Route, type Target, withoutOwnSettings } from "./routes.ts";
import type { CapturePlan } from "./start_capture.ts";

/** Reads the environment, `.env` and the config once, for every try of a command that starts in `folder`. */
export async function planCapture(
  options: CaptureOptions,
  command: string[] = [],
  folder?: string,
): Promise<CapturePlan> {
  const { split, intercept, host, port, token, onNote = (message) => console.error(message) } = options;
  const cwd = resolve(options.cwd ?? ".");
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new HindcastError(`${cwd}: no such folder.`);
  }
  const store = storeFolder({ cwd });
  const config = await readConfig(store);
  const environment = { ...process.env, ...options.env };
  const dotenvFiles = dotenvFilesOf(command, folder ?? cwd);
  const dotenv = Object.assign({}, ...dotenvFiles.map(readEnvFile));
  const given = withDotenv(environment, dotenv);
  // The config is shared by people and tasks that do not all set its variables.
  const endpoints = [...options.endpoints ?? [], ...config.endpoints?.filter((name) => given[name]) ?? []];
  const variables = withoutOwnSettings(given, port, endpoints);
  const secrets = {
    secrets: [...secretsOfVariables(environment, dotenv), ...credentialsInCommand(command)],
    patterns: config.secretPatterns,
  };
  const routes = routesForAgent(planRoutes(variables, endpoints), command, intercept ? () => {} : onNote);
  return {
    store,
    secrets: currentSecrets(secrets, { store, dotenvFiles }, onNote),
    variables,
    routes,
    details: {
      taskId: options.task,
      metadata: options.metadata,
      command: command.length > 0 ? command : undefined,
    },
    split,
    idleMs: options.idle === undefined ? undefined : parseDuration(options.idle),
    host,
    port,
    token: token || undefined,
    interceptHosts: intercept === true ? [] : intercept || undefined,
    onNote,
    onCall: announcer(createRedactor(secrets), onNote),
  };
}

/** Advice is given before the agent starts, since its session may be long. */
function routesForAgent(routes: Route[], command: string[], advise: (message: string) => void): Route[] {
  const agent = knownAgentOf(command);
  const own = routes.find(({ variable }) => variable === agent?.harmedBy);
  if (!agent || (own && !own.isDefault)) return routes;
  advise(agent.advice);
  return routes.filter((route) => route !== own);
}

/** Tells of each upstream when it is first used. */
function announcer(redact: Redactor, onNote: (message: string) => void): (target: Target) => void {
  const announced = new Set<string>();
  return ({ upstream, route }) => {
    const url = upstream.origin + (route?.suffix ?? "");
    if (announced.has(url)) return;
    announced.add(url);
    const source = !route ? "intercepted" : route.isDefault ? "the default" : route.variable;
    onNote(`Recording calls to ${redactUrl(url, redact)} (${source}).`);
  };
}

/** Loads the support for fixes, playback and the cap on calls, but only if an option needs it. */
export async function liveIfAsked(options: RecordOptions, plan: CapturePlan): Promise<Live | undefined> {
  const { hints = [], fixes = [], playback, fork, maxCalls, maxCost } = options;
  if ([hints, fixes].flat().length === 0 && (playback ?? fork ?? maxCalls ?? maxCost) === undefined) {
    return undefined;
  }
  return (await import("./live/open_live.ts")).openLive(options, plan);
}
