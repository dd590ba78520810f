import { networkInterfaces } from "node:os";
import { HindcastError } from "../../model/error.ts";
import { count } from "../../model/text.ts";
import type { Outcome } from "../../model/trajectory.ts";
import { namesThisMachine } from "../../wire/loopback.ts";
import { companionSettings } from "./environment.ts";
import { CallRecorder } from "./exchange.ts";
import { outcomesEndpoint, type RunHolder } from "./outcomes.ts";
import { type Endpoint, Endpoints } from "./proxy/endpoint.ts";
import type { Interceptor } from "./proxy/intercept.ts";
import { type ProxyPlan, ProxyServer } from "./proxy/server.ts";
import { portOf, userProxyFor } from "./proxy/user_proxy.ts";
import { routeSettings, type Target } from "./routes.ts";
import { RunKeeper } from "./run_keeper.ts";
import { OpenRuns, type RecordedRun, type RunsPlan } from "./runs.ts";

const MANY_RUNS = 200;
const SLOW_STOP_MS = 3000;

/** Everything that a capture needs, with the environment and the project already read. */
export interface CapturePlan extends ProxyPlan, RunsPlan {
  /** Set to intercept: the hosts to open besides the providers'. */
  interceptHosts?: string[];
  host?: string;
  port?: number;
  onCall(target: Target): void;
}

/** Another source of runs on the proxy's port, such as OTLP. */
export interface Receiver extends RunHolder {
  endpoints: Record<string, Endpoint>;
  /** Takes over a run that a killed process left open. False if it is not of its kind. */
  adopt(id: string): boolean;
  /** Closes all its runs. */
  stop(): void;
}

/** The extra parts of `proxy` and `watch`, which take outcomes and close the runs that an earlier start left open. */
export interface LongLivedParts {
  keeper: RunKeeper;
  receiver?(recorder: CallRecorder): Receiver;
}

/** A proxy that is recording. */
export interface Capture {
  url: string;
  /** The variables that point an agent at it. */
  settings: Record<string, string>;
  /** Stops the proxy, and asks for the outcome before it closes the runs. */
  finish(judge?: (files: string[]) => Promise<Outcome | undefined>): Promise<RecordedRun[]>;
}

function tokenFor(host: string, token?: string): string | undefined {
  if (token === undefined) {
    return namesThisMachine(host) ? undefined : crypto.randomUUID().replaceAll("-", "");
  }
  if (/^[\w.~-]{8,}$/.test(token)) return token;
  throw new HindcastError("A token needs 8 or more letters, digits, dots, dashes or underscores.");
}

/** The name by which others reach a server that listens on `host`. */
function reachableName(host: string): string {
  if (host !== "0.0.0.0" && host !== "::") return host.includes(":") ? `[${host}]` : host;
  const addresses = Object.values(networkInterfaces()).flat();
  return addresses.find((entry) => entry?.family === "IPv4" && !entry.internal)?.address ?? "127.0.0.1";
}

async function interceptorFor({ interceptHosts, routes }: CapturePlan): Promise<Interceptor | undefined> {
  if (!interceptHosts) return undefined;
  const { openInterceptor } = await import("./proxy/intercept.ts");
  const gateways = routes.filter(({ upstream }) => upstream.protocol === "https:");
  const hosts = gateways.map(({ upstream }) => `${upstream.hostname}:${portOf(upstream)}`);
  return openInterceptor([...interceptHosts, ...hosts]);
}

export async function startCapture(plan: CapturePlan, longLived?: LongLivedParts): Promise<Capture> {
  const { host = "127.0.0.1", routes, variables } = plan;
  const token = tokenFor(host, plan.token);
  // A proxy that cannot be used should stop the command now, and not each call later.
  for (const { upstream } of routes) userProxyFor(upstream, variables);
  const splitter = plan.split === "thread"
    ? new (await import("./thread_splitter.ts")).ThreadSplitter()
    : undefined;
  const interceptor = await interceptorFor(plan);
  const keeper = longLived?.keeper ?? new RunKeeper(plan.store, false, plan.onNote);
  const recorder = new CallRecorder(plan.secrets);
  const runs = new OpenRuns(plan, recorder, keeper, splitter);
  const receiver = longLived?.receiver?.(recorder);
  const outcomes = outcomesEndpoint(
    keeper,
    receiver ? [runs, receiver] : [runs],
    () => recorder.refresh().text,
  );
  const endpoints = new Map(Object.entries({ "/outcomes": outcomes, ...receiver?.endpoints }));
  const server = new ProxyServer({
    ...plan,
    token,
    interceptor,
    endpoints: longLived && new Endpoints(endpoints),
    record: (request, target) => (plan.onCall(target), runs.record(request)),
  });
  const name = reachableName(host);
  const port = await server.listen(host, plan.port ?? 0).catch(async (error) => {
    receiver?.stop();
    await runs.close();
    throw error;
  });
  for (const id of longLived ? keeper.abandoned() : []) if (!receiver?.adopt(id)) keeper.close(id);
  const address = `${name}:${port}`;
  const url = token ? `http://${address}/${token}` : `http://${address}`;
  return {
    url,
    settings: {
      ...routeSettings(routes, url),
      ...companionSettings(routes, variables, name),
      ...interceptor?.settings(`http://${token ? `hindcast:${token}@` : ""}${address}`, variables),
    },
    async finish(judge) {
      await server.close();
      interceptor?.close();
      receiver?.stop();
      using _own = longLived ? undefined : keeper.index;
      if (runs.size > MANY_RUNS) plan.onNote(`Closing ${count(runs.size, "run")}…`);
      const outcome = await judge?.(await runs.flush());
      const timer = setTimeout(
        () => plan.onNote("The calls are saved. Still closing their runs…"),
        SLOW_STOP_MS,
      );
      return await runs.close(outcome).finally(() => clearTimeout(timer));
    },
  };
}
